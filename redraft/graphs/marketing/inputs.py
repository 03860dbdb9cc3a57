"""What a marketing run is given, and the one policy that its inputs and its guidelines make."""

import re
from typing import Annotated, Any

from pydantic import Field

from redraft.errors import InputError
from redraft.graphs.marketing.guidelines import read_guidelines
from redraft.graphs.marketing.layout import Layout, count_characters
from redraft.graphs.marketing.policy import Guidelines, Rule
from redraft.state.inputs import Input
from redraft.text import phrases
from redraft.text.words import count_words

Limit = Annotated[int, Field(ge=1)]


class MarketingInput(Input, total=False):
    guidelines: Annotated[str, Field(description="Brand and legal rules, as Markdown, plain text or YAML.")]
    banned: Annotated[list[str], Field(description="Words and phrases that must not appear.")]
    allowed: Annotated[list[str], Field(description="Phrases in which a banned word may appear.")]
    required: Annotated[list[str], Field(description="Texts, such as disclaimers, that must appear word for word.")]
    max_words: Annotated[int, Field(ge=1, description="The most words that the copy, or each variant, may have.")]
    variants: Annotated[int, Field(ge=1, le=50, description="How many variants to write. Each is checked on its own.")]
    fields: Annotated[
        dict[str, Limit | None], Field(description="Named fields, each with its most characters or null.")
    ]
    disclaimers: Annotated[dict[str, str], Field(description="The disclaimer for each language.")]
    language: Annotated[str, Field(description="The language of the copy, which chooses its disclaimer.")]


class MarketingNotes(MarketingInput):
    policy: dict[str, Any]
    """The `Guidelines`, as JSON values."""


def stored_policy(notes: MarketingNotes) -> Guidelines:
    values: dict[str, Any] = {**notes["policy"], "rules": [Rule(**rule) for rule in notes["policy"]["rules"]]}
    # A database may store an object's keys in another order, so the fields are kept as pairs.
    values["fields"] = dict(values.get("fields", ()))
    return Guidelines(**values)


def stored_layout(notes: MarketingNotes) -> Layout:
    return Layout(notes.get("variants", 1), stored_policy(notes).fields)


def read_policy(inputs: MarketingInput) -> Guidelines:
    """The guidelines, with the run's own terms added and the tighter of two limits."""
    policy = read_guidelines(inputs.get("guidelines", ""))
    if "guidelines" in inputs and policy == Guidelines():
        raise InputError("The guidelines hold no rule. Write some, or leave the guidelines out.")
    policy.banned = list(dict.fromkeys([*policy.banned, *inputs.get("banned", [])]))
    policy.allowed = list(dict.fromkeys([*policy.allowed, *inputs.get("allowed", [])]))
    policy.required = list(dict.fromkeys([*policy.required, *inputs.get("required", [])]))
    policy.max_words = min(filter(None, [policy.max_words, inputs.get("max_words")]), default=None)
    for given, limit in inputs.get("fields", {}).items():
        name = next((name for name in policy.fields if name.lower() == given.lower()), given)
        policy.fields[name] = min(filter(None, [policy.fields.get(name), limit]), default=None)
    policy.disclaimers |= inputs.get("disclaimers", {})
    if policy.disclaimers and (language := inputs.get("language", "").strip()):
        policy.disclaimers = _in_language(policy.disclaimers, language)
    _refuse_impossible(policy)
    return policy


def _in_language(disclaimers: dict[str, str], language: str) -> dict[str, str]:
    """`de-AT` has its own, or else that of `de`."""
    names = {name.lower().replace("_", "-"): name for name in disclaimers}
    wanted = language.lower().replace("_", "-")
    if (name := names.get(wanted) or names.get(wanted.partition("-")[0])) is None:
        raise InputError(
            f"There is no disclaimer for {language!r}. Add one, or choose among: {', '.join(disclaimers)}."
        )
    return {name: disclaimers[name]}


def _refuse_impossible(policy: Guidelines) -> None:
    if not all(map(str.strip, [*policy.banned, *policy.allowed, *policy.required, *policy.disclaimers.values()])):
        raise InputError("A term or a disclaimer is blank. Remove it.")
    if not all(re.search(r"\w", name) and "\n" not in name for name in policy.fields):
        raise InputError("A field has no name. Give each a name on one line, such as subject.")
    forbidden = set(map(phrases.rendered, policy.banned)) - {""}
    for kind, texts in (("required", policy.required), ("allowed", policy.allowed)):
        for wording in texts:
            if phrases.rendered(wording) in forbidden:
                raise InputError(f"{wording!r} is both banned and {kind}. Remove it from one list.")
    limits = list(policy.fields.values())
    for wording in [*policy.required, *sorted(policy.disclaimers.values(), key=len)[:1]]:
        if policy.max_words and count_words(wording) > policy.max_words:
            raise InputError(f"The required text {wording!r:.60} alone is over {policy.max_words} words. Allow more.")
        if limits and all(limit and count_characters(wording) > limit for limit in limits):
            raise InputError(f"The required text {wording!r:.60} fits in no field. Add a field for it.")
