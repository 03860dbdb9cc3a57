"""Word's automatic numbering. A DOCX stores the rule for "4.2(a)", never the label itself."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from docx.oxml.ns import qn

from redraft.files.styles import Styles, index, is_on, value

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


@dataclass(frozen=True)
class _Level:
    start: int = 1
    format: str = "decimal"
    pattern: str = ""
    style: str | None = None
    legal: bool = False
    restarts: bool = True


class Numbering:
    """Counts paragraphs in document order, as Word does when it lays out the page."""

    def __init__(self, styles: Styles, numbering: Any) -> None:
        self._styles = styles
        self._lists = index(numbering, "w:num", "w:numId")
        self._definitions = index(numbering, "w:abstractNum", "w:abstractNumId")
        self._levels: dict[str, dict[int, _Level]] = {}
        # Lists that share a definition share their counters.
        self._counters: defaultdict[str | None, dict[int, int]] = defaultdict(dict)

    def next_label(self, paragraph: Any) -> str:
        list_id = self._styles.of_paragraph(paragraph, "w:pPr/w:numPr/w:numId")
        if list_id is None or list_id not in self._lists:
            return ""
        if list_id not in self._levels:
            self._open_list(list_id)
        levels, counters = self._levels[list_id], self._counters[self._definition_id(list_id)]
        depth = self._depth(paragraph, levels)
        if (level := levels.get(depth)) is None:
            return ""
        for other, rule in levels.items():
            if other < depth:
                counters.setdefault(other, rule.start)
            elif other > depth and rule.restarts:
                counters.pop(other, None)
        counters[depth] = counters.get(depth, level.start - 1) + 1

        def fill(placeholder: re.Match[str]) -> str:
            above = int(placeholder[1]) - 1
            form = "decimal" if level.legal else levels.get(above, level).format
            return _spell(counters.get(above, 1), form)

        return "-" if level.format == "bullet" else re.sub(r"%(\d)", fill, level.pattern).strip()

    def _open_list(self, list_id: str) -> None:
        definition_id = self._definition_id(list_id)
        rules = index(self._definitions.get(definition_id or ""), "w:lvl", "w:ilvl")
        levels = {int(depth): _read_level(rule) for depth, rule in rules.items()}
        for key, override in index(self._lists[list_id], "w:lvlOverride", "w:ilvl").items():
            depth = int(key)
            if (rule := override.find(qn("w:lvl"))) is not None:
                levels[depth] = _read_level(rule)
            if (start := value(override, "w:startOverride")) and depth in levels:
                levels[depth] = replace(levels[depth], start=int(start))
                self._counters[definition_id].pop(depth, None)
        self._levels[list_id] = levels

    def _definition_id(self, list_id: str) -> str | None:
        own = value(self._lists[list_id], "w:abstractNumId")
        link = value(self._definitions.get(own or ""), "w:numStyleLink")
        linked_list = value(self._styles.by_id.get(link or ""), "w:pPr/w:numPr/w:numId")
        return value(self._lists.get(linked_list or ""), "w:abstractNumId") or own

    def _depth(self, paragraph: Any, levels: dict[int, _Level]) -> int:
        if stated := self._styles.of_paragraph(paragraph, "w:pPr/w:numPr/w:ilvl"):
            return int(stated)
        style = value(paragraph, "w:pPr/w:pStyle")
        return next((depth for depth, level in levels.items() if style and level.style == style), 0)


def _read_level(rule: Any) -> _Level:
    return _Level(
        start=int(value(rule, "w:start") or 0),
        format=value(rule, "w:numFmt") or "decimal",
        pattern=value(rule, "w:lvlText") or "",
        style=value(rule, "w:pStyle"),
        legal=is_on(value(rule, "w:isLgl")),
        restarts=value(rule, "w:lvlRestart") != "0",
    )


def _spell(number: int, form: str) -> str:
    if form == "none":
        return ""
    if not form.endswith(("Letter", "Roman")) or not 0 < number < 4000:
        return f"{number:02}" if form == "decimalZero" else str(number)
    if form.endswith("Letter"):
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (rounds + 1)
    else:
        text = ""
        for numeral, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            text += numeral * count
    return text.upper() if form.startswith("upper") else text
