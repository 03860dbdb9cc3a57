"""The stored format. It is released: within a version a key may be added, but never changed, removed or required.

The types stand apart from the live report's so that it can grow without orphaning what is on disk.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

INSTRUCTION_CHARS = 600

Time = Annotated[float, Field(ge=0, lt=1e11)]
"""Seconds since 1970."""
Amount = Annotated[float, Field(ge=0, lt=1e12)]
Count = Annotated[int, Field(ge=0, le=10_000)]
Change = Annotated[float, Field(ge=-1, le=1)]
Audience = Literal["producer", "critic"]

_open = with_config(ConfigDict(extra="allow"))


@_open
class StoredFinding(TypedDict):
    check: str
    severity: str
    kind: str
    issue: str


@_open
class StoredCheck(TypedDict):
    name: str
    kind: str
    outcome: Literal["passed", "failed", "error", "not_run"]


@_open
class StoredIteration(TypedDict):
    draft: str
    origin: str
    checks: list[StoredCheck]
    findings: list[StoredFinding]
    score: float | None


@_open
class StoredUsage(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float


@_open
class StoredReport(TypedDict):
    """The keys that are read back. The rest of the report is stored with them."""

    status: str
    stop_reason: str
    output: str
    checks: list[StoredCheck]
    iterations: list[StoredIteration]
    best_iteration: int | None
    usage: StoredUsage
    error: str | None


class Record(TypedDict):
    version: Literal[1]


class Episode(Record):
    run_id: str
    graph: str
    at: Time
    summary: str
    score: float | None
    strengths: str
    weaknesses: list[str]
    better_approach: str
    inputs: dict[str, Any]
    withheld: list[str]
    """The names of the inputs that were not kept."""
    report: StoredReport


class Tallies(Record):
    """Runs in numbers, with no text of the user's or a model's. In columns, which are far quicker to read."""

    run_id: list[str]
    at: list[Time]
    status: list[str]
    stop_reason: list[str]
    laps: list[Count]
    passed_at: list[Count | None]
    objections: list[Count]
    gain: list[Change | None]
    score_gain: list[Change | None]
    seconds: list[Amount]
    cost: list[Amount | None]


class Lesson(Record):
    """One finding of one run. Lessons about the same fault share a `group`."""

    run_id: str
    at: Time
    group: str
    check: str
    kind: str
    task: str
    issue: str
    fix: str
    quality: Annotated[float, Field(ge=0, le=1)]


class Instruction(Record):
    """A person's decision on a group of lessons."""

    at: Time
    status: Literal["promoted", "retired"]
    to: Audience | None
    text: Annotated[str, Field(max_length=INSTRUCTION_CHARS)]
    run_ids: list[str]
    """The runs whose words `text` repeats. It is forgotten with the last of them."""


class Correction(Record):
    at: Time
    reason: str
    gold: str | None


R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Kind(Generic[R]):
    """A namespace label, and the type of the records under it."""

    name: str
    schema: type[R]


EPISODES = Kind("episodes", Episode)
TALLIES = Kind("tallies", Tallies)
PAGES = Kind("pages", Tallies)
LESSONS = Kind("lessons", Lesson)
INSTRUCTIONS = Kind("instructions", Instruction)
CORRECTIONS = Kind("corrections", Correction)
KINDS: tuple[Kind[Any], ...] = (EPISODES, LESSONS, CORRECTIONS, INSTRUCTIONS, TALLIES, PAGES)
