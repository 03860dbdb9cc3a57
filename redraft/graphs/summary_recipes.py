"""What a summary must pass, as a whole and in each part."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from redraft.checks.base import Check
from redraft.checks.coverage.audit import Audit
from redraft.checks.coverage.clauses import Clause
from redraft.checks.coverage.parts import Document, read_document
from redraft.errors import InputError
from redraft.prompts import summary as prompts
from redraft.prompts.fence import paragraphs
from redraft.runtime.recipe import Assignment, Inputs, Job, Recipe
from redraft.state.findings import Criterion
from redraft.state.inputs import SourceInput
from redraft.state.report import Iteration

OWN_CHECKS = ("coverage", "figures")
PART_CHARS = 12_000
EMBEDDED_PART_CHARS = 4_000
NO_QUOTES = "Sentinel verdicts carry no quotes, so code could not confirm where each clause is represented."
CITATIONS_ONLY = "With no critic, only citations and figures were checked, not what the summary says."


class PartInput(SourceInput, total=False):
    part: int
    part_chars: int
    about_the_whole: str


def document_of(inputs: Inputs) -> Document:
    return read_document(inputs["source"], inputs["part_chars"])


def faithful_id(clauses: Sequence[Clause]) -> str:
    return f"faithful from {clauses[0].id}"


class Summary(Recipe):
    name = "summary"
    inputs: type = SourceInput
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def __init__(self, part_chars: int | None = None, **defaults: Any) -> None:
        super().__init__(task=prompts.TASK, **defaults)
        self._part_chars = part_chars

    def clauses(self, inputs: Inputs) -> Sequence[Clause]:
        return document_of(inputs).worded

    def assign(self, job: Job) -> Assignment:
        size = self._part_chars or (EMBEDDED_PART_CHARS if job.embedded else PART_CHARS)
        inputs = {"source": "", "part_chars": size, **job.inputs}
        if not (clauses := self.clauses(inputs)):
            raise InputError("There is no source to summarise. Give its text as `source`, or --source FILE.")
        quoted = job.has_critic and job.settings["verdict"] == "structured"
        return Assignment(
            prompts.source([(clause.id, clause.text) for clause in clauses]),
            paragraphs(prompts.instructions([clause.id for clause in clauses]), inputs.get("about_the_whole")),
            warnings=[] if quoted else [NO_QUOTES if job.has_critic else CITATIONS_ONLY],
            notes={"part_chars": inputs["part_chars"], "quoted": quoted},
        )

    def checks(self, inputs: Inputs) -> Sequence[Check]:
        return [
            Check("coverage", lambda draft: self._audit(inputs, draft).coverage()),
            Check("figures", lambda draft: self._audit(inputs, draft).figures()),
        ]

    def criteria(self, inputs: Inputs, draft: str) -> Sequence[Criterion]:
        if inputs.get("parts_passed"):
            return []
        audit, clauses = self._audit(inputs, draft), self.clauses(inputs)
        represented = [
            Criterion(
                prompts.represents(clause.id),
                clause.id,
                strict=True,
                proof=audit.written_about(clause) if inputs["quoted"] else None,
            )
            for clause in clauses
        ]
        return [*represented, Criterion(prompts.FAITHFUL, faithful_id(clauses), strict=True)]

    def details(self, inputs: Inputs, best: Iteration) -> dict[str, Any]:
        rulings = {ruling["id"]: ruling for ruling in best["rulings"]}
        coverage = []
        for row in self._audit(inputs, best["draft"]).table():
            if ruling := rulings.get(row["id"]):
                status = "represented" if ruling["passed"] else "misrepresented"
                row |= {"status": status, "quote": ruling["quote"], "issue": ruling["issue"]}
            coverage.append(row)
        clauses = [asdict(clause) for clause in document_of(inputs).clauses]
        return {**best["details"], "clauses": clauses, "coverage": coverage}

    def _audit(self, inputs: Inputs, draft: str) -> Audit:
        return Audit(draft, self.clauses(inputs), document_of(inputs).clauses)


class Part(Summary):
    """One part of a long summary. The whole's recipe writes the details."""

    inputs = PartInput

    def clauses(self, inputs: Inputs) -> Sequence[Clause]:
        return document_of(inputs).parts[inputs["part"]]

    def details(self, inputs: Inputs, best: Iteration) -> dict[str, Any]:
        return {}
