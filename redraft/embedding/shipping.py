"""Ship, then refine: hand over the first draft at once, and let the run go on in the background."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig

from redraft.graphs.compiled import Graph
from redraft.runtime.waiting import in_thread
from redraft.state.report import Report
from redraft.state.settings import Context
from redraft.state.validation import validated


@dataclass(frozen=True)
class Shipment:
    provisional: str
    """The first draft, which nothing has checked yet. Empty if the provider gave none."""
    final: Future[Report]
    """Its `output` is that same draft, unless another ranked materially higher."""


def ship_then_refine(
    graph: Graph,
    inputs: Mapping[str, Any],
    config: RunnableConfig | None = None,
    *,
    context: Mapping[str, Any] | None = None,
) -> Shipment:
    """Returns as soon as there is a draft. The run goes on in a thread, for as long as the process lives."""
    settings = validated(Context, {**(context or {}), "ship_first": True, "escalate": False})
    first: Future[str] = Future()

    def run() -> Report:
        last: Any = None
        for mode, chunk in graph.stream(inputs, config, context=settings, stream_mode=["custom", "values"]):
            last = chunk
            if mode == "custom" and last.get("provisional") and not first.done():
                first.set_result(last["draft"])
        report: Report = last["reflection"]
        return report

    def without_a_draft(done: Future[Report]) -> None:
        if not first.done():
            error = done.exception()
            first.set_exception(error) if error else first.set_result(done.result()["output"])

    final = in_thread(run)
    final.add_done_callback(without_a_draft)
    return Shipment(first.result(), final)
