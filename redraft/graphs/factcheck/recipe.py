"""A writer and a fact checker. Code lists the claims, and confirms the quote behind each ruling."""

from collections.abc import Iterable, Sequence
from typing import Literal, Unpack

from typing_extensions import TypedDict

from redraft.checks.base import Check
from redraft.decisions.verdicts import UNPROVEN, quoted_in
from redraft.errors import InputError
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.factcheck import prompts
from redraft.graphs.factcheck.checks import Claim, check_figures, check_quotations, split_claims
from redraft.graphs.loop import create_graph
from redraft.models.role import ModelLike, Role
from redraft.runtime.options import Options
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import Criterion
from redraft.state.inputs import SourceInput
from redraft.state.report import Iteration, Ruling, blockers
from redraft.text.defects import against_source

OWN_KNOWLEDGE = "No source was given, so this rests on the model's own knowledge."
FIGURES_ONLY = "With no critic, only the figures and quotations were checked against the source, not the claims."
NO_QUOTES = "Sentinel verdicts carry no quotes, so code confirmed none."
UNSOURCED = ("unsourced_figure", "unsourced_quotation")


Verdict = Literal["accurate", "inaccurate", "unsupported", "not_judged"]


class FactcheckNotes(SourceInput):
    quoted: bool
    """A claim passes only with a quote that code finds in the source."""


class CheckedClaim(TypedDict):
    id: str
    claim: str
    verdict: Verdict
    reasoning: str
    quote: str


class FactcheckDetails(TypedDict):
    basis: Literal["source", "model_knowledge"]
    claims: list[CheckedClaim]


class Factcheck(Recipe[SourceInput, FactcheckNotes, FactcheckDetails]):
    name = "factcheck"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def prepare(self, request: RunRequest[SourceInput]) -> PreparedTask[FactcheckNotes]:
        source, structured = request.inputs.get("source"), request.settings["verdict"] == "structured"
        if request.inputs["task"] == prompts.TASK and "draft" not in request.inputs:
            raise InputError("The task is empty. Give something to write, or a draft to check.")
        if source is not None and not source.strip():
            raise InputError("The source is blank. Give its text, or leave it out.")
        warning = OWN_KNOWLEDGE if not source else FIGURES_ONLY if not request.has_critic else NO_QUOTES
        quoted = bool(source) and request.has_critic and structured
        return PreparedTask(
            request.background(), warnings=[] if quoted else [warning], notes={**request.inputs, "quoted": quoted}
        )

    def checks(self, inputs: FactcheckNotes) -> Sequence[Check]:
        return [Check("figures", check_figures), Check("quotations", check_quotations)] if "source" in inputs else []

    def criteria(self, inputs: FactcheckNotes, draft: str) -> Sequence[Criterion]:
        proof = inputs["source"] if inputs["quoted"] else None
        claims = [
            Criterion(prompts.holds(claim.text, sourced="source" in inputs), id=claim.id, proof=proof)
            if claim.asserts
            else Criterion(prompts.asserts_nothing_false(claim.text), id=claim.id)
            for claim in split_claims(draft)
        ]
        # Otherwise the easiest way to pass would be to say nothing.
        return claims if inputs["task"] == prompts.TASK else [*claims, Criterion(prompts.ON_TASK, None, id="task")]

    def details(self, inputs: FactcheckNotes, best: Iteration) -> FactcheckDetails:
        rulings = {ruling["id"]: ruling for ruling in best["rulings"]}
        unsourced = {f["quote"]: f["issue"] for f in blockers(best["findings"]) if f["kind"] in UNSOURCED}
        claims = [
            _checked(claim, rulings.get(claim.id), inputs.get("source"), unsourced.get(claim.text))
            for claim in split_claims(best["draft"])
            if _is_worth_listing(claim, rulings.get(claim.id))
        ]
        return {"basis": "source" if "source" in inputs else "model_knowledge", "claims": claims}

    def defects(self, inputs: SourceInput, draft: str) -> Iterable[tuple[str, str]]:
        return against_source(inputs.get("source", ""), draft)


def _is_worth_listing(claim: Claim, ruling: Ruling | None) -> bool:
    return claim.asserts or (ruling is not None and not ruling["passed"])


def _checked(claim: Claim, ruling: Ruling | None, source: str | None, unsourced: str | None) -> CheckedClaim:
    """Against a source, a claim is inaccurate only if a confirmed quote says so."""
    if ruling is None or (unsourced and ruling["passed"]):
        verdict: Verdict = "unsupported" if unsourced else "not_judged"
        return CheckedClaim(id=claim.id, claim=claim.text, verdict=verdict, reasoning=unsourced or "", quote="")
    quote = ruling["quote"] if source and quoted_in(ruling["quote"], source) else ""
    unconfirmed = ruling["issue"].casefold().startswith((prompts.UNSUPPORTED.casefold(), UNPROVEN.casefold()))
    failure: Verdict = "unsupported" if unconfirmed or (source and not quote) else "inaccurate"
    verdict = "accurate" if ruling["passed"] else failure
    return CheckedClaim(id=claim.id, claim=claim.text, verdict=verdict, reasoning=ruling["issue"], quote=quote)


def create_factcheck_graph(
    producer: Role | ModelLike | None = None, *, source: str | None = None, **options: Unpack[Options]
) -> ReflectionGraph[SourceInput, FactcheckDetails]:
    """A graph that writes a text, or takes a draft, and has each claim in it checked.

    Args:
        producer: What writes the drafts. See `create_graph`.
        source: What the claims must rest on, for runs that bring none.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    return create_graph(Factcheck(task=prompts.TASK, source=source), producer, **options)
