"""Past calibrations, a line each. They hold figures, and no text of the user's or a model's.

The format is released: within a version a key may be added, but never changed or removed.
"""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from redraft.errors import InputError
from redraft.evaluation.intervals import Rate
from redraft.home import private_folder
from redraft.state.validation import validated

SHOWN = 12


class Entry(TypedDict):
    version: Literal[1]
    at: Annotated[float, Field(ge=0, lt=1e11)]
    graph: str
    models: dict[str, str]
    fingerprint: str
    """Of the drafts. Only calibrations that share it can be compared."""
    verdict: str | None
    catch_rate: Rate | None
    false_alarm_rate: Rate | None


def record(calibration: Mapping[str, Any]) -> list[Entry]:
    """Add one, and return the graph's latest, oldest first."""
    path = private_folder("calibration") / "history.jsonl"
    entry = validated(Entry, {**calibration, "version": 1, "at": time.time()})
    # One short append needs no lock. It starts a line itself, in case the last was cut off.
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n{json.dumps(entry)}")
    return [past for past in _read(path) if past["graph"] == entry["graph"]][-SHOWN:]


def _read(path: Path) -> Iterator[Entry]:
    """A line that is damaged, or of a later version, is passed over and kept."""
    for line in path.read_bytes().splitlines():
        with suppress(InputError, ValueError):
            yield validated(Entry, json.loads(line))
