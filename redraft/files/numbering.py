"""Word's automatic numbering. A DOCX stores the rule for "4.2(a)", never the label itself."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from docx.oxml.ns import nsmap, qn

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

    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = _index(styles, "w:style", "w:styleId")
        self._lists = _index(numbering, "w:num", "w:numId")
        self._definitions = _index(numbering, "w:abstractNum", "w:abstractNumId")
        self._levels: dict[str, dict[int, _Level]] = {}
        # Lists that share a definition share their counters.
        self._counters: defaultdict[str | None, dict[int, int]] = defaultdict(dict)

    def next_label(self, paragraph: Any) -> str:
        list_id = self._inherited(paragraph, "w:pPr/w:numPr/w:numId")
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
            index = int(placeholder[1]) - 1
            form = "decimal" if level.legal else levels.get(index, level).format
            return _spell(counters.get(index, 1), form)

        return "-" if level.format == "bullet" else re.sub(r"%(\d)", fill, level.pattern).strip()

    def _open_list(self, list_id: str) -> None:
        definition_id = self._definition_id(list_id)
        rules = _index(self._definitions.get(definition_id or ""), "w:lvl", "w:ilvl")
        levels = {int(depth): _read_level(rule) for depth, rule in rules.items()}
        for key, override in _index(self._lists[list_id], "w:lvlOverride", "w:ilvl").items():
            depth = int(key)
            if (rule := override.find(qn("w:lvl"))) is not None:
                levels[depth] = _read_level(rule)
            if (start := _value(override, "w:startOverride")) and depth in levels:
                levels[depth] = replace(levels[depth], start=int(start))
                self._counters[definition_id].pop(depth, None)
        self._levels[list_id] = levels

    def _definition_id(self, list_id: str) -> str | None:
        own = _value(self._lists[list_id], "w:abstractNumId")
        link = _value(self._definitions.get(own or ""), "w:numStyleLink")
        linked_list = _value(self._styles.get(link or ""), "w:pPr/w:numPr/w:numId")
        return _value(self._lists.get(linked_list or ""), "w:abstractNumId") or own

    def _depth(self, paragraph: Any, levels: dict[int, _Level]) -> int:
        if stated := self._inherited(paragraph, "w:pPr/w:numPr/w:ilvl"):
            return int(stated)
        style = _value(paragraph, "w:pPr/w:pStyle")
        return next((depth for depth, level in levels.items() if style and level.style == style), 0)

    def _inherited(self, paragraph: Any, path: str) -> str | None:
        """A property of the paragraph, else of its style, else of the styles that one is based on."""
        value, style, seen = _value(paragraph, path), _value(paragraph, "w:pPr/w:pStyle"), set()
        while value is None and style in self._styles and style not in seen:
            seen.add(style)
            value, style = _value(self._styles[style], path), _value(self._styles[style], "w:basedOn")
        return value


def _index(parent: Any, tag: str, key: str) -> dict[str, Any]:
    return {} if parent is None else {child.get(qn(key)): child for child in parent.findall(qn(tag))}


def _value(parent: Any, path: str) -> str | None:
    child = None if parent is None else parent.find(path, nsmap)
    return None if child is None else str(child.get(qn("w:val"), "1"))


def _read_level(rule: Any) -> _Level:
    return _Level(
        start=int(_value(rule, "w:start") or 0),
        format=_value(rule, "w:numFmt") or "decimal",
        pattern=_value(rule, "w:lvlText") or "",
        style=_value(rule, "w:pStyle"),
        legal=_value(rule, "w:isLgl") in ("1", "true", "on"),
        restarts=_value(rule, "w:lvlRestart") != "0",
    )


def _spell(number: int, form: str) -> str:
    if form == "none":
        return ""
    if not form.endswith(("Letter", "Roman")) or not 0 < number < 4000:
        return f"{number:02}" if form == "decimalZero" else str(number)
    if form.endswith("Letter"):
        rounds, index = divmod(number - 1, 26)
        text = chr(ord("a") + index) * (rounds + 1)
    else:
        text = ""
        for numeral, value in _ROMAN.items():
            count, number = divmod(number, value)
            text += numeral * count
    return text.upper() if form.startswith("upper") else text
