"""The same scoring, in the shape that `langsmith.evaluate` takes."""

from collections.abc import Callable, Mapping
from typing import Any

from redraft.errors import InputError
from redraft.evaluation import gold
from redraft.evaluation.trials import scored
from redraft.graphs.compiled import Graph, loop_of

KEYS = ("first_correct", "final_correct", "verified", "false_verified", "laps", "tokens")


def evaluators(graph: Graph, *, scorer: gold.Scorer | None = None) -> list[Callable[..., dict[str, Any]]]:
    """Evaluators for `langsmith.evaluate`, with `graph.invoke` as the target. What cannot be scored gets no score.

    Args:
        graph: The graph under test. The outputs of each example must hold its `gold`.
        scorer: A function of the output and the gold that says whether the output is right. By default, the recipe's.
    """
    recipe = loop_of(graph).recipe
    gold.require_scorer(recipe, scorer)

    def reflection(
        inputs: Mapping[str, Any], outputs: Mapping[str, Any], reference_outputs: Mapping[str, Any]
    ) -> dict[str, Any]:
        try:
            report = (outputs or {}).get("reflection")
            if not report or (report["stop_reason"] == "error" and not report["iterations"]):
                raise InputError(report["error"] if report else "The target returned no report under 'reflection'.")
            trial = scored(report, gold.judge(recipe, inputs, (reference_outputs or {}).get("gold"), scorer))
        except InputError as error:
            return {"results": [{"key": key, "score": None, "comment": str(error)} for key in KEYS]}
        false_verified = trial["verified"] and not trial["final_correct"]
        scores = {**trial, "false_verified": false_verified, "laps": len(trial["laps"])}
        return {"results": [{"key": key, "score": scores[key]} for key in KEYS]}

    return [reflection]
