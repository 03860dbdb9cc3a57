"""Makes one verdict of what each critic said. A lone critic is a panel of one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from rapidfuzz import fuzz

from redraft.decisions.outcomes import with_result
from redraft.decisions.rulings import with_rulings
from redraft.decisions.verdicts import DISPUTE, Verdict
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import CRITIC, FindingRecord, Iteration, Outcome, Review, Ruling, ToolCall, blockers, recorded
from redraft.state.run import Stop

DISSENT = "dissent"
"""The kind of a finding by a critic that the quorum overruled, or that gave no verdict."""
SAME_WORDING = 90


@dataclass(frozen=True)
class Vote:
    critic: str
    verdict: Verdict | None
    stop: Stop | None = None
    """Why there is no verdict."""
    tool_calls: list[ToolCall] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        if self.verdict:
            return "passed" if CheckResult(self.verdict.findings).passed else "failed"
        return "error" if self.stop and self.stop["reason"] == "error" else "not_run"


def with_votes(iteration: Iteration, votes: Sequence[Vote], quorum: int) -> tuple[Iteration, Stop | None]:
    """The draft's record with the panel's verdict, and a reason to stop if too few critics could rule."""
    verdicts = [vote.verdict for vote in votes if vote.verdict]
    passing = [vote.verdict for vote in votes if vote.verdict and vote.outcome == "passed"]
    passed = len(passing) >= quorum
    stop = next((vote.stop for vote in votes if vote.stop), None) if len(verdicts) < quorum else None
    outcome: Outcome = "passed" if passed else "failed"
    if stop and len(verdicts) - len(passing) <= len(votes) - quorum:  # The others' verdicts leave it open.
        if stop["reason"] != "error":
            return iteration, stop
        outcome = "error"

    iteration = _with_disputes_settled(iteration, verdicts, quorum, len(votes))
    iteration = with_result(iteration, CRITIC, CheckResult(share=fmean([v.share for v in verdicts] or [0])), outcome)
    findings = _without_repeats([finding for vote in votes for finding in _findings(vote, overruled=passed)])
    deciding = passing if passed else [verdict for verdict in verdicts if verdict not in passing] or verdicts
    scores = [verdict.score for verdict in verdicts if verdict.score is not None]
    iteration = {
        **iteration,
        "findings": [*iteration["findings"], *findings],
        "rulings": [*iteration["rulings"], *_harshest(deciding)],
        "score": fmean(scores) if scores else iteration["score"],
        "strengths": next((verdict.strengths for verdict in deciding if verdict.strengths), ""),
        "alternative": next((verdict.alternative for verdict in deciding if verdict.alternative), ""),
    }
    if len(votes) > 1:
        iteration["reviews"] = [_review(vote) for vote in votes]
    if calls := [call for vote in votes for call in vote.tool_calls]:
        iteration["critic_tool_calls"] = calls
    return iteration, stop


def _with_disputes_settled(iteration: Iteration, verdicts: Sequence[Verdict], quorum: int, size: int) -> Iteration:
    tally = Counter((ruling["id"], ruling["passed"]) for verdict in verdicts for ruling in verdict.rulings)
    disputed = {f"{DISPUTE}{index}": finding for index, finding in enumerate(blockers(iteration["findings"]))}
    waived = [finding for name, finding in disputed.items() if tally[name, True] >= quorum]
    confirmed = [finding for name, finding in disputed.items() if tally[name, False] > size - quorum]
    return with_rulings(iteration, waived, confirmed)


def _findings(vote: Vote, *, overruled: bool) -> list[FindingRecord]:
    if vote.verdict:
        found = vote.verdict.findings
    else:
        assert vote.stop
        found = [Finding(vote.stop["error"] or f"The {vote.stop['reason']} was spent before it ruled.", kind="error")]
    records: list[FindingRecord] = [{**recorded(finding, CRITIC), "raised_by": [vote.critic]} for finding in found]
    return [
        {**record, "severity": "advisory", "kind": DISSENT}
        if overruled and record["severity"] == "blocking"
        else record
        for record in records
    ]


def _without_repeats(findings: list[FindingRecord]) -> list[FindingRecord]:
    """Critics repeat each other when they use the same words, or fault the same words under one criterion."""
    kept: list[FindingRecord] = []
    for finding in findings:
        twin = next((other for other in kept if _repeats(finding, other)), None)
        if twin is None:
            kept.append(finding)
        else:
            twin["raised_by"] = [*twin["raised_by"], *finding["raised_by"]]
    return kept


def _repeats(one: FindingRecord, other: FindingRecord) -> bool:
    if one["raised_by"][0] in other["raised_by"] or one["severity"] != other["severity"]:
        return False
    if one["subject"] != other["subject"]:
        return one["issue"] == other["issue"]
    same_place = bool(one["quote"]) and one["quote"] == other["quote"]
    return same_place or fuzz.token_sort_ratio(one["issue"].casefold(), other["issue"].casefold()) >= SAME_WORDING


def _harshest(verdicts: Sequence[Verdict]) -> list[Ruling]:
    if len(verdicts) == 1:
        return verdicts[0].rulings
    by_id: dict[str, list[Ruling]] = {}
    for ruling in (ruling for verdict in verdicts for ruling in verdict.rulings):
        by_id.setdefault(ruling["id"], []).append(ruling)
    return [max(rulings, key=lambda ruling: (ruling["blocking"], not ruling["passed"])) for rulings in by_id.values()]


def _review(vote: Vote) -> Review:
    verdict = vote.verdict or Verdict([], 0.0)
    return {
        "critic": vote.critic,
        "outcome": vote.outcome,
        "issues": [finding.issue for finding in verdict.findings],
        "rulings": verdict.rulings,
        "score": verdict.score,
        "strengths": verdict.strengths,
        "alternative": verdict.alternative,
    }
