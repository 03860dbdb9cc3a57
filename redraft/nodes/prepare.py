"""Opens a run: validates the request, fixes its settings, and clears what the last run left on the thread."""

import uuid
from functools import partial
from typing import Any

from langgraph.types import Overwrite

from redraft.errors import InputError
from redraft.nodes.recall import recalled
from redraft.prompts import transcript
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import NodeContext
from redraft.runtime.recipe import RunRequest
from redraft.state.run import Background, LoopState, Run, Update
from redraft.state.settings import Context, Settings
from redraft.state.validation import validated

CHECKS_ONLY = "This rests on the objective checks alone: the embedded model is too small to be a critic."


async def prepare(state: LoopState, node: NodeContext) -> Update:
    run = _new_run(state, node)
    node.open_budget(run, anew=True)
    run = await node.unmetered(partial(_prepared, run, state, node.loop))
    if not node.outer:
        run = await recalled(run, node)
    elif "background" in node.outer.run:
        run["background"] = node.outer.run["background"]
    node.emit("prepare", iteration=1, max_iterations=run["settings"]["max_iterations"])
    draft = run["inputs"].pop("draft", None)
    return {
        # If this run is cancelled, the last one's report must not pass for its result.
        **({"reflection": None} if state.get("reflection") else {}),
        "run": run,
        "move": {"origin": "first" if draft is None else "given", "draft": draft},
        "pending": Overwrite([]),
        "failures": Overwrite([]),
        "iterations": [],
        "iteration": 1,
        "last_iteration": run["settings"]["max_iterations"],
        "producer_history": [],
        "written": Overwrite({}),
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
        chosen = chosen_in(node.runtime.context)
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


def chosen_in(context: Any) -> dict[str, Any]:
    """A subgraph inherits its parent's context, whose names mean something else. Only `redraft` in it is ours."""
    if not isinstance(context, Context):  # LangGraph has made one of any dict that was given to this graph itself.
        context = context.get("redraft") if isinstance(context, dict) else getattr(context, "redraft", None)
    ours = isinstance(context, dict | Context)
    return validated(Context, context).model_dump(exclude_none=True) if ours else {}


def _inputs(state: LoopState, loop: LoopConfig, settings: Settings) -> dict[str, Any]:
    # A form sends its untouched fields as empty.
    names = loop.recipe.inputs.__annotations__.keys() - {"messages"}
    given = {name: value for name, value in state.items() if name in names and value not in (None, "", [])}
    if "task" not in given and (task := transcript.last_request(state["messages"])):
        given["task"] = task
    inputs: dict[str, Any] = validated(loop.recipe.inputs, {**loop.recipe.defaults, **given})
    inputs["criteria"] = [*loop.criteria, *inputs.get("criteria", [])]

    if not inputs.get("task", "").strip():
        raise InputError("The task is empty. Say what to produce, as the task or in a user's message.")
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
    previous, embedded = state.get("reflection"), loop.has_embedded_role(run)
    said = [] if dict(state).get("task") else transcript.before_last_request(transcript.turns(state["messages"]))
    conversation, unseen_turns = transcript.fitted_turns(said, embedded=embedded)
    background, unseen = _background(state, embedded=embedded)
    request = RunRequest[Any](
        inputs,
        run["settings"],
        has_critic=bool(critic),
        embedded=producer.model.embedded,
        conversation=conversation,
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
                raise InputError(
                    f"No price is known for {role.model.name}. Give the model a price, in redraft.toml or a ModelSpec, "
                    "or use a token budget, not a cost budget."
                )
    checks_only = prepared.checks_suffice and loop.critic_is_idle(run)
    return {
        **run,
        "checks_only": checks_only,
        "inputs": inputs,
        "context": prepared.context,
        "instructions": prepared.instructions,
        "warnings": list(dict.fromkeys([*prepared.warnings, *unseen_turns, *unseen, *[CHECKS_ONLY] * checks_only])),
        "background": background,
    }


def _background(state: LoopState, *, embedded: bool) -> tuple[Background, list[str]]:
    """With a warning for each thing that is left out of it."""
    messages = state["messages"]
    if embedded and transcript.attachments(messages):
        raise InputError("The embedded model cannot read images or files. Choose another model, or send the text.")
    since = transcript.open_turn(messages)
    earlier, current = (
        transcript.fitted_calls(list(transcript.tool_calls(part).values()), embedded=embedded)
        for part in (messages[: len(messages) - len(since)], since)
    )
    # With a task of its own, the run does not answer that message.
    said = [] if dict(state).get("task") else [t for t in transcript.turns(since) if t["content"] != state.get("draft")]
    said, unseen = transcript.fitted_turns(said, embedded=embedded)
    return (
        {"rules": transcript.rules(messages), "earlier_calls": earlier, "tool_calls": current, "said_since": said},
        [*unseen, *transcript.unseen_results(earlier), *transcript.unseen_attachments(messages)],
    )
