"""The report's account of the copy: each rule with its ruling, and each variant with its fields."""

import re
from collections.abc import Iterator

from typing_extensions import TypedDict

from redraft.checks.checklist import Row, checklist, code_row, critic_row
from redraft.graphs.marketing import prompts
from redraft.graphs.marketing.checks import BANNED_FORM
from redraft.graphs.marketing.inputs import MarketingNotes, stored_layout, stored_policy
from redraft.graphs.marketing.layout import count_characters
from redraft.graphs.marketing.policy import Guidelines
from redraft.state.report import FindingRecord, Iteration, blockers

_VARIANT = re.compile(r"^(?:Variant \d+|The title): ")


class CountedField(TypedDict):
    name: str
    text: str
    characters: int
    limit: int | None


class CopyVariant(TypedDict):
    text: str
    fields: list[CountedField]


class MarketingDetails(TypedDict):
    audit: list[Row]
    variants: list[CopyVariant]
    all_in_fields: bool
    """Whether the variants' fields hold every word of the copy."""


def audit(inputs: MarketingNotes, best: Iteration) -> MarketingDetails:
    policy, layout = stored_policy(inputs), stored_layout(inputs)
    forms = [finding for finding in best["findings"] if finding["kind"] == BANNED_FORM]
    rows = [critic_row(best, name, wording) for name, wording in written_rules(inputs)]
    rows += [*map(_form_row, forms), *(_code_row(best, *limit) for limit in _limits(policy, layout.variants))]
    lead, found = layout.read(best["draft"]) if best["draft"] else ("", [])
    variants = [
        CopyVariant(
            text=variant.text,
            fields=[
                CountedField(name=name, text=text, characters=count_characters(text), limit=policy.fields[name])
                for name, text in variant.fields
            ],
        )
        for variant in found
    ]
    others = [finding for finding in best["findings"] if finding not in forms]
    whole = bool(found) and not lead and all(variant.fields and not variant.outside for variant in found)
    return {"audit": checklist({**best, "findings": others}, rows), "variants": variants, "all_in_fields": whole}


def written_rules(inputs: MarketingNotes) -> list[tuple[str, str]]:
    """What only the critic can rule on, each with its name."""
    policy = stored_policy(inputs)
    rules = [(f"rule {rule.id}", rule.text) for rule in policy.rules]
    if inputs.get("language"):
        return [*rules, ("language", prompts.in_language(inputs["language"]))]
    return [*rules, ("language", prompts.OWN_DISCLAIMER)] if len(policy.disclaimers) > 1 else rules


def patterns(policy: Guidelines) -> Iterator[tuple[str, str]]:
    for kind, sources in (("banned", policy.banned_patterns), ("required", policy.required_patterns)):
        yield from ((f"{kind}_pattern_{number}", source) for number, source in enumerate(sources, 1))


def _limits(policy: Guidelines, variants: int) -> Iterator[tuple[str, str, str | None]]:
    """What code checks: the check's name, the words for the reader, and the subject of its findings."""
    if variants > 1:
        yield "variants", f"{variants} different variants.", None
    for name, limit in policy.fields.items():
        yield "fields", prompts.field(name, limit), name
    yield from (("banned", term, term) for term in policy.banned)
    yield from (("required", text, text) for text in policy.required)
    if policy.disclaimers:
        yield "disclaimer", " / ".join(policy.disclaimers.values()), None
    yield from ((name, source, None) for name, source in patterns(policy))
    if policy.max_words:
        yield "length", f"At most {policy.max_words} words.", None


def _code_row(best: Iteration, check: str, text: str, subject: str | None) -> Row:
    """One row for all variants, which names each that is at fault."""
    faults = [f for f in blockers(best["findings"]) if f["check"] == check]
    faults = [f for f in faults if subject in (None, _VARIANT.sub("", f["subject"]))]
    row = code_row({**best, "findings": faults}, check, text)
    return {**row, "issue": " ".join(fault["issue"] for fault in faults)} if row["outcome"] == "failed" else row


def _form_row(finding: FindingRecord) -> Row:
    term = _VARIANT.sub("", finding["subject"])
    return {
        "id": f"form of {term}",
        "text": prompts.other_form(term, finding["quote"]),
        "by": "critic",
        "outcome": "passed" if finding["waived"] else "failed" if finding.get("confirmed") else "not_judged",
        "issue": "" if finding["waived"] else finding["issue"],
        "quote": finding["quote"],
        "fix": "" if finding["waived"] else finding["fix"],
    }
