"""A reply that is reviewed against the conversation before it is sent."""

from collections.abc import Sequence
from typing import Unpack

from redraft.checks.base import Check
from redraft.checks.brevity import asked_length, word_limit
from redraft.decisions.histories import assistant, user
from redraft.graphs.frame import Graph
from redraft.graphs.loop import build
from redraft.models.role import ModelLike, Role
from redraft.prompts import chat as prompts
from redraft.runtime.options import Options
from redraft.runtime.recipe import Assignment, Inputs, Job, Recipe
from redraft.state.findings import Criterion
from redraft.state.loop import Turn

RECENT_TURNS = 10
CHARS = 32_000
EMBEDDED_CHARS = 8_000


class Chat(Recipe):
    name = "chat"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def assign(self, job: Job) -> Assignment:
        rules = [str(message.text) for message in job.messages if message.type == "system"]
        turns = _before_the_task(job)
        # An old answer can go. What the user said may still bind.
        older = [turn for turn in turns[:-RECENT_TURNS] if turn["role"] == "user"]
        wanted = [*older, *turns[-RECENT_TURNS:]]
        shown = _fitting(wanted, EMBEDDED_CHARS if job.embedded else CHARS)

        warnings = [] if job.has_critic else ["With no critic, the reply was not judged against the conversation."]
        if unseen := len(wanted) - len(shown):
            warnings.append(f"The reply was not reviewed against {unseen} of the earlier turns, for lack of room.")
        requests = [*rules, *(turn["content"] for turn in turns if turn["role"] == "user"), job.inputs["task"]]
        return Assignment(
            prompts.context(
                rules, [wanted[i] for i in shown if i < len(older)], [wanted[i] for i in shown if i >= len(older)]
            ),
            warnings=warnings,
            notes={"max_words": word_limit(requests), "has_history": bool(rules or turns)},
        )

    def checks(self, inputs: Inputs) -> Sequence[Check]:
        return [asked_length(inputs["max_words"])] if inputs["max_words"] else []

    def criteria(self, inputs: Inputs, draft: str) -> Sequence[Criterion]:
        rubric = {"question": prompts.QUESTION, "constraints": prompts.CONSTRAINTS}
        if inputs["has_history"]:
            rubric["consistency"] = prompts.CONSISTENCY
        return [Criterion(text, name, strict=True) for name, text in rubric.items()]


def _before_the_task(job: Job) -> list[Turn]:
    speakers = {"human": user, "ai": assistant}
    turns = [speakers[m.type](str(m.text)) for m in job.messages if m.type in speakers and m.text]
    last = max((index for index, turn in enumerate(turns) if turn["role"] == "user"), default=None)
    return turns[:last] if last is not None and turns[last]["content"] == job.inputs["task"] else turns


def _fitting(turns: list[Turn], room: int) -> list[int]:
    """The indexes of the turns that fit: the last exchange, then the user's turns, then the rest; the latest first."""
    kept = []
    for index in sorted(range(len(turns)), key=lambda i: (i < len(turns) - 2 and turns[i]["role"] != "user", -i)):
        if len(turns[index]["content"]) <= room:
            room -= len(turns[index]["content"])
            kept.append(index)
    return sorted(kept)


def create_chat_graph(producer: Role | ModelLike | None = None, **options: Unpack[Options]) -> Graph:
    """A graph that answers the last user turn of `messages`. With a checkpointer, a thread is the conversation."""
    return build(Chat(), producer, options)
