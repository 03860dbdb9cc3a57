"""Runs a graph's command: from the start, or from where it was killed."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from langchain_core.runnables import RunnableConfig

from redraft.cli.batch import run_batch
from redraft.cli.checkpoints import Checkpoint, without_password
from redraft.cli.launch import Launch, Row, Shared, shallow
from redraft.cli.pages import save
from redraft.cli.progress import Laps, exit_code, show_result
from redraft.cli.terminal import INTERRUPTED, console, say
from redraft.errors import InputError
from redraft.graphs.frame import Graph, report_so_far
from redraft.memory.local import cli_options
from redraft.models.providers import default_spec
from redraft.runtime.waiting import in_thread
from redraft.state.report import Report
from redraft.state.settings import Settings

THREAD: RunnableConfig = {"configurable": {"thread_id": "cli"}}


def start(command: str, arguments: dict[str, Any], launch: Launch, shared: Shared) -> int:
    inputs = shallow({name: value for name, value in launch.inputs.items() if value is not None})
    model, options = shared.model or default_spec(), graph_options(shared)
    if shared.batch:
        workers = shared.concurrency or (1 if model.startswith("local") else 4)
        create = partial(launch.create, model, **options, **cli_options())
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
    command = getattr(import_module(f"redraft.cli.commands.{ticket['graph']}"), ticket["graph"])
    launch = command(**ticket["arguments"])
    graph = _resumable(launch, ticket["model"], ticket["options"], checkpoint)
    return _follow(graph, None, checkpoint, partial(_show, launch, as_json, html))


def graph_options(shared: Shared) -> dict[str, Any]:
    given = asdict(shared) | {"critic": shared.critic or os.environ.get("REDRAFT_CRITIC") or None}
    names = {"critic", "criteria", *Settings.__annotations__}
    return {name: value for name, value in given.items() if name in names and value is not None}


def _resumable(launch: Launch, model: str, options: dict[str, Any], checkpoint: Checkpoint) -> Graph:
    producer, options = checkpoint.replies.serving(model, options) if launch.composed else (model, options)
    return cast(Graph, launch.create(producer, checkpointer=checkpoint.saver, **options, **cli_options()))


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
