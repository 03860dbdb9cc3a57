"""Copy that keeps the brand's and the law's rules, with an audit trail."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Annotated, Any, Unpack

from pydantic import Field
from typing_extensions import TypedDict

from redraft.checks import text
from redraft.checks.base import Check
from redraft.checks.checklist import Row, checklist, code_row, critic_row
from redraft.errors import InputError
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.loop import create_graph
from redraft.graphs.marketing import prompts
from redraft.graphs.marketing.checks import banned, other_forms, required
from redraft.graphs.marketing.defects import defects
from redraft.graphs.marketing.guidelines import Guidelines, read_guidelines
from redraft.models.role import ModelLike, Role
from redraft.prompts.fence import paragraphs
from redraft.runtime.options import Options
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import Criterion
from redraft.state.inputs import Input
from redraft.state.report import Iteration
from redraft.text import phrases
from redraft.text.words import count_words


class MarketingInput(Input, total=False):
    guidelines: Annotated[str, Field(description="Brand and legal rules, as Markdown, plain text or YAML.")]
    banned: Annotated[list[str], Field(description="Words and phrases that must not appear.")]
    required: Annotated[list[str], Field(description="Texts, such as disclaimers, that must appear word for word.")]
    max_words: Annotated[int, Field(ge=1, description="The most words that the copy may have.")]


class MarketingNotes(MarketingInput):
    policy: dict[str, Any]
    """The `Guidelines`, as JSON values."""


class MarketingDetails(TypedDict):
    audit: list[Row]


class Marketing(Recipe[MarketingInput, MarketingNotes, MarketingDetails]):
    name = "marketing"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def prepare(self, request: RunRequest[MarketingInput]) -> PreparedTask[MarketingNotes]:
        policy = _policy(request.inputs)
        notes: MarketingNotes = {**request.inputs, "policy": asdict(policy)}
        self.checks(notes)  # Refuses a bad pattern.
        rules = [f"{name}: {wording}" for name, wording in _rules(notes)]
        unjudged = policy.rules and not request.has_critic
        return PreparedTask(
            request.background(),
            paragraphs(
                prompts.instructions(rules, policy.banned, policy.required, policy.max_words),
                prompts.patterns(policy.banned_patterns, policy.required_patterns),
            ),
            warnings=["With no critic, the guidelines' written rules were not judged."] if unjudged else [],
            notes=notes,
        )

    def checks(self, inputs: MarketingNotes) -> Sequence[Check]:
        policy, checks = inputs["policy"], []
        if policy["banned"]:
            checks.append(banned(policy["banned"], except_in=policy["required"]))
        if policy["required"]:
            checks.append(required(policy["required"]))
        if policy["max_words"]:
            checks.append(text.length(max_words=policy["max_words"]))
        for name, source in _patterns(policy):
            checks.append(replace(text.pattern(source, forbid=name.startswith("banned")), name=name))
        return checks

    def criteria(self, inputs: MarketingNotes, draft: str) -> Sequence[Criterion]:
        rules = [Criterion(prompts.rule(name, wording), id=name) for name, wording in _rules(inputs)]
        rules += [Criterion(wording, id=name) for name, wording in _doubts(inputs, draft)]
        return [*rules, *(Criterion(wording, None, id="task") for wording in prompts.RUBRIC)]

    def details(self, inputs: MarketingNotes, best: Iteration) -> MarketingDetails:
        policy = inputs["policy"]
        asked = [*_rules(inputs), *_doubts(inputs, best["draft"])]
        rows: list[Row] = [critic_row(best, name, wording) for name, wording in asked]
        rows += [code_row(best, kind, term, term) for kind in ("banned", "required") for term in policy[kind]]
        rows += [code_row(best, name, source) for name, source in _patterns(policy)]
        if policy["max_words"]:
            rows.append(code_row(best, "length", f"At most {policy['max_words']} words."))
        return {"audit": checklist(best, rows)}

    def defects(self, inputs: MarketingInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(_policy(inputs), draft)


def _policy(inputs: MarketingInput) -> Guidelines:
    """The guidelines, with the run's own terms added and the tighter limit on length."""
    policy = read_guidelines(inputs.get("guidelines", ""))
    if "guidelines" in inputs and policy == Guidelines():
        raise InputError("The guidelines hold no rule. Write some, or leave the guidelines out.")
    policy.banned = list(dict.fromkeys([*policy.banned, *inputs.get("banned", [])]))
    policy.required = list(dict.fromkeys([*policy.required, *inputs.get("required", [])]))
    policy.max_words = min(filter(None, [policy.max_words, inputs.get("max_words")]), default=None)

    if not all(term.strip() for term in [*policy.banned, *policy.required]):
        raise InputError("A banned or required term is blank. Remove it.")
    forbidden = set(map(phrases.rendered, policy.banned)) - {""}
    for wording in policy.required:
        if phrases.rendered(wording) in forbidden:
            raise InputError(f"{wording!r} is both banned and required. Remove it from one list.")
        if policy.max_words and count_words(wording) > policy.max_words:
            raise InputError(f"The required text {wording!r:.60} alone is over {policy.max_words} words. Allow more.")
    return policy


def _rules(inputs: MarketingNotes) -> list[tuple[str, str]]:
    return [(f"rule {rule['id']}", rule["text"]) for rule in inputs["policy"]["rules"]]


def _doubts(inputs: MarketingNotes, draft: str) -> list[tuple[str, str]]:
    """The critic decides whether a word that resembles a banned one is used in its sense."""
    forms = other_forms(inputs["policy"]["banned"], draft, inputs["policy"]["required"])
    return [(f"form of {term}", prompts.other_form(term, form)) for term, form in forms.items()]


def _patterns(policy: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for kind in ("banned", "required"):
        yield from ((f"{kind}_pattern_{n}", source) for n, source in enumerate(policy[f"{kind}_patterns"], 1))


def create_marketing_graph(
    producer: Role | ModelLike | None = None,
    *,
    guidelines: str | None = None,
    banned: Sequence[str] | None = None,
    required: Sequence[str] | None = None,
    max_words: int | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[MarketingInput, MarketingDetails]:
    """A graph that writes compliant copy. Each of its own arguments stands in for an input that a run leaves out.

    Args:
        producer: What writes the drafts. See `create_graph`.
        guidelines: Brand and legal rules, as Markdown, plain text or YAML.
        banned: Words and phrases that must not appear.
        required: Texts, such as disclaimers, that must appear word for word.
        max_words: The most words that the copy may have.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    recipe = Marketing(guidelines=guidelines, banned=banned, required=required, max_words=max_words)
    return create_graph(recipe, producer, **options)
