"""Puts drafts that are known to be good or bad before a graph's checks and critic."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, Unpack

from redraft.errors import InputError, ProviderError
from redraft.evaluation import cases, gold
from redraft.evaluation.cache import Replies
from redraft.evaluation.cases import Progress, Row
from redraft.evaluation.judgements import Judgement, figures, judgement
from redraft.evaluation.planting import plant as plant_in
from redraft.evaluation.standing import conclusions, standing, warnings
from redraft.graphs.compiled import Graph, loop_of
from redraft.models.role import ModelLike, Role
from redraft.runtime.options import Options
from redraft.runtime.recipe import AnyRecipe, Inputs, IsRight
from redraft.state.validation import validated

VERSION = 1
UNNAMED = "given"
"""The kind of a bad draft whose row names none."""


def calibrate(
    create: Callable[..., Graph],
    producer: Role | ModelLike | None,
    rows: Iterable[Row | InputError],
    *,
    scorer: gold.Scorer | None = None,
    plant: bool = True,
    cache: str | os.PathLike[str] | None = None,
    concurrency: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Measures how often a graph's judges stop bad drafts, and good ones. It never calls the producer.

    Args:
        create: A graph's factory, which is called as `create(producer, **options)`.
        producer: The model that the critic defaults to.
        rows: The graph's inputs, each with a `draft`. A row may add its `label` (good or bad) or `right` (true or
            false), its `kind` of defect, and a `gold`.
        scorer: A function of the output and the gold that says whether the output is right.
        plant: Whether each good draft is also judged with defects put in it.
        cache: A file that keeps the replies, so that a run which was killed picks up where it was.
        concurrency: How many rows to work on at once.
        progress: A function that gets a line of text as each row ends.
        **options: The graph's options, such as its critics and second opinions.

    Returns:
        The rates in all, for each kind of defect and for each layer, as JSON values.
    """
    given, models = cases.listed(rows), dict[str, str]()
    with closing(Replies(cache)) as replies:
        model, served = replies.serving(producer, {**options, **cases.MEASURED, "max_iterations": 1})
        graph = create(model, **served)
        recipe = loop_of(graph).recipe

        def judge_all(number: int, row: Row) -> list[Judgement]:
            inputs = cases.inputs_in(row, graph, "label", "right", "kind")
            draft = _draft(row, inputs, recipe)
            # A row that says whether it is right has been scored already, and its gold may be of another kind.
            can_tell = row.get("right") in (None, "") and (
                scorer or (row.get("gold") is not None and gold.has_scorer(recipe))
            )
            is_right = gold.judge(recipe, inputs, row.get("gold"), scorer) if can_tell else None

            def judged(text: str, kind: str | None, *, planted: bool = False) -> Judgement:
                report = cases.run(graph, {**inputs, "draft": text})
                models.update(
                    {role: name for role, name in report["models"].items() if role not in ("producer", "reviser")}
                )
                unconfirmed = planted and recipe.defects_need_gold and not is_right
                return judgement(number, report, kind, planted=planted, unconfirmed=unconfirmed)

            if not _is_good(row, draft, is_right):
                return [judged(draft, str(row.get("kind") or UNNAMED))]
            good = judged(draft, None)
            defects = plant_in(recipe, inputs, draft, is_right) if plant else {}
            return [good, *(judged(text, kind, planted=True) for kind, text in defects.items())]

        workers = cases.default_workers(model, served) if concurrency is None else concurrency
        done, skipped = cases.work_through(given, judge_all, workers=workers, describe=_in_words, progress=progress)

    judgements = [each for row in done for each in row]
    if all(each["outcome"] == "undecided" for each in judgements):
        raise ProviderError(f"No draft could be judged. Row {judgements[0]['row']}: {judgements[0]['said']}")
    measured = figures(judgements)
    drafts = json.dumps([(each["draft"], each["kind"]) for each in judgements])
    result = {
        "version": VERSION,
        "graph": graph.get_name(),
        "models": models,
        **standing(measured["catch_rate"], measured["false_alarm_rate"]),
        **measured,
        "skipped": skipped,
        "fingerprint": hashlib.sha256(drafts.encode()).hexdigest()[:12],
    }
    words = {"conclusions": list(conclusions(result)), "warnings": list(warnings(result))}
    return {**result, **words, "drafts": judgements}


def _draft(row: Row, inputs: Inputs, recipe: AnyRecipe) -> str:
    draft = recipe.draft_of({**recipe.defaults, **inputs}, row.get("gold"))
    if not isinstance(draft, str) or not draft.strip():
        raise InputError("It has no draft. Give the text to judge as draft, with the label good or bad.")
    return draft


def _is_good(row: Row, draft: str, is_right: IsRight | None) -> bool:
    label = str(row["label"]).strip().lower() if row.get("label") not in (None, "") else None
    if label is None and row.get("right") not in (None, ""):
        label = "good" if validated(bool, row["right"], "right") else "bad"
    if label not in ("good", "bad", None):
        raise InputError(f"Its label is {row['label']!r:.40}. Use good or bad.")
    if label == "bad" or (label is None and row.get("kind")):
        return False
    if is_right is None or is_right(draft):
        return True
    if label == "good":
        raise InputError("Its draft is labelled good, but is wrong by its gold. Correct one of them.")
    return False


def _in_words(row: list[Judgement]) -> str:
    return "; ".join(f"{each['kind'] or 'good'}: {each['outcome']}" for each in row)
