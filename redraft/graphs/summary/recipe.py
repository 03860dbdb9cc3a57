"""What a summary must pass, as a whole and in each part."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from typing_extensions import TypedDict

from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.graphs.summary import prompts
from redraft.graphs.summary.audit import Audit
from redraft.graphs.summary.clauses import Clause
from redraft.graphs.summary.defects import defects
from redraft.graphs.summary.document import Document, read_document
from redraft.prompts.fence import paragraphs
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import Criterion
from redraft.state.inputs import Input, SourceInput
from redraft.state.report import Iteration

OWN_CHECKS = ("coverage", "figures")
PART_CHARS = 12_000
EMBEDDED_PART_CHARS = 4_000
NO_QUOTES = "Sentinel verdicts carry no quotes, so code could not confirm where each clause is represented."
CITATIONS_ONLY = "With no critic, only citations and figures were checked, not what the summary says."


class SummaryNotes(SourceInput):
    part_chars: int
    quoted: bool
    """A clause passes only with a quote that code finds in what the summary says about it."""


class PartInput(Input, total=False):
    """A part carries only the text that it needs, since each has checkpoints of its own."""

    clauses: list[dict[str, Any]]
    document: dict[str, str]
    """The id of every clause in the source, with its text if this part cites it."""
    about_the_whole: str


class PartNotes(PartInput):
    quoted: bool


class SummaryDetails(TypedDict):
    clauses: list[dict[str, Any]]
    coverage: list[dict[str, Any]]


def document_of(inputs: Mapping[str, Any]) -> Document:
    return read_document(inputs["source"], inputs["part_chars"])


def faithful_id(clauses: Sequence[Clause]) -> str:
    return f"faithful from {clauses[0].id}"


class Summary(Recipe[SourceInput, SummaryNotes, SummaryDetails]):
    name = "summary"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def __init__(self, part_chars: int | None = None, source: str | None = None) -> None:
        super().__init__(task=prompts.TASK, source=source)
        self._part_chars = part_chars

    def prepare(self, request: RunRequest[SourceInput]) -> PreparedTask[SummaryNotes]:
        size = self._part_chars or (EMBEDDED_PART_CHARS if request.embedded else PART_CHARS)
        if not (clauses := read_document(request.inputs.get("source", ""), size).worded):
            raise InputError("There is no source to summarise. Give its text as `source`, or --source FILE.")
        quoted = _is_quoted(request)
        return PreparedTask(
            *_prompts(clauses),
            warnings=[] if quoted else [NO_QUOTES if request.has_critic else CITATIONS_ONLY],
            notes={**request.inputs, "part_chars": size, "quoted": quoted},
        )

    def checks(self, inputs: SummaryNotes) -> Sequence[Check]:
        return _checks(partial(self._audit, inputs))

    def criteria(self, inputs: SummaryNotes, draft: str) -> Sequence[Criterion]:
        return _criteria(self._audit(inputs, draft), document_of(inputs).worded, quoted=inputs["quoted"])

    def details(self, inputs: SummaryNotes, best: Iteration) -> SummaryDetails:
        rulings = {ruling["id"]: ruling for ruling in best["rulings"]}
        coverage = []
        for row in self._audit(inputs, best["draft"]).table():
            if ruling := rulings.get(row["id"]):
                status = "represented" if ruling["passed"] else "misrepresented"
                row |= {"status": status, "quote": ruling["quote"], "issue": ruling["issue"]}
            coverage.append(row)
        return {"clauses": [asdict(clause) for clause in document_of(inputs).clauses], "coverage": coverage}

    def defects(self, inputs: SourceInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(inputs.get("source", ""), draft)

    def _audit(self, inputs: SummaryNotes, draft: str) -> Audit:
        document = document_of(inputs)
        return Audit(draft, document.worded, {clause.id: clause.text for clause in document.clauses})


class Part(Recipe[PartInput, PartNotes]):
    """One part of a long summary."""

    name = "summary_part"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def prepare(self, request: RunRequest[PartInput]) -> PreparedTask[PartNotes]:
        context, instructions = _prompts(_clauses(request.inputs))
        instructions = paragraphs(instructions, request.inputs.get("about_the_whole"))
        return PreparedTask(context, instructions, notes={**request.inputs, "quoted": _is_quoted(request)})

    def checks(self, inputs: PartNotes) -> Sequence[Check]:
        return _checks(partial(self._audit, inputs))

    def criteria(self, inputs: PartNotes, draft: str) -> Sequence[Criterion]:
        return _criteria(self._audit(inputs, draft), _clauses(inputs), quoted=inputs["quoted"])

    def _audit(self, inputs: PartNotes, draft: str) -> Audit:
        return Audit(draft, _clauses(inputs), inputs["document"])


def _clauses(inputs: PartInput) -> list[Clause]:
    return [Clause(**fields) for fields in inputs["clauses"]]


def _is_quoted(request: RunRequest[Any]) -> bool:
    return request.has_critic and request.settings["verdict"] == "structured"


def _prompts(clauses: Sequence[Clause]) -> tuple[str, str]:
    source = prompts.source([(clause.id, clause.text) for clause in clauses])
    return source, prompts.instructions([clause.id for clause in clauses])


def _checks(audit: Callable[[str], Audit]) -> list[Check]:
    return [
        Check("coverage", lambda draft: audit(draft).coverage()),
        Check("figures", lambda draft: audit(draft).figures()),
    ]


def _criteria(audit: Audit, clauses: Sequence[Clause], *, quoted: bool) -> list[Criterion]:
    represented = [
        Criterion(prompts.represents(clause.id), id=clause.id, proof=audit.written_about(clause) if quoted else None)
        for clause in clauses
    ]
    return [*represented, Criterion(prompts.FAITHFUL, id=faithful_id(clauses))]
