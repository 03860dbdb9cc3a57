"""Runs a graph's command: from the start, or from where it was killed."""

import os
import threading
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, cast

from redraft.cli.checkpoints import THREAD, Checkpoint
from redraft.cli.conversations import Conversation
from redraft.cli.graph_command import Invocation
from redraft.cli.options import RunOptions, without_a_person
from redraft.cli.outputs import export, save
from redraft.cli.progress import Progress, exit_code, show_result
from redraft.cli.terminal import INTERRUPTED, PROVIDER_FAILED, console, say
from redraft.config.setup import Setup
from redraft.errors import InputError
from redraft.graphs.compiled import Graph, report_so_far
from redraft.graphs.launch import Row, shallow, without_password
from redraft.memory.local import cli_options
from redraft.runtime.waiting import in_thread
from redraft.state.report import Report


def start(invocation: Invocation, setup: Setup, inputs: Row, options: RunOptions) -> int:
    inputs = setup.launch.adapt(shallow(inputs))
    ticket = {
        "graph": invocation.name,
        "arguments": {name: _kept(value) for name, value in invocation.arguments.items()},
        "options": setup.environment() | invocation.choices,
        "folder": str(Path.cwd()),
        "export": options.export and str(options.export),
        "thread": options.thread,
    }
    checkpoint = Checkpoint.create(ticket)
    with checkpoint.held():
        try:
            return _run(ticket, setup, inputs, checkpoint, as_json=options.json, html=options.html)
        except InputError:
            checkpoint.discard()
            raise


def carry_on(run_id: str, *, as_json: bool, html: Path | None) -> int:
    checkpoint, ticket = Checkpoint.find(run_id)
    html = html and html.resolve()
    with checkpoint.held():
        with suppress(OSError):  # Its options may hold relative paths.
            os.chdir(ticket["folder"])
        if ticket.get("model"):  # The first format kept it apart.
            ticket["options"]["model"] = ticket["model"]
        arguments = {name: _restored(kept) for name, kept in ticket["arguments"].items()}
        setup = Invocation(ticket["graph"], arguments, ticket["options"]).setup()
        return _run(ticket, setup, None, checkpoint, as_json=as_json, html=html)


def _kept(argument: Any) -> Any:
    """A file is not read again, since its text is in the checkpoint. A folder is."""
    if isinstance(argument, Path) and argument.is_dir():
        return {"folder": str(argument)}
    items = argument if isinstance(argument, list) else [argument]
    return None if any(isinstance(item, Path) for item in items) else without_password(argument)


def _restored(kept: Any) -> Any:
    return Path(kept["folder"]) if isinstance(kept, dict) else kept


def _run(
    ticket: Row, setup: Setup, inputs: Row | None, checkpoint: Checkpoint, *, as_json: bool, html: Path | None
) -> int:
    """With no `inputs`, it carries on from the checkpoint."""
    launch = setup.launch
    producer, options = setup.resolved(without_a_person(setup.chosen(ticket["options"])))
    graph = cast(Graph, launch.create(producer, checkpointer=checkpoint.saver, **cli_options() | options))
    conversation = None if ticket.get("thread") is None else Conversation(setup.name, ticket["thread"])
    with conversation.held() if conversation else nullcontext():
        if conversation and inputs is not None:
            inputs = conversation.continued(checkpoint.saver, inputs)
        report, finished = _follow(graph, inputs, checkpoint)
        if report is None:
            return INTERRUPTED
        if conversation and finished and exit_code(report) != PROVIDER_FAILED:
            conversation.keep(checkpoint)

    show_result(report, launch, as_json=as_json)
    if not finished:
        say(f"To carry on: redraft resume {report['run_id']}")
    else:
        checkpoint.discard()
    if html:
        from redraft.pages import run_page

        save(html, run_page(report))
    if not finished:
        return INTERRUPTED
    if ticket.get("export"):
        export(launch, graph, report, Path(ticket["export"]))
    changed = launch.after(report) if launch.after else None
    return exit_code(report) if changed is None else changed


def _follow(graph: Graph, inputs: Row | None, checkpoint: Checkpoint) -> tuple[Report | None, bool]:
    """The report, and whether the run finished. After Ctrl-C, it is the report so far, if the run had begun."""
    progress, interrupted = Progress(), threading.Event()
    states = [graph.get_state(THREAD).values]  # The latest is kept here too, in case the disk fills.

    def stream() -> None:
        for mode, event in graph.stream(inputs, THREAD, stream_mode=["custom", "values"], durability="sync"):
            if mode == "values":
                states[0] = event
            elif not interrupted.is_set():
                if event.get("event") == "prepare":
                    checkpoint.name(event["run_id"])
                progress.show(event)

    try:
        # In a thread, because on Ctrl-C LangGraph would wait for the call in flight.
        with console().status("working"):
            in_thread(stream).result()
    except KeyboardInterrupt:
        interrupted.set()
        return _so_far(graph, states[0], progress), False
    return states[0]["reflection"], True


def _so_far(graph: Graph, state: Row, progress: Progress) -> Report | None:
    if "run" not in state or state["run"]["id"] == (state.get("reflection") or {}).get("run_id"):
        return None
    report = report_so_far(graph, state)
    if not report["output"] and (parts := progress.parts_so_far()):
        notes = ["These are the parts drafted so far, unchecked."]
        return {**report, "output": parts, "warnings": notes, "caveats": notes}
    return report
