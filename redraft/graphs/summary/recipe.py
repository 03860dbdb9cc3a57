"""What a summary must pass, as a whole and in each part."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.graphs.summary import prompts
from redraft.graphs.summary.audit import Audit, Line, Row
from redraft.graphs.summary.clauses import Clause
from redraft.graphs.summary.defects import defects
from redraft.graphs.summary.document import Document, read_document
from redraft.graphs.summary.topics import Style
from redraft.prompts.fence import paragraphs
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import CheckResult, Criterion
from redraft.state.inputs import Input, SourceInput
from redraft.state.report import Iteration

OWN_CHECKS = ("coverage", "figures")
PART_CHARS = 12_000
EMBEDDED_PART_CHARS = 4_000
NO_QUOTES = "Sentinel verdicts carry no quotes, so code could not confirm where each clause is represented."
CITATIONS_ONLY = "With no critic, only citations and figures were checked, not what the summary says."
TASK_UNCHECKED = "With no critic, nothing checked that the summary follows the task."

_RULED = {
    ("cited", True): "represented",
    ("cited", False): "misrepresented",
    ("left_out_unjudged", True): "left_out",
    ("left_out_unjudged", False): "wrongly_left_out",
}


class SummaryInput(SourceInput, total=False):
    style: Annotated[Style, Field(description="A line for each clause, or a short summary by topic.")]


class Judging(TypedDict, total=False):
    has_critic: bool
    quoted: bool
    """A clause passes only with a quote that code finds in what the summary says about it."""


class SummaryNotes(SummaryInput, Judging):
    part_chars: int


class PartInput(Input, total=False):
    """A part carries only the text that it needs, since each has checkpoints of its own."""

    style: Style
    clauses: list[dict[str, Any]]
    document: dict[str, str]
    """The id of every clause in the source, with its text if this part may cite it."""
    background: dict[str, str]
    """The passages of other clauses that both roles are shown."""
    about_the_whole: str


class PartNotes(PartInput, Judging):
    pass


class SummaryDetails(TypedDict):
    style: Style
    clauses: list[dict[str, Any]]
    coverage: list[Row]
    lines: list[Line]


def document_of(inputs: Mapping[str, Any]) -> Document:
    return read_document(inputs["source"], inputs["part_chars"])


def style_of(inputs: Mapping[str, Any]) -> Style:
    """A run that was stored before there were styles has none."""
    return "topics" if inputs.get("style") == "topics" else "clauses"


def faithful_id(clauses: Sequence[Clause]) -> str:
    return f"faithful from {clauses[0].id}"


class Summary(Recipe[SummaryInput, SummaryNotes, SummaryDetails]):
    name = "summary"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def __init__(self, part_chars: int | None = None, source: str | None = None, style: Style = "clauses") -> None:
        super().__init__(task=prompts.TASK, source=source, style=style)
        self._part_chars = part_chars

    def prepare(self, request: RunRequest[SummaryInput]) -> PreparedTask[SummaryNotes]:
        inputs = request.inputs
        size = self._part_chars or (EMBEDDED_PART_CHARS if request.embedded else PART_CHARS)
        if not (clauses := read_document(inputs.get("source", ""), size).worded):
            raise InputError("There is no source to summarise. Give its text as `source`, or --source FILE.")
        judging, has_task = _judging(request), inputs["task"] != prompts.TASK
        warnings = [] if judging["quoted"] else [NO_QUOTES if request.has_critic else CITATIONS_ONLY]
        # Like the caller's criteria, these are about the whole, so a long summary is held to them once it is joined.
        whole = [prompts.FOLLOWS_TASK] if has_task else [prompts.FOR_AN_EXECUTIVE] * (inputs["style"] == "topics")
        criteria = [*inputs["criteria"], *(whole if request.has_critic else ())]
        return PreparedTask(
            *_prompts(clauses, inputs["style"]),
            warnings=warnings + [TASK_UNCHECKED] * (has_task and not request.has_critic),
            notes={**inputs, **judging, "criteria": criteria, "part_chars": size},
        )

    def checks(self, inputs: SummaryNotes) -> Sequence[Check]:
        return _checks(partial(self._audit, inputs), inputs, counted=prompts.FOLLOWS_TASK in inputs["criteria"])

    def criteria(self, inputs: SummaryNotes, draft: str) -> Sequence[Criterion]:
        return _criteria(self._audit(inputs, draft), document_of(inputs).worded, inputs)

    def details(self, inputs: SummaryNotes, best: Iteration) -> SummaryDetails:
        audit, rulings = self._audit(inputs, best["draft"]), {ruling["id"]: ruling for ruling in best["rulings"]}
        coverage = audit.table([finding["issue"] for finding in best["findings"] if finding["waived"]])
        for row in coverage:
            ruling = rulings.get(row["id"])
            # One part may cite a clause that its own part left out, and then the ruling is not about those words.
            if ruling and not row["reason"] and ruling["criterion"] == prompts.rightly_left_out(row["id"]):
                continue
            if ruling and (status := _RULED.get((row["status"], ruling["passed"]))):
                row.update({"status": status, "quote": ruling["quote"], "issue": ruling["issue"]})
        clauses = [asdict(clause) for clause in document_of(inputs).clauses]
        return {"style": style_of(inputs), "clauses": clauses, "coverage": coverage, "lines": audit.lines()}

    def defects(self, inputs: SummaryInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(inputs.get("source", ""), draft)

    def _audit(self, inputs: SummaryNotes, draft: str) -> Audit:
        document = document_of(inputs)
        texts = {clause.id: clause.text for clause in document.clauses}
        return Audit(draft, document.worded, texts, style=style_of(inputs), task=inputs["task"])


class Part(Recipe[PartInput, PartNotes]):
    """One part of a long summary."""

    name = "summary_part"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def prepare(self, request: RunRequest[PartInput]) -> PreparedTask[PartNotes]:
        inputs = request.inputs
        source, instructions = _prompts(_clauses(inputs), style_of(inputs))
        return PreparedTask(
            paragraphs(source, prompts.background(inputs.get("background", {}))),
            paragraphs(instructions, inputs.get("about_the_whole")),
            notes={**inputs, **_judging(request)},
        )

    def checks(self, inputs: PartNotes) -> Sequence[Check]:
        return _checks(partial(self._audit, inputs), inputs)

    def criteria(self, inputs: PartNotes, draft: str) -> Sequence[Criterion]:
        return _criteria(self._audit(inputs, draft), _clauses(inputs), inputs)

    def choose(self, inputs: PartNotes, blocks: list[str]) -> str:
        return self._audit(inputs, blocks[-1]).without_strays()

    def _audit(self, inputs: PartNotes, draft: str) -> Audit:
        return Audit(draft, _clauses(inputs), inputs["document"], style=style_of(inputs), task=inputs["task"])


def _clauses(inputs: PartInput) -> list[Clause]:
    return [Clause(**fields) for fields in inputs["clauses"]]


def _judging(request: RunRequest[Any]) -> Judging:
    quoted = request.has_critic and request.settings["verdict"] == "structured"
    return {"has_critic": request.has_critic, "quoted": quoted}


def _prompts(clauses: Sequence[Clause], style: Style) -> tuple[str, str]:
    source = prompts.source([(clause.id, clause.text) for clause in clauses])
    return source, prompts.instructions([clause.id for clause in clauses], style)


def _checks(audit: Callable[[str], Audit], inputs: SummaryNotes | PartNotes, *, counted: bool = False) -> list[Check]:
    def coverage(draft: str) -> CheckResult:
        audited = audit(draft)
        result = audited.coverage(has_critic=inputs.get("has_critic", False))
        return replace(result, evidence=prompts.length(audited.length(), style_of(inputs))) if counted else result

    return [Check("coverage", coverage), Check("figures", lambda draft: audit(draft).figures())]


def _criteria(audit: Audit, clauses: Sequence[Clause], inputs: SummaryNotes | PartNotes) -> list[Criterion]:
    def criterion(clause: Clause) -> Criterion:
        if audit.reason_for(clause):
            return Criterion(prompts.rightly_left_out(clause.id), id=clause.id)
        proof = audit.written_about(clause) if inputs["quoted"] else None
        return Criterion(prompts.represents(clause.id, style_of(inputs)), id=clause.id, proof=proof)

    return [*map(criterion, clauses), Criterion(prompts.FAITHFUL, id=faithful_id(clauses))]
