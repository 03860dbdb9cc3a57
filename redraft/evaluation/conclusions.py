"""What an evaluation's figures allow one to say, in sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from redraft.evaluation.intervals import Gain


def conclusions(result: Mapping[str, Any]) -> Iterator[str]:
    change, cases = result["gain"], result["cases"]
    if not change["wins"] and not change["losses"]:
        yield f"No case changed between first draft and final answer, so any gain is within noise ({_span(change)})."
    else:
        flips = f"Reflection fixed {change['wins']} and broke {change['losses']} of {cases}: {_points(change)}."
        yield f"{flips} {_reading(change, 'gain' if change['value'] >= 0 else 'loss')}"
    if result["false_verified"]:
        yield (
            f'"Verified" was false in {result["false_verified"]} of {result["verified"]}. '
            "Those drafts passed every check, so a stronger check would help where more iterations cannot."
        )
    for name, rival in result["strategies"].items():
        accuracy, tokens = rival["lead"]["accuracy"], rival["lead"]["tokens"]["value"]
        spent = f"{abs(tokens):,.0f} {'more' if tokens >= 0 else 'fewer'} tokens a case"
        noun = "lead" if accuracy["value"] > 0 else "loss" if accuracy["value"] < 0 else "difference"
        yield f"The loop against {name}: {_points(accuracy)}, for {spent}. {_reading(accuracy, noun)}"
    yield _cap(result)


def warnings(result: Mapping[str, Any]) -> Iterator[str]:
    if skipped := len(result["skipped"]):
        yield f"{skipped} of {skipped + result['cases']} rows could not be scored, and are in none of these figures."
    for name, figures in {"the loop": result, **result["strategies"]}.items():
        if errors := figures["stop_reasons"].get("error"):
            yield f"In {name}, {errors} of the runs ended in an error. Each counts with the draft that it had by then."
    if not any(row["accuracy"]["count"] for row in result["by_lap"]):
        yield "No output was right at any iteration. See that the gold is."


def _cap(result: Mapping[str, Any]) -> str:
    cap, most = result["recommended_max_iterations"], len(result["by_lap"])
    advice = f"Recommended: --max-iterations {cap}"
    if most == 1:
        return f"{advice}. No run had a second iteration, so these cases say nothing about a higher cap."
    if cap < most:
        return f"{advice}. Later iterations added no accuracy on these cases."
    capped = result["stop_reasons"].get("max_iterations")
    return f"{advice}, the last iteration run, which still added accuracy." + " Try a higher cap." * bool(capped)


def _reading(change: Gain, noun: str) -> str:
    p_value = "p < 0.001" if change["p_value"] < 0.001 else f"p = {change['p_value']:.3g}"
    if change["within_noise"]:
        return f"The {noun} is within noise ({p_value}): these cases do not show that it is real."
    return f"The {noun} is beyond noise ({p_value})."


def _points(change: Gain) -> str:
    return f"{100 * change['value']:+.1f} points ({_span(change)})"


def _span(change: Gain) -> str:
    return f"95% interval {100 * change['low']:+.1f} to {100 * change['high']:+.1f}"
