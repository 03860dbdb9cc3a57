"""What code checks in copy: its layout, and the phrases that it must or must not hold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from redraft.checks.base import Check, as_result
from redraft.graphs.marketing.layout import Layout, Variant, count_characters
from redraft.state.findings import CheckResult, Finding
from redraft.text import phrases

BANNED_FORM = "banned_form"


def banned(terms: Sequence[str], *, except_in: Sequence[str] = ()) -> Check:
    """None of the terms appears, other than inside a phrase such as "not intended to cure any disease"."""

    def run(draft: str) -> CheckResult:
        exempt = [span for phrase in except_in for span in phrases.find(phrase, draft)]
        findings = []
        for term in terms:
            spans = phrases.find(term, draft, hidden_too=True)
            if quotes := [draft[a:b] for a, b in spans if not any(c <= a and b <= d for c, d in exempt)]:
                issue = f'It uses the banned term "{term}".'
                findings.append(Finding(issue, "Reword without it.", quotes[0], kind="banned", subject=term))
        return CheckResult(findings, 1 - len(findings) / len(terms))

    return Check("banned", run)


def banned_forms(terms: Sequence[str], *, except_in: Sequence[str] = ()) -> Check:
    """Code cannot tell "cures" for "cure" from "news" for "new", so the critic rules on each."""

    def run(draft: str) -> Iterator[Finding]:
        exempt = [span for phrase in [*except_in, *terms] for span in phrases.find(phrase, draft)]
        for term in terms:
            spans = phrases.find(term, draft, any_form=True)
            for form in dict.fromkeys(draft[a:b] for a, b in spans if not any(c <= a and b <= d for c, d in exempt)):
                issue = f'It says "{form}", which may be the banned term "{term}" in another form.'
                yield Finding(issue, "Reword without it.", form, kind=BANNED_FORM, subject=term, suspicion=True)

    return Check(BANNED_FORM, lambda draft: list(run(draft)))


def required(texts: Sequence[str]) -> Check:
    """Each text appears word for word, where a reader can see it."""

    def run(draft: str) -> CheckResult:
        findings = [
            Finding(f'The required text "{text}" is missing.', "Add it word for word.", kind="required", subject=text)
            for text in texts
            if not phrases.find(text, draft)
        ]
        return CheckResult(findings, 1 - len(findings) / len(texts))

    return Check("required", run)


def disclaimer(texts: Mapping[str, str]) -> Check:
    """The disclaimer of one of these languages appears word for word. Which language is right is not for code."""

    def run(draft: str) -> Finding | None:
        if any(phrases.find(text, draft) for text in texts.values()):
            return None
        choices = " or ".join(f'"{text}" ({language})' for language, text in texts.items())
        return Finding(f"The disclaimer is missing: {choices}.", "Add it word for word.", kind="disclaimer")

    return Check("disclaimer", run)


def variants(layout: Layout) -> Check:
    """There are as many variants as were asked for, all different, with no copy outside them."""

    fix = f'Write {layout.variants} different variants, each under a heading such as "## Variant 1".'

    def run(draft: str) -> Iterator[Finding]:
        lead, found = layout.read(draft)
        if len(found) != layout.variants:
            issue = f"It has {len(found)} variant{'s' * (len(found) != 1)}, not {layout.variants}."
            yield Finding(issue, fix, kind="variants")
        elif not _is_title(lead):
            yield _stray(lead, "variant")
        seen = {"": "is empty"}
        for variant in found:
            if fault := seen.get(words := phrases.rendered(variant.text)):
                yield Finding(f"{variant.name} {fault}.", fix, kind="variants")
            seen.setdefault(words, f"is the same as {variant.name}")

    return Check("variants", lambda draft: list(run(draft)), gate=True)


def fields(layout: Layout) -> Check:
    """Each variant has each field once, within its limit."""

    def faults(variant: Variant) -> Iterator[Finding]:
        for name, limit in layout.fields.items():
            values = [value for title, value in variant.fields if title == name]
            if len(values) != 1 or not values[0]:
                state = "given more than once" if len(values) > 1 else "missing"
                yield Finding(f"The {name} is {state}.", f'Write it once, after "{name}:".', kind="field", subject=name)
            elif limit and (count := count_characters(values[0])) > limit:
                issue = f"The {name} has {count} characters; the most allowed is {limit}."
                yield Finding(issue, f"Cut {count - limit} or more.", values[0][:200], kind="field", subject=name)
        if variant.fields and not _is_title(variant.outside):
            yield _stray(variant.outside, "field")

    def run(draft: str) -> CheckResult:
        findings = [_named(each, finding) for each in layout.read(draft)[1] for finding in faults(each)]
        return CheckResult(findings, max(0, 1 - len(findings) / (len(layout.fields) * layout.variants)))

    return Check("fields", run)


def in_each(layout: Layout, check: Check, *, title_too: bool = False) -> Check:
    """The check, run on the words of each variant alone. What is banned in a variant is banned in a title too."""

    def run(draft: str) -> CheckResult:
        lead, found = layout.read(draft)
        found += [Variant("The title", lead)] if lead and title_too else []
        results = [(each, as_result(check.run(each.text))) for each in found]
        findings = [_named(each, finding) for each, result in results for finding in result.findings]
        return CheckResult(findings, fmean(r.passed if r.share is None else r.share for _, r in results))

    return replace(check, run=run)


def _named(variant: Variant, finding: Finding) -> Finding:
    if not variant.name:
        return finding
    return replace(finding, issue=f"{variant.name}: {finding.issue}", subject=f"{variant.name}: {finding.subject}")


def _stray(text: str, place: str) -> Finding:
    """Code cannot tell a label for the reader from copy that has escaped its limits."""
    issue = f"Some text belongs to no {place}. That is a fault unless it is only a label."
    return Finding(issue, f"Move it into a {place}, or remove it.", text[:200], kind="stray_text", suspicion=True)


def _is_title(text: str) -> bool:
    """A heading, a lead-in or a note in brackets is no copy, and neither is nothing."""
    return not text or ("\n" not in text and (text.startswith(("#", "(")) or text.rstrip("*").endswith(":")))
