"""A reply that is reviewed against the conversation before it is sent."""

from collections.abc import Sequence
from typing import Any, Unpack

from redraft.checks.base import Check
from redraft.graphs.chat import prompts
from redraft.graphs.chat.checks import asked_length, word_limit
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.loop import create_graph
from redraft.models.role import ModelLike, Role
from redraft.prompts import transcript
from redraft.runtime.options import Options
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import Criterion
from redraft.state.inputs import Input
from redraft.state.run import Turn

RECENT_TURNS = 10


class ChatNotes(Input):
    max_words: int | None
    has_history: bool


class Chat(Recipe[Input, ChatNotes]):
    name = "chat"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def prepare(self, request: RunRequest[Input]) -> PreparedTask[ChatNotes]:
        rules, turns = transcript.rules(request.messages), _before_the_task(request)
        shown, warnings = transcript.fitted_turns(turns, embedded=request.embedded)
        # An old answer can go. What the user said may still bind.
        older = [turn for turn in shown[:-RECENT_TURNS] if turn["role"] == "user"]
        if older != shown[:-RECENT_TURNS]:
            warnings.append(transcript.OLD_ANSWERS)
        if not request.has_critic:
            warnings.append("With no critic, the reply was not judged against the conversation.")
        requests = [*rules, *(turn["content"] for turn in turns if turn["role"] == "user"), request.inputs["task"]]
        return PreparedTask(
            prompts.context(older, shown[-RECENT_TURNS:]),
            warnings=warnings,
            notes={**request.inputs, "max_words": word_limit(requests), "has_history": bool(rules or turns)},
        )

    def checks(self, inputs: ChatNotes) -> Sequence[Check]:
        return [asked_length(inputs["max_words"])] if inputs["max_words"] else []

    def criteria(self, inputs: ChatNotes, draft: str) -> Sequence[Criterion]:
        rubric = {"question": prompts.QUESTION, "constraints": prompts.CONSTRAINTS}
        if inputs["has_history"]:
            rubric["consistency"] = prompts.CONSISTENCY
        return [Criterion(text, id=name) for name, text in rubric.items()]


def _before_the_task(request: RunRequest) -> list[Turn]:
    turns = transcript.turns(request.messages)
    last = max((index for index, turn in enumerate(turns) if turn["role"] == "user"), default=None)
    return turns[:last] if last is not None and turns[last]["content"] == request.inputs["task"] else turns


def create_chat_graph(
    producer: Role | ModelLike | None = None, **options: Unpack[Options]
) -> ReflectionGraph[Input, dict[str, Any]]:
    """A graph that answers the last user turn of `messages`. With a checkpointer, a thread is the conversation.

    Args:
        producer: What writes the drafts. See `create_graph`.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    return create_graph(Chat(), producer, **options)
