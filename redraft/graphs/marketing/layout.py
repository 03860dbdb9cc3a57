"""Splits a draft into its variants, and each variant into its named fields."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

_LINE = re.MULTILINE | re.IGNORECASE
_OPENING = r"^[ \t]{0,3}(?:#{1,6} |[-*+] )?(?:\*\*|__)?"
_RULE = re.compile(r"^[ \t]*(?:-{3,}|\*{3,}|_{3,})[ \t]*$", _LINE)
_LABEL = re.compile(
    rf"{_OPENING}(?:variant|variation|version|option|ad) #?(?:\d{{1,2}}|(?-i:[A-Z]))\b"
    r"(?:[*_]*[ \t]*[:.)–—-][*_]*|[*_]*[ \t]*$|(?= \())",
    _LINE,
)
# The ways in which people and models set variants apart, the plainest first.
_SEPARATORS = (
    _LABEL,
    re.compile(r"^(?:#{1,6} |\*\*)?\d{1,2}[.)](?:\*\*)?(?=\s)", _LINE),
    re.compile(r"^[-*+•] ", _LINE),
)


@dataclass(frozen=True)
class Variant:
    name: str
    """Such as "Variant 2", or empty when there is only one."""
    text: str
    """Its words, without the labels."""
    fields: list[tuple[str, str]] = field(default_factory=list)
    outside: str = ""
    """What stands before its first field."""


@dataclass(frozen=True)
class Layout:
    variants: int = 1
    fields: Mapping[str, int | None] = field(default_factory=dict)

    def read(self, draft: str) -> tuple[str, list[Variant]]:
        """What stands before the first variant, and the variants: not always as many as were asked for."""
        if self.variants == 1:
            return "", [self._variant("", draft)]
        splits = [separator.split(draft) for separator in _SEPARATORS]
        splits.append(["", *filter(str.strip, _RULE.split(draft))])
        # Labels are never overruled: the list inside a lone "Variant 1" is not three variants.
        fitting = (split for split in splits if len(split) == self.variants + 1 or (split is splits[0] and split[1:]))
        lead, *texts = next(fitting, None) or next(split for split in [*splits, ["", ""]] if split[1:])
        return lead.strip(), [self._variant(f"Variant {n}", _RULE.sub("", text)) for n, text in enumerate(texts, 1)]

    def _variant(self, name: str, text: str) -> Variant:
        if not self.fields:
            return Variant(name, text.strip() if name else text)
        names = {_key(title): title for title in self.fields}
        titles = "|".join(re.escape(key).replace(r"\ ", "[ _-]") for key in names)
        outside, *rest = re.split(rf"{_OPENING}({titles})(?:[*_]*[ \t]*:(?:\*\*|__)?|[*_]*[ \t]*$)", text, flags=_LINE)
        fields = [(names[_key(title)], value.strip()) for title, value in zip(rest[::2], rest[1::2], strict=True)]
        if not fields and len(names) == 1:  # A lone field needs no label.
            outside, fields = "", [(next(iter(self.fields)), text.strip())]
        words = "\n\n".join(filter(None, [outside.strip(), *(value for _, value in fields)]))
        return Variant(name, words, fields, outside.strip())


def count_characters(text: str) -> int:
    """Spaces and line breaks count. Markdown's marks for bold do not."""
    return len(unicodedata.normalize("NFC", re.sub(r"\*\*(.+?)\*\*", r"\1", text)))


def _key(title: str) -> str:
    return re.sub(r"[\s_-]+", " ", title.strip().lower())
