"""What a reader must know about a draft, even if it is verified."""

from redraft.decisions.panel import DISSENT
from redraft.decisions.verdicts import OPTIONAL
from redraft.state.report import CRITIC, FindingRecord, Iteration

CAVEAT_CHARS = 400


def caveats_of(draft: Iteration) -> list[str]:
    texts = (" ".join(text.split()) for finding in draft["findings"] if (text := _caveat(finding)))
    return [text if len(text) <= CAVEAT_CHARS else f"{text[: CAVEAT_CHARS - 1]}…" for text in texts]


def _caveat(finding: FindingRecord) -> str | None:
    issue = finding["issue"]
    if finding["waived"]:
        return f"The critic accepted the draft despite this: {issue}"
    if finding["severity"] == "blocking":
        return f"Nobody has ruled on this doubt: {issue}" if finding.get("suspicion") else None
    if finding["check"] != CRITIC:
        return issue
    if finding["kind"] == DISSENT:
        return f"Not every critic passed it. {', '.join(finding['raised_by'])}: {issue}"
    return f"An optional criterion is not met: {issue}" if finding["kind"] == OPTIONAL else None
