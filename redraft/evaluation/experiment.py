"""Runs a graph on cases with known answers, beside any rival strategies."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, Unpack

from redraft.errors import InputError
from redraft.evaluation import cases, figures, gold, strategies
from redraft.evaluation.cache import Replies
from redraft.evaluation.cases import Progress, Row
from redraft.evaluation.conclusions import conclusions, warnings
from redraft.evaluation.strategies import LOOP
from redraft.evaluation.trials import Trial, in_words, scored
from redraft.graphs.compiled import Graph, loop_of
from redraft.models.role import ModelLike, Role
from redraft.runtime.options import Options

VERSION = 1
EXCERPT_CHARS = 500


def evaluate(
    create: Callable[..., Graph],
    producer: Role | ModelLike | None,
    rows: Iterable[Row | InputError],
    *,
    scorer: gold.Scorer | None = None,
    compare: Sequence[str] | Mapping[str, Mapping[str, Any]] = (),
    cache: str | os.PathLike[str] | None = None,
    concurrency: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Scores a graph on cases with known answers.

    Args:
        create: A graph's factory, which is called as `create(producer, **options)`.
        producer: What writes the drafts.
        rows: The graph's inputs, each with its `gold`.
        scorer: A function of the output and the gold that says whether the output is right. By default, the recipe's.
        compare: The names of rival strategies, or a mapping from names of your own to the options that they change.
        cache: A file that keeps the replies, so that each is paid for once and a killed run picks up where it was.
        concurrency: How many rows to work on at once.
        progress: A function that gets a line of text as each row ends.
        **options: The graph's options.

    Returns:
        The accuracy of first and final drafts, the false passes and the cost, as JSON values.
    """
    given, rivals = cases.listed(rows), strategies.chosen(compare, options)
    with closing(Replies(cache)) as replies:

        def graph_with(changes: Mapping[str, Any]) -> Graph:
            model, served = replies.serving(producer, {**options, **changes, **cases.MEASURED})
            return create(model, **served)

        graphs, notes, models = {LOOP: graph_with({})}, [], dict[str, str]()
        recipe = loop_of(graphs[LOOP]).recipe
        gold.require_scorer(recipe, scorer)
        for name, changes in rivals.items():
            try:
                graphs[name] = graph_with(changes)
            except InputError as error:
                notes.append(f"The strategy {name} was left out. {error}")

        def try_all(number: int, row: Row) -> dict[str, Any]:
            """One strategy after another, so that they share a first draft and the comparison is paired."""
            inputs = cases.inputs_in(row, graphs[LOOP])
            is_right = gold.judge(recipe, inputs, row.get("gold"), scorer)
            reports = {name: cases.run(graph, inputs) for name, graph in graphs.items()}
            models.update(reports[LOOP]["models"])
            trials = {name: scored(report, is_right) for name, report in reports.items()}
            case = {"task": reports[LOOP]["task"], "source": inputs.get("source"), "gold": row.get("gold")}
            shown = {name: _excerpt(value) for name, value in case.items()}
            return {"row": number, **shown, **trials.pop(LOOP), "rivals": trials}

        workers = cases.default_workers(*replies.serving(producer, options)) if concurrency is None else concurrency
        done, skipped = cases.work_through(given, try_all, workers=workers, describe=_in_words, progress=progress)

    result = {
        "version": VERSION,
        "graph": graphs[LOOP].get_name(),
        "models": models,
        **_figures(done),
        "skipped": skipped,
    }
    return {
        **result,
        "conclusions": list(conclusions(result)),
        "warnings": [*notes, *warnings(result), *_repeats(given)],
        "replies": {"asked": replies.asked, "replayed": replies.replayed},
        "rows": done,
    }


def _figures(rows: Sequence[Any]) -> dict[str, Any]:
    rivals: dict[str, list[Trial]] = {name: [row["rivals"][name] for row in rows] for name in rows[0]["rivals"]}
    own = figures.summary(rows)
    return {
        **own,
        "recommended_max_iterations": figures.recommended_cap(own["by_lap"]),
        "strategies": {name: {**figures.summary(t), "lead": figures.lead(rows, t)} for name, t in rivals.items()},
    }


def _excerpt(value: Any) -> str:
    """Enough to tell the cases apart, and to see why one is wrong."""
    if value is None:
        return ""
    with suppress(TypeError, ValueError):  # A scorer of the user's may take any object.
        value = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return str(value)[:EXCERPT_CHARS]


def _in_words(row: Any) -> str:
    return in_words(row) + "".join(f"; {name}: {in_words(trial)}" for name, trial in row["rivals"].items())


def _repeats(rows: Sequence[Row | InputError]) -> list[str]:
    texts = [json.dumps(dict(row), default=repr) for row in rows if isinstance(row, Mapping)]
    copies = len(texts) - len(set(texts))
    return [f"{copies} of the rows repeat another and share its replies, so the intervals are too narrow."] * bool(
        copies
    )
