"""What goes into a graph and what comes out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Generic, NotRequired

from langchain_core.messages import AnyMessage, MessageLikeRepresentation
from langgraph.graph.message import add_messages
from langgraph.types import Interrupt
from pydantic import Field
from typing_extensions import TypedDict

from redraft.state.report import DetailsT, Report

Messages = Annotated[list[AnyMessage], add_messages]
if TYPE_CHECKING:
    GivenMessages = Sequence[MessageLikeRepresentation]  # The reducer converts dicts and tuples.
else:
    GivenMessages = Messages


class Input(TypedDict, total=False):
    """The inputs that every graph takes. Subclass it to add your own. Each but `messages` serves one run only."""

    task: Annotated[str, Field(description="What to produce. If left out, the last user turn of the messages.")]
    messages: GivenMessages
    criteria: Annotated[list[str], Field(description="Further criteria that the critic must rule on.")]
    draft: Annotated[str, Field(description="Judge this as the first iteration instead of producing one.")]


class SourceInput(Input, total=False):
    source: Annotated[str, Field(description="The text that the work must be faithful to.")]


class Output(TypedDict):
    messages: Messages
    reflection: Report


class Result(TypedDict, Generic[DetailsT]):
    """What `invoke` returns: the `Output`, or the question of a run that waits for a person."""

    messages: list[AnyMessage]
    reflection: Report[DetailsT]
    __interrupt__: NotRequired[list[Interrupt]]
