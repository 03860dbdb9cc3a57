"""A writer and a fact checker. Code lists the claims, and confirms the quote behind each ruling."""

from collections.abc import Sequence
from typing import Any, Unpack

from redraft.checks.base import Check
from redraft.checks.claims import Claim, check_figures, check_quotations, split_claims
from redraft.decisions.verdicts import UNPROVEN, quoted_in
from redraft.errors import InputError
from redraft.graphs.frame import Graph
from redraft.graphs.loop import build
from redraft.models.role import ModelLike, Role
from redraft.prompts import factcheck as prompts
from redraft.runtime.options import Options
from redraft.runtime.recipe import Assignment, Inputs, Job, Recipe
from redraft.state.findings import Criterion
from redraft.state.inputs import SourceInput
from redraft.state.report import Iteration, Ruling, blockers

OWN_KNOWLEDGE = "No source was given, so this rests on the model's own knowledge."
FIGURES_ONLY = "With no critic, only the figures and quotations were checked against the source, not the claims."
NO_QUOTES = "Sentinel verdicts carry no quotes, so code confirmed none."
UNSOURCED = ("unsourced_figure", "unsourced_quotation")


class Factcheck(Recipe):
    name = "factcheck"
    inputs = SourceInput
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def assign(self, job: Job) -> Assignment:
        source, structured = job.inputs.get("source"), job.settings["verdict"] == "structured"
        if job.inputs["task"] == prompts.TASK and "draft" not in job.inputs:
            raise InputError("The task is empty. Give something to write, or a draft to check.")
        if source is not None and not source.strip():
            raise InputError("The source is blank. Give its text, or leave it out.")
        warning = OWN_KNOWLEDGE if not source else FIGURES_ONLY if not job.has_critic else NO_QUOTES
        quoted = bool(source) and job.has_critic and structured
        return Assignment(super().assign(job).context, warnings=[] if quoted else [warning], notes={"quoted": quoted})

    def checks(self, inputs: Inputs) -> Sequence[Check]:
        return [Check("figures", check_figures), Check("quotations", check_quotations)] if "source" in inputs else []

    def criteria(self, inputs: Inputs, draft: str) -> Sequence[Criterion]:
        proof = inputs["source"] if inputs["quoted"] else None
        claims = [
            Criterion(prompts.holds(claim.text, sourced="source" in inputs), claim.id, strict=True, proof=proof)
            if claim.asserts
            else Criterion(prompts.asserts_nothing_false(claim.text), claim.id, strict=True)
            for claim in split_claims(draft)
        ]
        # Otherwise the easiest way to pass would be to say nothing.
        return claims if inputs["task"] == prompts.TASK else [*claims, Criterion(prompts.ON_TASK, "task")]

    def details(self, inputs: Inputs, best: Iteration) -> dict[str, Any]:
        rulings = {ruling["id"]: ruling for ruling in best["rulings"]}
        unsourced = {f["quote"]: f["issue"] for f in blockers(best["findings"]) if f["kind"] in UNSOURCED}
        claims = [
            {"id": claim.id, "claim": claim.text}
            | _verdict(rulings.get(claim.id), inputs.get("source"), unsourced.get(claim.text))
            for claim in split_claims(best["draft"])
            if _is_worth_listing(claim, rulings.get(claim.id))
        ]
        return {**best["details"], "basis": "source" if "source" in inputs else "model_knowledge", "claims": claims}


def _is_worth_listing(claim: Claim, ruling: Ruling | None) -> bool:
    return claim.asserts or (ruling is not None and not ruling["passed"])


def _verdict(ruling: Ruling | None, source: str | None, unsourced: str | None) -> dict[str, str]:
    """Against a source, a claim is inaccurate only if a confirmed quote says so."""
    if ruling is None or (unsourced and ruling["passed"]):
        return {"verdict": "unsupported" if unsourced else "not_judged", "reasoning": unsourced or "", "quote": ""}
    quote = ruling["quote"] if source and quoted_in(ruling["quote"], source) else ""
    unconfirmed = ruling["issue"].casefold().startswith((prompts.UNSUPPORTED.casefold(), UNPROVEN.casefold()))
    failure = "unsupported" if unconfirmed or (source and not quote) else "inaccurate"
    return {"verdict": "accurate" if ruling["passed"] else failure, "reasoning": ruling["issue"], "quote": quote}


def create_factcheck_graph(
    producer: Role | ModelLike | None = None, *, source: str | None = None, **options: Unpack[Options]
) -> Graph:
    """A graph that writes, or takes a draft, and has each claim checked. `source` serves runs that give none."""
    return build(Factcheck(task=prompts.TASK, source=source), producer, options)
