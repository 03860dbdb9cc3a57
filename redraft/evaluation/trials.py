"""One run, scored: what was right at each iteration, and what it had cost by then."""

from itertools import accumulate

from typing_extensions import TypedDict

from redraft.decisions import ranking
from redraft.runtime.recipe import IsRight
from redraft.state.report import Report, Usage


class Standing(TypedDict):
    correct: bool
    """Of the draft that the run would have returned, had this iteration been its last."""
    verified: bool
    tokens: int


class Trial(TypedDict):
    first_correct: bool
    final_correct: bool
    verified: bool
    stop_reason: str
    error: str | None
    laps: list[Standing]
    tokens: int
    cost: float | None
    seconds: float
    first: str
    output: str


def scored(report: Report, is_right: IsRight) -> Trial:
    """A run whose budget ended before any draft has one iteration, and it is wrong."""
    iterations, usage, verified = report["iterations"], report["usage"], report["status"] == "verified"
    spent = list(accumulate(_tokens(iteration["usage"]) for iteration in iterations))
    standings: list[Standing] = []
    for count in range(1, len(iterations)):
        best = iterations[ranking.best(iterations[:count])]
        standings.append(
            Standing(correct=is_right(best["draft"]), verified=ranking.is_verified(best), tokens=spent[count - 1])
        )
    standings.append(Standing(correct=is_right(report["output"]), verified=verified, tokens=_tokens(usage)))
    return {
        "first_correct": standings[0]["correct"],
        "final_correct": standings[-1]["correct"],
        "verified": verified,
        "stop_reason": report["stop_reason"],
        "error": report["error"],
        "laps": standings,
        "tokens": _tokens(usage),
        "cost": usage["cost"],
        "seconds": usage["seconds"],
        "first": iterations[0]["draft"] if iterations else "",
        "output": report["output"],
    }


def in_words(trial: Trial) -> str:
    first, final = ("right" if trial[key] else "wrong" for key in ("first_correct", "final_correct"))
    claim = "" if not trial["verified"] else ", verified" if trial["final_correct"] else ", falsely verified"
    return (final if first == final else f"{first} → {final}") + claim


def _tokens(usage: Usage) -> int:
    return usage["input_tokens"] + usage["output_tokens"]
