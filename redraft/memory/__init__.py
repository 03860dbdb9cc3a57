"""What earlier runs taught."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Memory:
    pass
