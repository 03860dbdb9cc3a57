"""The critic's rulings on findings that code could not prove. Each stands while the text that it concerns does."""

from collections.abc import Collection, Sequence

from redraft.state.report import CheckRecord, FindingRecord, Iteration, blockers
from redraft.text.sentences import split_sentences


def with_rulings(
    iteration: Iteration, waived: Collection[FindingRecord], confirmed: Collection[FindingRecord]
) -> Iteration:
    """A check whose every blocker was waived has passed. A confirmed suspicion is now the producer's to answer."""
    findings: list[FindingRecord] = [
        {**finding, "severity": "advisory", "waived": True}
        if finding in waived
        else {**finding, "confirmed": True, "suspicion": False, "disputable": True}
        if finding in confirmed
        else finding
        for finding in iteration["findings"]
    ]
    cleared = {finding["check"] for finding in waived} - {finding["check"] for finding in blockers(findings)}
    checks: list[CheckRecord] = [
        {**check, "outcome": "passed", "share": 1.0} if check["name"] in cleared else check
        for check in iteration["checks"]
    ]
    return {**iteration, "findings": findings, "checks": checks}


def with_earlier_rulings(iteration: Iteration, earlier: Sequence[Iteration]) -> Iteration:
    """Asking again would cost a call, and in the end change the ruling by luck."""
    waived, confirmed, reopened = (list[FindingRecord]() for _ in range(3))
    for finding in blockers(iteration["findings"]):
        arguable = finding["disputable"] or finding.get("suspicion")
        if not arguable or not (ruled := _last_ruling(finding, earlier)):
            continue
        old, draft = ruled
        if _passages(finding["quote"], iteration["draft"]) <= _passages(finding["quote"], draft):
            (waived if old["waived"] else confirmed).append(finding)
        elif old["waived"]:  # The producer has made its case once, so this goes straight to the critic.
            reopened.append(finding)
    iteration = with_rulings(iteration, waived, confirmed)
    return {**iteration, "findings": [{**f, "suspicion": True} if f in reopened else f for f in iteration["findings"]]}


def _last_ruling(finding: FindingRecord, earlier: Sequence[Iteration]) -> tuple[FindingRecord, str] | None:
    for past in reversed(earlier):
        for old in past["findings"]:
            same = (old["check"], old["issue"], old["quote"]) == (finding["check"], finding["issue"], finding["quote"])
            if same and (old["waived"] or old.get("confirmed")):
                return old, past["draft"]
    return None


def _passages(quote: str, draft: str) -> set[str]:
    """The text that a finding concerns: the sentences that its quote touches, or with no quote, the whole draft."""
    if not quote or quote not in draft:
        return {draft}
    sentences = [sentence for line in draft.splitlines() for sentence in split_sentences(line)]
    return {sentence.strip() for sentence in sentences if quote in sentence} or {quote}
