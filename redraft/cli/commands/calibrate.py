import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from redraft.cli.commands.feedback import KEEP_SOURCES
from redraft.cli.graph_command import Invocation, for_each_graph
from redraft.cli.journal import AsJson, opened, table
from redraft.cli.measuring import ScorerName, Subject, measuring, scorer_named, show_caveats
from redraft.cli.options import JUDGING, Concurrency
from redraft.cli.outputs import HtmlFile, save
from redraft.cli.terminal import put, say
from redraft.errors import InputError
from redraft.graphs.launch import Row

SOUND, NOT_SOUND = 0, 1


@measuring()
def calibration(
    invocation: Invocation,
    file: Annotated[
        Path | None, Argument(help="Rows of the graph's inputs, each with a draft and its label: good or bad.")
    ] = None,
    scorer: ScorerName = None,
    plant: Annotated[bool, Option(" /--no-plant", help="Plant no defects.", show_default=False)] = True,
    corrections: Annotated[
        bool, Option(" /--no-corrections", help="Leave out what `redraft feedback` recorded.", show_default=False)
    ] = True,
    cache: Annotated[Path | None, Option(metavar="FILE", help="Keep replies here, so that a run can resume.")] = None,
    concurrency: Concurrency = None,
    html: HtmlFile = None,
    as_json: AsJson = False,
) -> int:
    """Measure what the checks and the critic catch, and refuse.

    `redraft calibrate GRAPH --help` lists the options. Exit 0: sound. 1: not shown to be.
    """
    subject = Subject(invocation)
    from redraft.evaluation import calibrate
    from redraft.pages import calibration_page

    rows = subject.read(file, "gold", "label", "right", "kind") if file else []
    if corrected := _corrections(subject) if corrections else []:
        say(f"Rows from {len(rows) + 1} on are the corrections that `redraft feedback` recorded.", "dim")
    if not rows and not corrected:
        raise InputError("There is nothing to judge. Give a FILE of rows, each with a draft.")
    result = calibrate(
        subject.launch.create,
        subject.model,
        [*rows, *corrected],
        scorer=scorer_named(scorer),
        plant=plant,
        cache=cache,
        concurrency=concurrency,
        progress=say,
        **subject.options,
    )
    result["history"] = _tracked(result)
    put(json.dumps(result) if as_json else _in_text(result))
    show_caveats(result)
    if html:
        save(html, calibration_page(result))
    return SOUND if result["verdict"] == "sound" else NOT_SOUND


def _corrections(subject: Subject) -> list[Row | InputError]:
    with opened(None) as journal:
        cases = list(journal.cases(graph=subject.name, caught=False))
        unusable = journal.stats(graph=subject.name)["corrections"] - len({case["run_id"] for case in cases})
    if unusable > 0:
        say(f"note: {unusable} of the corrections are left out: their sources were not kept. {KEEP_SOURCES}", "yellow")
    # Their gold is the corrected output, which has a row of its own, so it is not among the keys kept.
    return [subject.fit(case, "label", "kind") for case in cases]


def _tracked(result: dict[str, Any]) -> list[Any]:
    from redraft.evaluation.history import record

    try:
        return record(result)
    except OSError as error:
        say(f"note: this calibration was not added to the history ({error}).", "yellow")
        return []


def _in_text(result: dict[str, Any]) -> str:
    from redraft.pages import tables

    past = [tables.history(result)] if len(result["history"]) > 1 else []
    parts = [table(rows) for rows in [tables.kinds(result), tables.layers(result), *past] if len(rows) > 1]
    return "\n\n".join([*parts, "\n".join(result["conclusions"])])


app = for_each_graph(calibration, JUDGING)
