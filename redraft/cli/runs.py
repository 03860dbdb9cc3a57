"""Runs a graph's command: from the start, or from where it was killed."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from langchain_core.runnables import RunnableConfig

from redraft.cli.batch import run_batch
from redraft.cli.checkpoints import Checkpoint
from redraft.cli.options import Shared, chosen_options, with_defaults
from redraft.cli.own_graph import command_named
from redraft.cli.pages import save
from redraft.cli.progress import Laps, exit_code, show_result
from redraft.cli.terminal import INTERRUPTED, console, say
from redraft.errors import InputError
from redraft.graphs.compiled import Graph, report_so_far
from redraft.graphs.launch import Launch, Row, shallow, without_password
from redraft.memory.local import cli_options
from redraft.runtime.waiting import in_thread
from redraft.state.report import Report

THREAD: RunnableConfig = {"configurable": {"thread_id": "cli"}}


def start(command: str, arguments: dict[str, Any], launch: Launch, shared: Shared) -> int:
    inputs = shallow({name: value for name, value in launch.inputs.items() if value is not None})
    model, options = chosen_options(shared, launch)
    if shared.batch:
        producer, merged = with_defaults(launch, model, options)
        workers = shared.concurrency or (1 if str(producer).startswith("local") else 4)
        create = partial(launch.create, producer, **cli_options() | merged)
        return run_batch(shared.batch, launch, create, inputs, workers=workers, as_json=shared.json)

    inputs = launch.adapt(inputs)
    kept = {name: without_password(value) for name, value in arguments.items() if not isinstance(value, Path)}
    checkpoint = Checkpoint.create(
        {"graph": command, "arguments": kept, "model": model, "options": options, "folder": str(Path.cwd())}
    )
    try:
        graph = _resumable(launch, model, options, checkpoint)
        return _follow(graph, inputs, checkpoint, partial(_show, launch, shared.json, shared.html))
    except InputError:
        checkpoint.discard()
        raise


def carry_on(run_id: str, *, as_json: bool, html: Path | None) -> int:
    checkpoint, ticket = Checkpoint.find(run_id)
    html = html and html.resolve()
    with suppress(OSError):  # Its options may hold relative paths.
        os.chdir(ticket["folder"])
    launch = command_named(ticket["graph"])(**ticket["arguments"])
    graph = _resumable(launch, ticket["model"], ticket["options"], checkpoint)
    return _follow(graph, None, checkpoint, partial(_show, launch, as_json, html))


def _resumable(launch: Launch, model: str | None, options: dict[str, Any], checkpoint: Checkpoint) -> Graph:
    producer, options = with_defaults(launch, model, options)
    return cast(Graph, launch.create(producer, checkpointer=checkpoint.saver, **cli_options() | options))


def _show(launch: Launch, as_json: bool, html: Path | None, report: Report) -> None:
    show_result(report, launch, as_json=as_json)
    if html:
        from redraft.pages import run_page

        save(html, run_page(report))


def _follow(graph: Graph, inputs: Row | None, checkpoint: Checkpoint, show: Callable[[Report], None]) -> int:
    laps, interrupted = Laps(), threading.Event()

    def stream() -> None:
        for event in graph.stream(inputs, THREAD, stream_mode="custom", durability="sync"):
            if event.get("event") == "prepare":
                checkpoint.name(event["run_id"])
            if not interrupted.is_set():
                laps.show(event)

    try:
        # In a thread, because on Ctrl-C LangGraph would wait for the call in flight.
        with console().status("working"):
            in_thread(stream).result()
    except KeyboardInterrupt:
        interrupted.set()
        return _interrupted(graph, laps, show)
    report = cast(Report, graph.get_state(THREAD).values["reflection"])
    show(report)
    checkpoint.discard()
    return exit_code(report)


def _interrupted(graph: Graph, laps: Laps, show: Callable[[Report], None]) -> int:
    state = graph.get_state(THREAD).values
    if "run" in state:
        report = report_so_far(graph, state)
        if not report["output"] and (parts := laps.parts_so_far()):
            report = {**report, "output": parts, "warnings": ["These are the parts drafted so far, unchecked."]}
        show(report)
        say(f"To carry on: redraft resume {state['run']['id']}")
    return INTERRUPTED
