"""Follows a document's numbering, to tell a clause's number from a reference to it and to name the clause."""

from dataclasses import dataclass

from redraft.graphs.summary.markers import ATTACHMENTS, Marker
from redraft.text.numbers import read_number

_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_MAX_DEPTH = 8
_DIVISIONS = ("attachment", "part", "article")


@dataclass(frozen=True)
class _Level:
    style: str
    value: int
    id: str
    indent: int | None = None


class Outline:
    """The levels that are open at a point in the text, outermost first."""

    def __init__(self) -> None:
        self._levels: list[_Level] = []
        self._started = False

    @property
    def in_section(self) -> bool:
        """Whether a numbered section is open, whose paragraphs then belong together."""
        return any(level.style in ("number", "decimal") for level in self._levels)

    def close(self) -> None:
        self._levels = []

    def enter(self, marker: Marker, *, after_heading: bool, after_colon: bool) -> str | None:
        """The id of the clause that the marker opens, or `None` if it opens none."""
        if marker.word in (*ATTACHMENTS, "part", "article") and "." not in marker.label:
            levels = self._division(marker)
        elif marker.word in ATTACHMENTS:
            levels = None  # "Exhibit 10.1" is a filing's stamp.
        elif "." in marker.label:
            levels = self._decimal(marker)
        else:
            levels = self._item(marker, after_heading, after_colon)
        if not levels or len(levels) > _MAX_DEPTH:
            return None
        self._levels, self._started = levels, True
        return levels[-1].id

    def _division(self, marker: Marker) -> list[_Level] | None:
        style = "attachment" if marker.word in ATTACHMENTS else marker.word
        if not marker.capital or (style == "attachment" and not (self._started and marker.position == "line")):
            return None
        value = _readings(marker)[-1][1]
        current = next((level.value for level in self._levels if level.style == style), 0)
        if marker.position != "line" and value != current + 1:
            return None
        outer = [level for level in self._levels if level.style in _DIVISIONS[: _DIVISIONS.index(style)]]
        name = marker.label if style == "article" else f"{marker.word.title()}-{marker.label}"
        return [*outer, _Level(style, value, name)]

    def _decimal(self, marker: Marker) -> list[_Level] | None:
        path = [int(part) for part in marker.label.split(".")]
        expected = self._is_next(path)
        if marker.closer == ")" and marker.position != "line":
            return None
        if not (expected or marker.capital if marker.position == "line" else expected and marker.capital):
            return None
        outer = [level for level in self._levels if level.style in _DIVISIONS]
        prefix = f"{outer[0].id}." if outer and outer[0].style == "attachment" else ""
        parts = marker.label.removesuffix(".0").split(".")
        return outer + [
            _Level("decimal" if depth else "number", int(part), prefix + ".".join(parts[: depth + 1]))
            for depth, part in enumerate(parts)
        ]

    def _is_next(self, path: list[int]) -> bool:
        """Whether the path steps on from the open one, allowing for one number that was skipped."""
        current = [level.value for level in self._levels if level.style in ("number", "decimal")]
        current = current or [level.value for level in self._levels if level.style == "article"]
        for depth, value in enumerate(path):
            previous = current[depth] if depth < len(current) else 0
            if value != previous:
                return 0 < value - previous <= 2 and all(rest <= 1 for rest in path[depth + 1 :])
        return False

    def _item(self, marker: Marker, after_heading: bool, after_colon: bool) -> list[_Level] | None:
        readings = _readings(marker)
        bare = not marker.closer and not marker.word
        if (bare or marker.word) and not marker.capital:
            return None
        if bare and marker.position != "line":
            return None
        if (found := self._sibling(marker, readings)) is not None:
            depth, style, value = found
            stands_out = marker.capital and (style == "number" or marker.indent is not None)
            if marker.position == "inside" and not stands_out:
                return None
            if marker.position == "sentence" and not marker.capital and marker.closer != ")":
                return None
            return _with(self._levels[:depth], style, value, marker)
        style, value = min(readings, key=lambda reading: reading[1])
        if marker.position != "line":
            opens = marker.position == "sentence" or (after_heading and (style == "number" or marker.closer == ")"))
            if not (value == 1 and marker.capital and opens):
                return None
        elif value != 1 and (bare or not self._may_skip_to(marker, style, value)):
            return None
        return _with(self._parents(marker, style, value, after_heading, after_colon), style, value, marker)

    def _may_skip_to(self, marker: Marker, style: str, value: int) -> bool:
        """Lists have gaps, but a line may also begin with an initial, an area code or half a sentence."""
        if style == "number":
            return marker.capital
        return any(level.style == style for level in self._levels) or (marker.capital and value <= 4)

    def _sibling(self, marker: Marker, readings: list[tuple[str, int]]) -> tuple[int, str, int] | None:
        """The open level that the marker continues: the innermost, unless another has its indent."""
        matches = [
            (depth, level.style, level.value + 1)
            for depth, level in enumerate(self._levels)
            if (level.style, level.value + 1) in readings
        ]
        return max(
            matches,
            key=lambda match: (self._levels[match[0]].indent == marker.indent, match[0]),
            default=None,
        )

    def _parents(self, marker: Marker, style: str, value: int, after_heading: bool, after_colon: bool) -> list[_Level]:
        """The levels that stay open above a list that starts, starts again or skips."""
        levels = self._levels
        depths = [depth for depth, level in enumerate(levels) if level.style == style]
        if not depths:
            # Section 1 does not belong to the last lettered recital.
            recitals = style == "number" and not after_heading and not (levels and levels[0].style == "I.")
            return [level for level in levels if level.style in _DIVISIONS] if recitals else levels
        same = levels[depths[-1]]
        indented = marker.indent is not None and same.indent is not None and marker.indent > same.indent
        introduced = after_colon or (after_heading and levels[-1].style in ("number", "decimal"))
        if value == 1 and (indented or (style == "number" and introduced)):
            return levels
        return levels[: depths[-1]]


def _with(parents: list[_Level], style: str, value: int, marker: Marker) -> list[_Level]:
    if not parents:
        name = f"({marker.label})" if marker.closer == ")" else marker.label
    else:
        name = parents[-1].id + (f".{marker.label}" if style == "number" else f"({marker.label})")
    return [*parents, _Level(style, value, name, marker.indent)]


def _readings(marker: Marker) -> list[tuple[str, int]]:
    """Each style and value that the label may have: `(i)` is the ninth letter, or the first numeral."""
    label = marker.label
    if label.isdecimal():
        return [("1)" if marker.closer == ")" else "number", int(label))]
    if marker.word and (spelled := int(read_number(label))):
        return [("number", spelled)]
    lower, readings = label.lower(), []
    letter, numeral = ("a", "i") if label.islower() else ("A", "I")
    if len(set(lower)) == 1:
        readings.append((letter + marker.closer, ord(lower[0]) - ord("a") + 1 + 26 * (len(lower) - 1)))
    if set(lower) <= set(_ROMAN):
        values = [_ROMAN[character] for character in lower]
        total = sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
        readings.append((numeral + marker.closer, total))
    return readings or [(letter, 0)]
