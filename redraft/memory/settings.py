"""What is kept, for how long, and how much of it a prompt may hold."""

import os
from dataclasses import dataclass, fields
from typing import Annotated, Any, cast

from pydantic import Field

from redraft.state.validation import validated

DAY = 86_400
Days = Annotated[float, Field(gt=0)]


@dataclass(frozen=True, kw_only=True)
class Memory:
    """What the store keeps, and for how long. Give it to a graph as `remember=`.

    Args:
        max_tokens: The most that lessons may add to a prompt.
        half_life_days: The time in which a lesson's weight halves.
        max_age_days: Lessons that are older than this are pruned. Runs stay until they are forgotten.
        min_quality: Lessons of a lower quality are not kept.
        max_lessons: The most lessons for each user and graph. The weakest and oldest go first.
        keep_data: Whether source documents, result rows and tool results are stored too.
        user: Whose records these are. A server's authenticated identity takes its place.
    """

    max_tokens: Annotated[int, Field(ge=0)] = 300
    half_life_days: Days = 7
    max_age_days: Days = 30
    min_quality: Annotated[float, Field(ge=0, le=1)] = 0.3
    max_lessons: Annotated[int, Field(ge=0)] = 200
    keep_data: bool = False
    user: Annotated[str, Field(min_length=1)] = "local"

    def __post_init__(self) -> None:
        for field in fields(self):
            value = validated(cast(Any, field.type), getattr(self, field.name), field.name)
            object.__setattr__(self, field.name, value)


def from_environment() -> Memory:
    """`REDRAFT_MEMORY_MAX_TOKENS` sets `max_tokens`, and so on."""
    variables = {field: f"REDRAFT_MEMORY_{field.name.upper()}" for field in fields(Memory)}
    return Memory(
        **{
            field.name: validated(cast(Any, field.type), os.environ[name], name)
            for field, name in variables.items()
            if os.environ.get(name)
        }
    )
