"""A writer and a fact checker. Code lists the claims, and confirms the quote behind each ruling."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Unpack, cast

from langchain_core.tools import BaseTool, tool
from typing_extensions import TypedDict

from redraft.checks.base import Check
from redraft.decisions.verdicts import UNPROVEN
from redraft.errors import InputError
from redraft.files import webpage
from redraft.files.text import naming
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.factcheck import prompts
from redraft.graphs.factcheck.checks import (
    PASSAGES_A_CLAIM,
    Claim,
    check_figures,
    check_quotations,
    find_passages,
    split_claims,
)
from redraft.graphs.factcheck.inputs import FactcheckInput, FactcheckNotes, sources_of
from redraft.graphs.factcheck.sources import PASSAGE_CHARS, UNNAMED, Passage, holding, passages, search, within
from redraft.graphs.loop import create_graph
from redraft.models.role import ModelLike, Role
from redraft.prompts.fence import paragraphs
from redraft.prompts.producer import conversation
from redraft.runtime.options import Options
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import Criterion
from redraft.state.report import Iteration, Ruling, blockers
from redraft.text.defects import against_source

OWN_KNOWLEDGE = "No source was given, so this rests on the model's own knowledge."
FIGURES_ONLY = "With no critic, only the figures and quotations were checked against the source, not the claims."
NO_QUOTES = "Sentinel verdicts carry no quotes, so code confirmed none."
SEARCHED = (
    "The source is long, so it was searched instead of read whole. A passage that contradicts a claim may be missed."
)
SOURCE_CHARS = 120_000
EMBEDDED_SOURCE_CHARS = 12_000
UNSOURCED = ("unsourced_figure", "unsourced_quotation", "no_passage")


Verdict = Literal["accurate", "inaccurate", "unsupported", "not_judged"]


class CheckedClaim(TypedDict):
    id: str
    claim: str
    verdict: Verdict
    reasoning: str
    quote: str
    source: str
    """The name of the source that holds the quote."""


class FactcheckDetails(TypedDict):
    basis: Literal["source", "model_knowledge"]
    claims: list[CheckedClaim]


class Factcheck(Recipe[FactcheckInput, FactcheckNotes, FactcheckDetails]):
    name = "factcheck"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def __init__(self, source: str | None, sources: Mapping[str, str] | None, source_chars: int | None) -> None:
        if source_chars is not None and source_chars < 4 * PASSAGE_CHARS:
            raise InputError(f"source_chars is {source_chars}. Give {4 * PASSAGE_CHARS:,} or more.")
        super().__init__(task=prompts.TASK, source=source, sources=dict(sources) if sources else None)
        self._source_chars = source_chars

    def prepare(self, request: RunRequest[FactcheckInput]) -> PreparedTask[FactcheckNotes]:
        task, draft = request.inputs["task"], request.inputs.get("draft")
        if task == prompts.TASK and draft is None:
            raise InputError("The task is empty. Give something to write, or a draft to check.")
        notes = _as_read(request.inputs)
        sources, chat = sources_of(notes), conversation(request.conversation)
        notes["quoted"] = bool(sources) and request.has_critic and request.settings["verdict"] == "structured"
        warning = OWN_KNOWLEDGE if not sources else FIGURES_ONLY if not request.has_critic else NO_QUOTES
        warnings = [] if notes["quoted"] else [warning]
        room = self._source_chars or (EMBEDDED_SOURCE_CHARS if request.embedded else SOURCE_CHARS)
        if sum(map(len, sources.values())) <= room:
            return PreparedTask(paragraphs(prompts.sources(sources), chat), warnings=warnings, notes=notes)

        # Half of the room is for the task's passages, and half for those of the claims.
        notes["passage_chars"] = half = room // 2
        for_task = [] if task == prompts.TASK else within([_about(task, sources, half // PASSAGE_CHARS)], half)
        claims = [claim.text for claim in split_claims(draft or "")]
        for_draft = within(search(sources, claims, PASSAGES_A_CLAIM), half) if claims else []
        context = paragraphs(prompts.excerpts(for_task, "the task"), chat)
        return PreparedTask(context, prompts.excerpts(for_draft, "the draft"), [*warnings, SEARCHED], notes)

    def checks(self, inputs: FactcheckNotes) -> Sequence[Check]:
        checks = [Check("figures", check_figures), Check("quotations", check_quotations)] if sources_of(inputs) else []
        return [*checks, Check("passages", find_passages)] if "passage_chars" in inputs else checks

    def criteria(self, inputs: FactcheckNotes, draft: str) -> Sequence[Criterion]:
        sources = sources_of(inputs)
        # The mark between them keeps a quote from running out of one source and into the next.
        proof = "\n\0\n".join(sources.values()) if inputs["quoted"] else None
        claims = [
            Criterion(prompts.holds(claim.text, sourced=bool(sources)), id=claim.id, proof=proof)
            if claim.asserts
            else Criterion(prompts.asserts_nothing_false(claim.text), id=claim.id)
            for claim in split_claims(draft)
        ]
        # Otherwise the easiest way to pass would be to say nothing.
        return claims if inputs["task"] == prompts.TASK else [*claims, Criterion(prompts.ON_TASK, None, id="task")]

    def critic_tools(self, inputs: FactcheckNotes, draft: str) -> Sequence[BaseTool]:
        @tool
        def search_sources(words: str) -> str:
            """Search the sources for other words, when the passages shown do not settle a claim."""
            return prompts.passages(search(sources_of(inputs), [words], 3)[0]) or "No passage has these words."

        return [search_sources] if "passage_chars" in inputs else []

    def details(self, inputs: FactcheckNotes, best: Iteration) -> FactcheckDetails:
        rulings, sources = {ruling["id"]: ruling for ruling in best["rulings"]}, sources_of(inputs)
        faults = [finding for finding in blockers(best["findings"]) if finding["kind"] in UNSOURCED]
        unsourced = {f["quote"]: " ".join(g["issue"] for g in faults if g["quote"] == f["quote"]) for f in faults}
        claims = [
            _checked(claim, rulings.get(claim.id), sources, unsourced.get(claim.text))
            for claim in split_claims(best["draft"])
            if _is_worth_listing(claim, rulings.get(claim.id)) or claim.text in unsourced
        ]
        return {"basis": "source" if sources else "model_knowledge", "claims": claims}

    def defects(self, inputs: FactcheckInput, draft: str) -> Iterable[tuple[str, str]]:
        return against_source(paragraphs(*sources_of(inputs).values()), draft)


def _as_read(inputs: FactcheckInput) -> FactcheckNotes:
    """The inputs, with any page of HTML as its visible text."""
    notes = cast(FactcheckNotes, dict(inputs))
    if "source" in inputs:
        if UNNAMED in inputs.get("sources", {}):
            raise InputError(f"One of the sources is named {UNNAMED!r}, like the input. Rename it.")
        notes["source"] = _visible("The source", inputs["source"])
    if "sources" in inputs:
        if not all(map(str.strip, inputs["sources"])):
            raise InputError("One of the sources has no name. Give each a name.")
        notes["sources"] = {name: _visible(f"The source {name!r}", text) for name, text in inputs["sources"].items()}
    return notes


def _visible(title: str, text: str) -> str:
    if not text.strip():
        raise InputError(f"{title} is blank. Give its text, or leave it out.")
    with naming(title):
        return webpage.read_html(text) if webpage.is_page(text) else text


def _about(task: str, sources: Mapping[str, str], count: int) -> list[Passage]:
    """The task's best passages, then a sample from end to end, for a task such as "Describe this"."""
    every = passages(sources)
    return [*search(sources, [task], count * 3 // 4)[0], *every[:: max(1, 4 * len(every) // count)]]


def _is_worth_listing(claim: Claim, ruling: Ruling | None) -> bool:
    return claim.asserts or (ruling is not None and not ruling["passed"])


def _checked(claim: Claim, ruling: Ruling | None, sources: Mapping[str, str], unsourced: str | None) -> CheckedClaim:
    """Against a source, a claim is inaccurate only if a confirmed quote says so."""
    row = CheckedClaim(id=claim.id, claim=claim.text, verdict="not_judged", reasoning="", quote="", source="")
    if ruling is None or (unsourced and ruling["passed"]):
        return {**row, "verdict": "unsupported", "reasoning": unsourced} if unsourced else row
    source = holding(ruling["quote"], sources)
    unconfirmed = ruling["issue"].casefold().startswith((prompts.UNSUPPORTED.casefold(), UNPROVEN.casefold()))
    failure: Verdict = "unsupported" if unconfirmed or (sources and not source) else "inaccurate"
    row["verdict"] = "accurate" if ruling["passed"] else failure
    return {**row, "reasoning": ruling["issue"], "quote": ruling["quote"] if source else "", "source": source}


def create_factcheck_graph(
    producer: Role | ModelLike | None = None,
    *,
    source: str | None = None,
    sources: Mapping[str, str] | None = None,
    source_chars: int | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[FactcheckInput, FactcheckDetails]:
    """A graph that writes a text, or takes a draft, and has each claim in it checked.

    Args:
        producer: What writes the drafts. See `create_graph`.
        source: What the claims must rest on, for runs that bring none.
        sources: Several sources, as the text of each by its name, for runs that bring none.
        source_chars: The most source text in one prompt. Longer sources are searched for each claim's passages.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    return create_graph(Factcheck(source, sources, source_chars), producer, **options)
