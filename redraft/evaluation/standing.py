"""Whether a calibration's rates make the judges lenient, unappeasable or sound, and how to say so."""

from collections.abc import Iterator, Mapping
from typing import Any

from redraft.evaluation.intervals import Rate
from redraft.state.report import CRITIC

TOLERANCE = 0.2
"""The share of bad drafts that may be missed, and of good ones that may be refused."""

_ADVICE = {
    "lenient": "Add a check or a criterion for the kinds that were missed.",
    "unappeasable": "Look among the false alarms for a check or a criterion that is vague or cannot be met.",
    "sound": "",
}


def standing(caught: Rate | None, alarms: Rate | None) -> dict[str, Any]:
    """It is `settled` when the intervals, and not only the rates, bear the verdict out."""
    # Each way to fail, with its share and that share's interval.
    faults = {}
    if caught:
        faults["lenient"] = ((caught["of"] - caught["count"]) / caught["of"], 1 - caught["high"], 1 - caught["low"])
    if alarms:
        faults["unappeasable"] = (alarms["value"], alarms["low"], alarms["high"])
    worst = max(faults, key=lambda name: faults[name][0], default=None)
    if worst and faults[worst][0] > TOLERANCE:
        return {"verdict": worst, "settled": faults[worst][1] > TOLERANCE}
    if not (caught and alarms):
        return {"verdict": None, "settled": False}
    return {"verdict": "sound", "settled": all(high <= TOLERANCE for *_, high in faults.values())}


def conclusions(result: Mapping[str, Any]) -> Iterator[str]:
    verdict, rates = result["verdict"], _rates(result)
    if verdict is None:
        yield f"No verdict: it takes both good and bad drafts. The judges {rates}."
    else:
        doubt = "" if result["settled"] else "There are too few drafts to be sure of that."
        yield " ".join(filter(None, [f"{verdict.capitalize()}: the judges {rates}.", doubt, _ADVICE[verdict]]))
    critic = result["by_layer"].get(CRITIC)
    if critic and critic["edge"]:
        reading = (
            "That is better than chance."
            if critic["better_than_chance"]
            else 'That is not shown to be better than chance, so do not let "verified" rest on it alone.'
        )
        yield f"Of the drafts that reached it, the critic {_rates(critic)}. {reading}"
    elif critic:
        yield "The critic did not rule on both good and bad drafts, so it cannot be compared with chance."


def warnings(result: Mapping[str, Any]) -> Iterator[str]:
    if skipped := len(result["skipped"]):
        yield f"{skipped} of the rows could not be used, and are in none of these figures."
    if undecided := result["undecided"]:
        yield f"{undecided} of the drafts got no ruling, through an error or a budget, and are in neither rate."
    if unconfirmed := result["unconfirmed"]:
        yield f"{unconfirmed} of the missed defects may be harmless. Give gold tests, and those are left out."


def _rates(figures: Mapping[str, Any]) -> str:
    caught, alarms = figures["catch_rate"], figures["false_alarm_rate"]
    bad = "caught {count} of {of} bad drafts".format(**caught) if caught else "ruled on no bad draft"
    good = "refused {count} of {of} good ones".format(**alarms) if alarms else "ruled on no good one"
    return f"{bad} and {good}"
