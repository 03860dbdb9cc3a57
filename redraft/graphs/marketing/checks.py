"""The phrases that copy must or must not hold."""

from collections.abc import Sequence

from redraft.checks.base import Check
from redraft.state.findings import CheckResult, Finding
from redraft.text import phrases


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
        share = 1 - len(findings) / len(terms)
        for term, form in other_forms(terms, draft, except_in).items():
            issue = f'It may use the banned term "{term}" in another form: {form}.'
            findings.append(Finding(issue, "Reword without it.", "", "advisory", kind="banned_form", subject=term))
        return CheckResult(findings, share)

    return Check("banned", run)


def other_forms(terms: Sequence[str], draft: str, except_in: Sequence[str] = ()) -> dict[str, str]:
    """What may be each term in another form. Code cannot tell "cures" for "cure" from "news" for "new"."""
    exempt = [span for phrase in except_in for span in phrases.find(phrase, draft)]
    forms: dict[str, str] = {}
    for term in terms:
        taken = [*exempt, *phrases.find(term, draft)]
        spans = phrases.find(term, draft, any_form=True)
        if found := [draft[a:b] for a, b in spans if not any(c <= a and b <= d for c, d in taken)]:
            forms[term] = ", ".join(dict.fromkeys(found))
    return forms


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
