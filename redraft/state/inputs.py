"""What goes into a graph and what comes out."""

from typing import Annotated

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from pydantic import Field
from typing_extensions import TypedDict

from redraft.state.report import Report

Messages = Annotated[list[AnyMessage], add_messages]


class Input(TypedDict, total=False):
    """The inputs that every graph takes. Each but `messages` serves one run only."""

    task: Annotated[str, Field(description="What to produce. If left out, the last user turn of the messages.")]
    messages: Messages
    criteria: Annotated[list[str], Field(description="Further criteria that the critic must rule on.")]
    draft: Annotated[str, Field(description="Judge this as the first iteration instead of producing one.")]


class SourceInput(Input, total=False):
    source: Annotated[str, Field(description="The text that the work must be faithful to.")]


class Output(TypedDict):
    messages: Messages
    reflection: Report
