"""Word's formatting, which a run or a paragraph may state itself or take from a style."""

from typing import Any

from docx.oxml.ns import nsmap, qn


class Styles:
    def __init__(self, styles: Any) -> None:
        self.by_id = index(styles, "w:style", "w:styleId")

    def of_paragraph(self, paragraph: Any, path: str) -> str | None:
        """A property of the paragraph, else of its style."""
        return value(paragraph, path) or self._of_style(value(paragraph, "w:pPr/w:pStyle"), path)

    def of_run(self, run: Any, paragraph_style: str | None) -> dict[str, str]:
        """The run's properties by name: its own, over those of its style, over those of its paragraph's."""
        holders = [run, *self._chain(value(run, "w:rPr/w:rStyle")), *self._chain(paragraph_style)]
        return {
            setting.tag.rpartition("}")[2]: setting.get(qn("w:val"), "1")
            for holder in reversed(holders)
            for setting in holder.iterfind("w:rPr/*", nsmap)
        }

    def _of_style(self, name: str | None, path: str) -> str | None:
        return next(filter(None, (value(style, path) for style in self._chain(name))), None)

    def _chain(self, name: str | None) -> list[Any]:
        """The style, and those that it is based on."""
        chain: dict[str | None, Any] = {}
        while name in self.by_id and name not in chain:
            chain[name] = self.by_id[name]
            name = value(chain[name], "w:basedOn")
        return list(chain.values())


def index(parent: Any, tag: str, key: str) -> dict[str, Any]:
    return {} if parent is None else {child.get(qn(key)): child for child in parent.findall(qn(tag))}


def value(parent: Any, path: str) -> str | None:
    child = None if parent is None else parent.find(path, nsmap)
    return None if child is None else str(child.get(qn("w:val"), "1"))


def is_on(setting: str | None) -> bool:
    return setting in ("1", "true", "on")
