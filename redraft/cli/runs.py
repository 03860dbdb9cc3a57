"""Runs a graph's command: from the start, or from where it was killed."""

import os
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from redraft.cli.batch import run_batch
from redraft.cli.checkpoints import THREAD, Checkpoint
from redraft.cli.conversations import Conversation
from redraft.cli.options import Shared, chosen_options, with_defaults
from redraft.cli.outputs import export, save
from redraft.cli.own_graph import command_named
from redraft.cli.progress import Progress, exit_code, show_result
from redraft.cli.terminal import INTERRUPTED, PROVIDER_FAILED, console, say
from redraft.errors import InputError
from redraft.graphs.compiled import Graph, report_so_far
from redraft.graphs.launch import Launch, Row, shallow, without_password
from redraft.memory.local import cli_options
from redraft.runtime.waiting import in_thread
from redraft.state.report import Report


def start(command: str, arguments: dict[str, Any], launch: Launch, shared: Shared) -> int:
    inputs = shallow({name: value for name, value in launch.inputs.items() if value is not None})
    model, options = chosen_options(shared, launch)
    if shared.batch:
        producer, merged = with_defaults(launch, model, options)
        workers = shared.concurrency or (1 if str(producer).startswith("local") else 4)
        create = partial(launch.create, producer, **cli_options() | merged)
        return run_batch(shared.batch, launch, create, inputs, workers=workers, as_json=shared.json)

    inputs = launch.adapt(inputs)
    ticket = {
        "graph": command,
        "arguments": {name: without_password(value) for name, value in arguments.items() if not _is_file(value)},
        "model": model,
        "options": options,
        "folder": str(Path.cwd()),
        "export": shared.export and str(shared.export),
        "thread": shared.thread,
    }
    checkpoint = Checkpoint.create(ticket)
    try:
        return _run(ticket, launch, inputs, checkpoint, as_json=shared.json, html=shared.html)
    except InputError:
        checkpoint.discard()
        raise


def carry_on(run_id: str, *, as_json: bool, html: Path | None) -> int:
    checkpoint, ticket = Checkpoint.find(run_id)
    html = html and html.resolve()
    with suppress(OSError):  # Its options may hold relative paths.
        os.chdir(ticket["folder"])
    launch = command_named(ticket["graph"])(**ticket["arguments"])
    return _run(ticket, launch, None, checkpoint, as_json=as_json, html=html)


def _is_file(value: Any) -> bool:
    return isinstance(value, Path) or (isinstance(value, list) and any(map(_is_file, value)))


def _run(
    ticket: Row, launch: Launch, inputs: Row | None, checkpoint: Checkpoint, *, as_json: bool, html: Path | None
) -> int:
    """With no `inputs`, it carries on from the checkpoint."""
    producer, options = with_defaults(launch, ticket["model"], ticket["options"])
    graph = cast(Graph, launch.create(producer, checkpointer=checkpoint.saver, **cli_options() | options))
    conversation = None if ticket.get("thread") is None else Conversation(ticket["graph"], ticket["thread"])
    if conversation and inputs is not None:
        inputs = conversation.continued(checkpoint.saver, inputs)

    report, finished = _follow(graph, inputs, checkpoint)
    if report:
        show_result(report, launch, as_json=as_json)
    if not report or not finished:
        if report:
            _save_page(html, report)
            say(f"To carry on: redraft resume {report['run_id']}")
        return INTERRUPTED

    code = exit_code(report)
    if conversation and code != PROVIDER_FAILED:
        conversation.keep(checkpoint.saver)
    checkpoint.discard()
    _save_page(html, report)
    if ticket.get("export"):
        export(launch, graph, report, Path(ticket["export"]))
    changed = launch.after(report) if launch.after else None
    return code if changed is None else changed


def _save_page(path: Path | None, report: Report) -> None:
    if path:
        from redraft.pages import run_page

        save(path, run_page(report))


def _follow(graph: Graph, inputs: Row | None, checkpoint: Checkpoint) -> tuple[Report | None, bool]:
    """The report, and whether the run finished. After Ctrl-C, it is the report so far, if the run had begun."""
    progress, interrupted = Progress(), threading.Event()

    def stream() -> None:
        for event in graph.stream(inputs, THREAD, stream_mode="custom", durability="sync"):
            if event.get("event") == "prepare":
                checkpoint.name(event["run_id"])
            if not interrupted.is_set():
                progress.show(event)

    try:
        # In a thread, because on Ctrl-C LangGraph would wait for the call in flight.
        with console().status("working"):
            in_thread(stream).result()
    except KeyboardInterrupt:
        interrupted.set()
        return _so_far(graph, progress), False
    return cast(Report, graph.get_state(THREAD).values["reflection"]), True


def _so_far(graph: Graph, progress: Progress) -> Report | None:
    state = graph.get_state(THREAD).values
    if "run" not in state or state["run"]["id"] == state.get("reflection", {}).get("run_id"):
        return None
    report = report_so_far(graph, state)
    if not report["output"] and (parts := progress.parts_so_far()):
        notes = ["These are the parts drafted so far, unchecked."]
        return {**report, "output": parts, "warnings": notes, "caveats": notes}
    return report
