"""The briefs and the rubric of the chat graph."""

from collections.abc import Sequence

from redraft.prompts import producer
from redraft.prompts.fence import fenced, paragraphs
from redraft.state.run import Turn

BRIEF = "You are the assistant in a conversation. Reply to the user's last message, with the reply alone."
CRITIC_BRIEF = "The task is the user's last message, and the draft is the assistant's reply, not yet sent."
QUESTION = "It answers what the user actually asked, correctly."
CONSISTENCY = "It contradicts nothing said earlier, unless it says that it is correcting it."
CONSTRAINTS = "It keeps every rule, constraint and preference given so far that has not been withdrawn."


def context(older: Sequence[Turn], recent: list[Turn]) -> str:
    said = "\n\n".join(turn["content"] for turn in older)
    return paragraphs(
        said and f"The user said earlier:\n{fenced('earlier', said)}",
        producer.conversation(recent),
    )
