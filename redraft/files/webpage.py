"""The text that a browser shows for an HTML page. No script runs, and nothing is fetched."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from redraft.files.limits import UnreadableError
from redraft.files.visible import raised, table_lines

SUFFIXES = (".html", ".htm", ".xhtml")

_PAGE = re.compile(r"\s*+(?:(?:<\?xml[^>]*+>|(?><!--.*?-->))\s*+)*+<(?:!doctype html|html|head|body)[\s>]", re.I | re.S)
_UNSEEN = {"head", "title", "script", "style", "template", "noscript", "svg", "iframe", "del", "s", "strike"}
_BLOCKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "nav", "aside", "blockquote", "pre", "figure"),
    *("figcaption", "form", "fieldset", "details", "summary", "address", "center", "hr", "dl", "dt", "dd", "ul", "ol"),
    *("caption", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_NOT_LIVE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|line-through|(?:font-size|opacity)\s*:\s*0[a-z]*\s*(?:[;!]|$)", re.I
)
_MOST_SPANNED = 100


def is_page(text: str) -> bool:
    """Whether it is a whole page, or a piece of one that is markup from end to end. Markdown has blank lines."""
    piece = re.match(r"\s*<(?:div|table|p|section|article|main)[\s>]", text) and text.rstrip().endswith(">")
    return bool(_PAGE.match(text) or (piece and not re.search(r"\n\n[^\s<]", text)))


def read_html(markup: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    try:
        text = "" if root is None else _Page(root).text(root)
    except RecursionError:
        raise UnreadableError("is HTML that is nested too deeply. Save it as PDF or plain text.") from None
    if not text.strip():
        raise UnreadableError("is HTML with no visible text. If a script fills it, print the page to PDF.")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in text.split("\n"))).strip() + "\n"


class _Page:
    def __init__(self, root: Any) -> None:
        # Of the page's own stylesheets, the rules that always apply and name one tag, class or id.
        sheet = re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", "".join(style.text or "" for style in root.iter("style")))
        sheet = re.sub(r"@[^{;@]*+(?:;|\{(?:[^{}]++|\{[^{}]*+\})*+\})", "", sheet)
        self._rules: dict[str, str] = {}
        for rule in sheet.split("}"):
            selectors, _, declarations = rule.partition("{")
            for selector in map(str.strip, selectors.split(",")):
                self._rules[selector] = f"{self._rules.get(selector, '')};{declarations}"

    def text(self, element: Any) -> str:
        tag = element.tag
        if not self._is_live(element):
            return ""
        if tag == "table":
            captions = "".join(map(self.text, element.findall("caption")))
            return f"{captions}\n\n{self._table(element)}\n\n"
        if tag in ("input", "select"):
            return f" {shown}" if (shown := _filled(element)) else ""
        inside = self._inside(element)
        if tag == "li":
            return f"\n{_marker(element)} {inside.strip()}"
        if tag == "sup":
            return raised(inside)
        if re.fullmatch("h[1-6]", tag) and inside.strip():
            inside = f"{'#' * int(tag[1])} {inside.strip()}"
        return "\n" if tag == "br" else f"\n\n{inside}\n\n" if tag in _BLOCKS else inside

    def _inside(self, element: Any) -> str:
        def spaced(text: str | None) -> str:
            return text or "" if element.tag == "pre" else re.sub(r"[ \t\r\n]+", " ", text or "")

        return spaced(element.text) + "".join(self.text(child) + spaced(child.tail) for child in element)

    def _is_live(self, element: Any) -> bool:
        if element.tag in _UNSEEN or "hidden" in element.attrib:
            return False
        names = ["", *(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id')}"]
        rules = [self._rules.get(tag + name, "") for name in names for tag in ("", element.tag) if tag + name]
        # The last value of each property stands.
        pairs = (each.partition(":") for each in ";".join([*rules, element.get("style", "")]).split(";"))
        style = {name.strip().lower(): setting.strip() for name, _, setting in pairs}
        if len(element):  # Emails set a size of 0 on a frame, and a real size inside it.
            style.pop("font-size", None)
        return not any(_NOT_LIVE.search(f"{name}:{setting}") for name, setting in style.items())

    def _table(self, table: Any) -> str:
        rows = list(self._live(table, "tr"))
        cells = [list(self._live(row, "td", "th")) for row in rows]
        if table.find(".//table") is not None or all(len(row) < 2 for row in cells):  # It only lays the page out.
            return "".join(self.text(cell) for row in cells for cell in row)
        grid: list[dict[int, str]] = [{} for _ in rows]
        for number, row in enumerate(cells):
            for cell in row:
                text, left = self.text(cell), next(column for column in count() if column not in grid[number])
                width = _span(cell, "colspan") if len(row) > 1 or grid[number] else 1
                for covered in grid[number : number + _span(cell, "rowspan")]:
                    covered |= dict.fromkeys(range(left, left + width), text)
        return table_lines([row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid)

    def _live(self, parent: Any, *tags: str) -> Iterator[Any]:
        for child in filter(self._is_live, parent):
            yield from [child] if child.tag in tags else self._live(child, *tags)


def _span(cell: Any, name: str) -> int:
    stated = cell.get(name, "").strip()
    return max(1, min(int(stated), _MOST_SPANNED)) if stated.isdecimal() else 1


def _marker(item: Any) -> str:
    holder = item.getparent()
    if holder.tag != "ol":
        return "-"
    start = holder.get("start", "1")
    number = (int(start) if start.isdecimal() else 1) + int(item.xpath("count(preceding-sibling::li)"))
    return f"({chr(ord('a') + (number - 1) % 26)})" if holder.get("type") == "a" else f"{number}."


def _filled(field: Any) -> str:
    if field.tag == "select":
        return "".join(field.xpath(".//option[@selected]/text()") or field.xpath("(.//option)[1]/text()"))
    if field.get("type") in ("checkbox", "radio"):
        return "☒" if "checked" in field.attrib else "☐"
    return "" if field.get("type") in ("hidden", "password") else str(field.get("value", ""))
