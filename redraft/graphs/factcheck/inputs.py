"""What a fact check is given, and what it keeps for its checks."""

from typing import Annotated

from pydantic import Field

from redraft.graphs.factcheck.sources import UNNAMED
from redraft.state.inputs import SourceInput


class FactcheckInput(SourceInput, total=False):
    sources: Annotated[dict[str, str], Field(description="Several sources: the text of each, by its name.")]


class FactcheckNotes(FactcheckInput, total=False):
    quoted: bool
    """A claim passes only with a quote that code finds in a source."""
    passage_chars: int
    """Present when the sources are too long to show: how much of them the critic gets for a draft's claims."""


def sources_of(inputs: FactcheckInput) -> dict[str, str]:
    return ({UNNAMED: inputs["source"]} if "source" in inputs else {}) | inputs.get("sources", {})
