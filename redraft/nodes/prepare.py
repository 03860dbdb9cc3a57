"""Opens a run: validates the request, fixes its settings, and clears what the last run left on the thread."""

import uuid
from functools import partial
from typing import Any

from langchain_core.messages import AnyMessage
from langgraph.types import Overwrite

from redraft.errors import InputError
from redraft.nodes.recall import recalled
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import NodeContext
from redraft.runtime.recipe import RunRequest
from redraft.state.run import LoopState, Run, Turn, Update
from redraft.state.settings import Context, Settings
from redraft.state.validation import validated

EXCHANGES_KEPT = 5
CONVERSATION_CHARS = 24_000
CHECKS_ONLY = "This rests on the objective checks alone: the embedded model is too small to be a critic."


async def prepare(state: LoopState, node: NodeContext) -> Update:
    run = _new_run(state, node)
    node.open_budget(run, anew=True)
    run = await node.unmetered(partial(_prepared, run, state, node.loop))
    if not node.outer:
        run = await recalled(run, node)
    node.emit("prepare", iteration=1, max_iterations=run["settings"]["max_iterations"])
    draft = run["inputs"].pop("draft", None)
    return {
        "run": run,
        "move": {"origin": "first" if draft is None else "given", "draft": draft},
        "pending": Overwrite([]),
        "failures": Overwrite([]),
        "iterations": [],
        "iteration": 1,
        "last_iteration": run["settings"]["max_iterations"],
        "producer_history": [],
        "opinions": [],
        "stall": None,
        "guidance": [],
        "skip": False,
        "halt": None,
        "usage": Overwrite(node.budget.update()),
    }


def _new_run(state: LoopState, node: NodeContext) -> Run:
    outer = node.outer.run if node.outer else None
    if outer:
        settings, model, critic = outer["settings"], outer["model"], outer["critic"]
    else:
        chosen = _chosen(node.runtime.context)
        model, critic = chosen.pop("model", None), chosen.pop("critic", None)
        settings = node.loop.settings(chosen, model)
    return {
        "id": str(uuid.uuid4()),
        "inputs": _inputs(state, node.loop, settings),
        "settings": settings,
        "model": model,
        "critic": critic,
        "checks_only": False,
        "context": "",
        "instructions": "",
        "warnings": [],
        "lessons": outer["lessons"] if outer else "",
        "standing_brief": outer["standing_brief"] if outer else "",
        "standing_rubric": outer["standing_rubric"] if outer else [],
    }


def _chosen(context: Any) -> dict[str, Any]:
    """A subgraph inherits its parent's context, whose names mean something else. Only `redraft` in it is ours."""
    if not isinstance(context, Context):  # LangGraph has made one of any dict that was given to this graph itself.
        context = context.get("redraft") if isinstance(context, dict) else getattr(context, "redraft", None)
    ours = isinstance(context, dict | Context)
    return validated(Context, context).model_dump(exclude_none=True) if ours else {}


def _inputs(state: LoopState, loop: LoopConfig, settings: Settings) -> dict[str, Any]:
    # A form sends its untouched fields as empty.
    names = loop.recipe.inputs.__annotations__.keys() - {"messages"}
    given = {name: value for name, value in state.items() if name in names and value not in (None, "", [])}
    if "task" not in given and (turns := _turns(state["messages"])):
        given |= [{"task": turn["content"]} for turn in turns if turn["role"] == "user"][-1]
    inputs: dict[str, Any] = validated(loop.recipe.inputs, {**loop.recipe.defaults, **given})
    inputs["criteria"] = [*loop.criteria, *inputs.get("criteria", [])]

    if not inputs.get("task", "").strip():
        raise InputError("The task is empty. Give a task, or messages with a user turn.")
    if not inputs.get("draft", "-").strip():
        raise InputError("The draft is blank. Give the text to judge, or leave it out.")
    if not all(text.strip() for text in inputs["criteria"]):
        raise InputError("One of the criteria is empty. Remove it, or say what must hold.")
    size = sum(len(value if isinstance(value, str) else str(value)) for value in inputs.values())
    if size > settings["max_input_chars"]:
        raise InputError(f"The input has {size:,} characters. Shorten it to {settings['max_input_chars']:,}.")
    return inputs


def _prepared(run: Run, state: LoopState, loop: LoopConfig) -> Run:
    producer, critic, inputs = loop.producer(run), loop.critics(run), run["inputs"]
    previous = state.get("reflection")
    request = RunRequest[Any](
        inputs,
        run["settings"],
        has_critic=bool(critic),
        embedded=producer.model.embedded,
        conversation=[] if dict(state).get("task") else _recent(_turns(state["messages"])),
        messages=state["messages"],
        previous=previous if previous and previous.get("graph") == loop.name else None,
    )
    prepared = loop.recipe.prepare(request)
    inputs = {**inputs, **(prepared.notes or {})}

    if not critic and inputs["criteria"]:
        raise InputError("Criteria need a critic to rule on them. Add one, or leave the criteria out.")
    if not loop.check_names({**run, "inputs": inputs}):
        raise InputError("There is nothing to check. Give a critic or at least one check.")
    if run["settings"]["cost_budget"] is not None:
        for role in loop.roles(run).values():
            if not role.model.has_price():
                raise InputError(f"No price is known for {role.model.name}. Use a token budget, not a cost budget.")
    checks_only = prepared.checks_suffice and loop.critic_is_idle(run)
    return {
        **run,
        "checks_only": checks_only,
        "inputs": inputs,
        "context": prepared.context,
        "instructions": prepared.instructions,
        "warnings": [*prepared.warnings, *[CHECKS_ONLY] * checks_only],
    }


def _turns(messages: list[AnyMessage]) -> list[Turn]:
    """The conversation from the first user turn on. An answer before it belongs to a task that is gone."""
    turns: list[Turn] = []
    for message in messages:
        if message.type == "human":
            turns.append({"role": "user", "content": str(message.text)})
        elif message.type == "ai" and message.text and turns:
            turns.append({"role": "assistant", "content": str(message.text)})
    return turns


def _recent(turns: list[Turn]) -> list[Turn]:
    last_request = max((index for index, turn in enumerate(turns) if turn["role"] == "user"), default=0)
    recent = turns[:last_request][-2 * EXCHANGES_KEPT :]
    while sum(len(turn["content"]) for turn in recent) > CONVERSATION_CHARS:
        recent.pop(0)
    return recent
