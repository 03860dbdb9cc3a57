"""The nodes of a long summary: `split` it, run the loop on each `part`, and `join` the results."""

import sys
from dataclasses import asdict

from langgraph.config import get_config
from langgraph.types import Overwrite, Send

from redraft.graphs.compiled import Graph
from redraft.graphs.summary.merge import as_whole, merged_iterations, worst_halt
from redraft.graphs.summary.prompts import about_the_whole, share_of_the_whole
from redraft.graphs.summary.recipe import document_of, style_of
from redraft.graphs.summary.starts import starts, whole_faults
from redraft.graphs.summary.state import PartRequest, PartResult, SummaryState
from redraft.graphs.summary.topics import by_topic
from redraft.prompts import transcript
from redraft.prompts.fence import paragraphs
from redraft.runtime.checking import run_checks
from redraft.runtime.node import NodeContext
from redraft.state.run import Update

PARALLEL_PARTS = 8
BACKGROUND_SHARE = 2 / 3
"""How much text from other parts a part may be shown, as a share of `part_chars`."""
STEPS_TO_FINISH = 12
"""Enough of LangGraph's recursion limit to run the parts that are left, judge the whole and report."""


async def split(state: SummaryState, node: NodeContext) -> Update:
    begun = starts(state)
    # The embedded engine answers one call at a time, and a call's timeout runs while it queues.
    embedded = node.loop.producer(state["run"]).model.embedded
    return {
        "waiting": [(index, start) for index, start in enumerate(begun) if isinstance(start, str)],
        "at_once": 1 if embedded else min(PARALLEL_PARTS, get_config().get("max_concurrency") or PARALLEL_PARTS),
        "parts": Overwrite([start for start in begun if not isinstance(start, str)]),
    }


def next_parts(state: SummaryState) -> list[Send]:
    run, waiting = state["run"], state["waiting"]
    document = document_of(run["inputs"])
    whole = about_the_whole(run["inputs"]["criteria"], state["guidance"], whole_faults(state))

    def request(index: int, start: str) -> PartRequest:
        # A share of the last draft is judged again for free, so that its revision has findings to go by.
        old = int(bool(start) and not state["pending"])
        clauses, cited = document.parts[index], document.cited_in(start)
        background = document.background.of(clauses, cited, int(run["inputs"]["part_chars"] * BACKGROUND_SHARE))
        percent = -(-100 * sum(len(clause.text) for clause in clauses) // len(run["inputs"]["source"]))
        return {
            "index": index,
            "count": len(document.parts),
            "inputs": {
                "task": run["inputs"]["task"],
                "draft": start,
                "style": style_of(run["inputs"]),
                "clauses": [asdict(clause) for clause in clauses],
                "document": {c.id: c.text if c.id in background or c.id in cited else "" for c in document.clauses},
                "background": background,
                "about_the_whole": paragraphs(share_of_the_whole(index + 1, len(document.parts), percent), whole),
            },
            "first": old,
            "max_iterations": state["last_iteration"] - state["iteration"] + 1 + old,
            "run": {**run, "inputs": {}, "context": "", "instructions": ""},
            "iteration": state["iteration"],
            "usage": state["usage"],
            "messages": [message for message in state["messages"] if transcript.attachments([message])],
        }

    count = state["at_once"] if state["steps_left"] > STEPS_TO_FINISH else len(waiting)
    return [Send("part", request(*each)) for each in waiting[:count]]


async def part(request: PartRequest, node: NodeContext, graph: Graph) -> Update:
    index = request["index"]
    # The caller's input has been measured as a whole.
    limits = {"max_iterations": request["max_iterations"], "max_input_chars": sys.maxsize}
    report = await node.run_inner(graph, request["inputs"], index, **limits)
    node.emit("note", text=f"part {index + 1} of {request['count']}: {report['stop_reason']}")
    result: PartResult = {
        "index": index,
        "iterations": report["iterations"],
        "returned": (report["best_iteration"] or 1) - 1,
        "first": request["first"],
        "halt": None if report["status"] == "verified" else {"reason": report["stop_reason"], "error": report["error"]},
    }
    return {"parts": [result]}


async def join(state: SummaryState, node: NodeContext) -> Update:
    """Once every part has a result, hands the joined text to the checks. Its earlier versions go on the record."""
    done = {result["index"] for result in state["parts"]}
    if waiting := [each for each in state["waiting"] if each[0] not in done]:
        return {"waiting": waiting}
    parts, given = sorted(state["parts"], key=lambda result: result["index"]), state["pending"]
    joined = by_topic if style_of(state["run"]["inputs"]) == "topics" else "\n\n".join
    merged = merged_iterations(parts, given[0]["origin"] if given else state["move"]["origin"], joined)
    update = {"waiting": [], "parts": Overwrite([]), "halt": worst_halt(parts)}
    if not merged:
        return update
    if given:  # What was handed in comes back word for word, not as its parts rejoined.
        merged[0]["draft"] = given[0]["draft"]
    *earlier, last = [as_whole(draft, node.loop.check_names(state["run"])) for draft in merged]
    number = state["iteration"] + len(earlier)
    if earlier or not given:
        node.emit("producer", iteration=number, draft=last["draft"], origin=last["origin"], provisional=False)
    iterations = [*state["iterations"], *[await run_checks(draft, state, node) for draft in earlier]]
    return {**update, "iterations": iterations, "iteration": number, "pending": Overwrite([last])}
