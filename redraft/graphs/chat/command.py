"""The chat graph on the command line and on a server."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.errors import InputError
from redraft.graphs.launch import Launch

ROLES = ("system", "user", "assistant", "human", "ai")


def chat(
    history: Annotated[
        Path | None, Option(metavar="FILE", help="Earlier turns, as rows of role and content: JSON, JSON Lines or CSV.")
    ] = None,
) -> Launch:
    """Reply to a message, and review the reply against the conversation."""
    inputs = {"messages": _turns_in(history) if history else None}
    from redraft.graphs.chat.recipe import create_chat_graph

    return Launch(create_chat_graph, inputs, threaded=True)


def _turns_in(path: Path) -> list[dict[str, Any]]:
    from redraft.files import read_rows

    turns = []
    for number, row in enumerate(read_rows(path, ("role", "content", "messages")), 1):
        if isinstance(row, InputError):
            raise row
        for turn in row["messages"] if isinstance(row.get("messages"), list) else [row]:
            role = str(turn.get("role")).strip().lower() if isinstance(turn, dict) else None
            if role not in ROLES or not isinstance(turn.get("content"), str | list):
                raise InputError(f"{path} row {number} is not a turn. Give it content, and the role user or assistant.")
            turns.append({"role": role, "content": turn["content"]})
    if not turns:
        raise InputError(f"{path} has no turns. Give some, or leave the option out.")
    return turns


def served(**options: Any) -> Any:
    from redraft.graphs.chat.recipe import create_chat_graph

    return create_chat_graph(**options)
