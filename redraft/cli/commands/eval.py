import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from redraft.cli.graph_command import Invocation, for_each_graph
from redraft.cli.journal import AsJson, table
from redraft.cli.measuring import ScorerName, Subject, measuring, scorer_named, show_caveats
from redraft.cli.options import JUDGING, Concurrency
from redraft.cli.outputs import HtmlFile, save
from redraft.cli.terminal import put, say
from redraft.errors import InputError

MET, MISSED = 0, 1


@measuring()
def evaluation(
    invocation: Invocation,
    file: Annotated[Path, Argument(help="Rows of the graph's inputs, each with its gold: JSON Lines, JSON or CSV.")],
    scorer: ScorerName = None,
    compare: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="single, one-revision, self, resample, revise, no-critic, one-critic, "
            "no-second-opinion or all. Repeatable.",
        ),
    ] = None,
    min_accuracy: Annotated[
        float | None, Option(metavar="X", help="Exit 1 if a lower share, 0 to 1, is right.")
    ] = None,
    max_false_verified: Annotated[
        int | None, Option(metavar="N", min=0, help="Exit 1 if more verified outputs are wrong.")
    ] = None,
    cache: Annotated[Path | None, Option(metavar="FILE", help="Keep replies here. Default: in REDRAFT_HOME.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Ask the model afresh, and keep nothing.")] = False,
    concurrency: Concurrency = None,
    html: HtmlFile = None,
    as_json: AsJson = False,
) -> int:
    """Measure what reflection gains on cases with known answers.

    `redraft eval GRAPH --help` lists the options.
    """
    subject = Subject(invocation)
    from redraft.evaluation import evaluate
    from redraft.pages import evaluation_page

    if min_accuracy is not None and not 0 <= min_accuracy <= 1:
        raise InputError(f"--min-accuracy is {min_accuracy:g}. Give a share from 0 to 1, such as 0.8.")
    if cache and no_cache:
        raise InputError("--cache and --no-cache contradict each other. Give one.")
    result = evaluate(
        subject.launch.create,
        subject.model,
        subject.read(file, "gold"),
        scorer=scorer_named(scorer),
        compare=[name.strip() for names in compare or () for name in names.split(",")],
        cache=None if no_cache else cache or _default_cache(),
        concurrency=concurrency,
        progress=say,
        **subject.options,
    )
    put(json.dumps(result) if as_json else _in_text(result))
    show_caveats(result)
    if replayed := result["replies"]["replayed"]:
        say(f"{replayed} replies were replayed from the cache, and {result['replies']['asked']} were new.", "dim")
    if html:
        save(html, evaluation_page(result))
    misses = list(_misses(result, min_accuracy, max_false_verified))
    for miss in misses:
        say(f"failed: {miss}", "red")
    return MISSED if misses else MET


def _default_cache() -> Path:
    from redraft.home import home, private_folder

    try:
        return private_folder("evaluation") / "replies.sqlite"
    except OSError as error:
        raise InputError(f"No cache can be kept in {home()} ({error.strerror}). Give --cache or --no-cache.") from None


def _in_text(result: dict[str, Any]) -> str:
    from redraft.pages import tables

    rivals = [tables.strategies(result)] if result["strategies"] else []
    parts = map(table, [tables.evaluation(result), tables.iterations(result), *rivals])
    return "\n\n".join([*parts, "\n".join(result["conclusions"])])


def _misses(result: dict[str, Any], min_accuracy: float | None, max_false_verified: int | None) -> Iterator[str]:
    accuracy, false_verified = result["final_accuracy"]["value"], result["false_verified"]
    if min_accuracy is not None and accuracy < min_accuracy:
        yield f"the accuracy of {accuracy:.4g} is under --min-accuracy {min_accuracy:g}."
    if max_false_verified is not None and false_verified > max_false_verified:
        yield f"false verified is {false_verified}, over --max-false-verified {max_false_verified}."
    # Otherwise an outage on the hard rows would raise the accuracy.
    if result["skipped"] and (min_accuracy, max_false_verified) != (None, None):
        yield "a threshold cannot be shown to hold while rows are left out."


app = for_each_graph(evaluation, (*JUDGING, "max_iterations", "candidates", "strategy", "one_pass"))
