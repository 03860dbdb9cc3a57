"""The conversation that each role sees. A draft is one role's own turn and the other's incoming turn."""

import re
from collections.abc import Sequence

from redraft.decisions.outcomes import outcome_of
from redraft.decisions.stalls import identity, resolved
from redraft.prompts import critic, producer
from redraft.prompts.fence import paragraphs
from redraft.state.report import CRITIC, FindingRecord, Iteration, Review, blockers
from redraft.state.run import Turn
from redraft.state.settings import Settings

FAULTS_KEPT = 5
FAULT_CHARS = 120


def user(content: str) -> Turn:
    return {"role": "user", "content": content}


def assistant(content: str) -> Turn:
    return {"role": "assistant", "content": content}


def conversation(system: str, *turns: Turn) -> list[Turn]:
    """Neighbouring turns of one role are joined, since some models refuse them apart."""
    joined: list[Turn] = [{"role": "system", "content": system}]
    for turn in turns:
        if turn["role"] == joined[-1]["role"]:
            joined[-1] = {"role": turn["role"], "content": paragraphs(joined[-1]["content"], turn["content"])}
        elif turn["content"]:
            joined.append(turn)
    return joined


def producer_history(
    iterations: Sequence[Iteration], settings: Settings, language: str | None, order: str = producer.REVISE
) -> list[Turn]:
    turns: list[Turn] = []
    first = 0 if settings["history"] == "full" else len(iterations) - 1
    for index, iteration in enumerate(iterations[first:], first):
        turns.append(assistant(producer.own_draft(iteration["draft"], language)))
        if settings["critic_mode"] == "self" and outcome_of(iteration, CRITIC) == "failed":
            turns.append(user(critic.self_review(iteration, (), "", settings["verdict"])))
            turns.append(assistant(critic.own_critique(_own_review(iteration), settings["verdict"])))
        turns.append(user(producer.critique(iteration["findings"], iteration["alternative"])))
        turns.append(user(critic.findings_of_tools(iteration.get("critic_tool_calls", []))))
        turns.append(user(producer.revise(iteration["findings"], fixed_faults(iterations[: index + 1]), order)))
    return turns


def fresh_history(iterations: Sequence[Iteration], settings: Settings) -> list[Turn]:
    """No failed text. Models that draft afresh on every iteration measured no better for hearing of the faults."""
    if settings["strategy"] == "fresh":
        return []
    return [user(producer.known_faults(_latest([f for past in iterations for f in blockers(past["findings"])])))]


def critic_history(iterations: Sequence[Iteration], settings: Settings, place: int = 0) -> list[Turn]:
    """What the critic at this `place` in the panel said of the drafts that it failed. It sees no other's verdicts."""
    if settings["critic_mode"] != "mirrored":
        return []
    criticised = [(past, review) for past in iterations if (review := _own_review(past, place))["outcome"] == "failed"]
    full = settings["history"] == "full"
    turns: list[Turn] = []
    for iteration, review in criticised if full else criticised[-1:]:
        turns.append(user(critic.review(iteration, ()) if full else critic.EARLIER_DRAFT))
        turns.append(assistant(critic.own_critique(review, settings["verdict"])))
    return turns


def fixed_faults(iterations: Sequence[Iteration]) -> list[str]:
    *earlier, last = iterations
    # "120 words" that became "110 words" is progress, but it is not fixed. Nor is what was waived.
    still_open = {_without_figures(f) for f in last["findings"] if f["severity"] == "blocking" or f["waived"]}
    return _latest([f for past in earlier for f in resolved(past, last) if _without_figures(f) not in still_open])


def _latest(findings: list[FindingRecord]) -> list[str]:
    issues = {identity(finding): " ".join(finding["issue"].split())[:FAULT_CHARS] for finding in findings}
    return list(issues.values())[-FAULTS_KEPT:]


def _without_figures(finding: FindingRecord) -> tuple[str, str]:
    check, subject = identity(finding)
    return check, finding["subject"] or re.sub(r"\d+", "", subject)


def _own_review(iteration: Iteration, place: int = 0) -> Review:
    """A lone critic's review is the iteration's own record."""
    if place < len(reviews := iteration.get("reviews", [])):
        return reviews[place]
    return {
        "critic": CRITIC,
        "outcome": outcome_of(iteration, CRITIC) or "not_run",
        "issues": [finding["issue"] for finding in iteration["findings"] if finding["check"] == CRITIC],
        "rulings": iteration["rulings"],
        "score": iteration["score"],
        "strengths": iteration["strengths"],
        "alternative": iteration["alternative"],
    }
