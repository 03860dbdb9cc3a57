"""Copy that keeps the brand's and the law's rules, with an audit trail."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Unpack

from redraft.checks import text
from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.loop import create_graph
from redraft.graphs.marketing import checks, prompts
from redraft.graphs.marketing.audit import MarketingDetails, audit, patterns, written_rules
from redraft.graphs.marketing.defects import defects
from redraft.graphs.marketing.inputs import MarketingInput, MarketingNotes, read_policy, stored_layout, stored_policy
from redraft.models.role import ModelLike, Role
from redraft.prompts.fence import paragraphs
from redraft.runtime.options import Options
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import Criterion
from redraft.state.report import Iteration

CRITIC_ALONE = (
    "Only the critic judged these rules. For code to check them too, give banned terms, required texts or a word limit."
)


class Marketing(Recipe[MarketingInput, MarketingNotes, MarketingDetails]):
    name = "marketing"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def prepare(self, request: RunRequest[MarketingInput]) -> PreparedTask[MarketingNotes]:
        policy, variants = read_policy(request.inputs), request.inputs.get("variants", 1)
        notes: MarketingNotes = {**request.inputs, "policy": asdict(policy)}
        notes["policy"]["fields"] = [list(pair) for pair in policy.fields.items()]
        checked = self.checks(notes)  # It also refuses a bad pattern.
        warnings = [CRITIC_ALONE] if policy.rules and request.has_critic and not checked else []
        if not request.has_critic:
            if len(policy.disclaimers) > 1:
                raise InputError("With no critic, nothing can tell which disclaimer is right. Give the language.")
            warnings += ["With no critic, the guidelines' written rules were not judged."] * bool(policy.rules)
            warnings += ["With no critic, the language of the copy was not judged."] * ("language" in notes)
        rules = [f"{name}: {wording}" for name, wording in written_rules(notes)]
        context = paragraphs(request.background(), prompts.context(policy, variants))
        return PreparedTask(context, prompts.instructions(rules, policy, variants), warnings, notes)

    def checks(self, inputs: MarketingNotes) -> Sequence[Check]:
        policy, layout = stored_policy(inputs), stored_layout(inputs)
        exempt = [*policy.allowed, *policy.required, *policy.disclaimers.values()]
        on_words = []
        if policy.banned:
            on_words += [check(policy.banned, except_in=exempt) for check in (checks.banned, checks.banned_forms)]
        if policy.required:
            on_words.append(checks.required(policy.required))
        if policy.disclaimers:
            on_words.append(checks.disclaimer(policy.disclaimers))
        if policy.max_words:
            on_words.append(text.length(max_words=policy.max_words))
        for name, source in patterns(policy):
            on_words.append(replace(text.pattern(source, forbid=name.startswith("banned")), name=name))
        return [
            *([checks.variants(layout)] if layout.variants > 1 else []),
            *([checks.fields(layout)] if layout.fields else []),
            *(checks.in_each(layout, check, title_too=check.name.startswith("banned")) for check in on_words),
        ]

    def criteria(self, inputs: MarketingNotes, draft: str) -> Sequence[Criterion]:
        rules = [Criterion(prompts.rule(name, wording), id=name) for name, wording in written_rules(inputs)]
        return [*rules, *(Criterion(wording, None, id="task") for wording in prompts.RUBRIC)]

    def details(self, inputs: MarketingNotes, best: Iteration) -> MarketingDetails:
        return audit(inputs, best)

    def defects(self, inputs: MarketingInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(read_policy(inputs), draft)


def create_marketing_graph(
    producer: Role | ModelLike | None = None,
    *,
    guidelines: str | None = None,
    banned: Sequence[str] | None = None,
    allowed: Sequence[str] | None = None,
    required: Sequence[str] | None = None,
    max_words: int | None = None,
    variants: int | None = None,
    fields: Mapping[str, int | None] | None = None,
    disclaimers: Mapping[str, str] | None = None,
    language: str | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[MarketingInput, MarketingDetails]:
    """A graph that writes compliant copy. Each of its own arguments stands in for an input that a run leaves out.

    Args:
        producer: What writes the drafts. See `create_graph`.
        guidelines: Brand and legal rules, as Markdown, plain text or YAML.
        banned: Words and phrases that must not appear.
        allowed: Phrases in which a banned word may appear, such as "Best regards".
        required: Texts, such as disclaimers, that must appear word for word.
        max_words: The most words that the copy, or each variant, may have.
        variants: How many variants to write. Each is checked on its own.
        fields: Named fields such as `subject`, each with the most characters that it may have, or `None`.
        disclaimers: The disclaimer for each language.
        language: The language of the copy, which chooses its disclaimer.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    recipe = Marketing(
        guidelines=guidelines,
        banned=banned,
        allowed=allowed,
        required=required,
        max_words=max_words,
        variants=variants,
        fields=fields,
        disclaimers=disclaimers,
        language=language,
    )
    return create_graph(recipe, producer, **options)
