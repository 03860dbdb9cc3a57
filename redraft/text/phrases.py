"""Finds a phrase as a reader would: whole words, whatever the case, typography, line wraps or Markdown."""

import html
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

Span = tuple[int, int]

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts that put no spaces between words."""

_LETTER = rf"(?:(?![{UNSPACED}])\w)"
_ENTITY = r"(?P<entity>&#?\w{1,8};)"
_EMPHASIS = r"[*_~`\\\p{Cf}\p{Variation_Selector}]"
_QUOTED_LINE = r"(?<=^[ >]{0,8})>"
_BREAK = r"(?P<gap></?(?:br|p|div|li|t[dh]|h\d)\b[^<>]{0,200}>)"
_HIDDEN = (
    r"<!--(?:.*?-->|.*)|~~[^~]{1,2000}~~|!\[[^\[\]]{0,2000}(?=\]\()"
    r"|<(?P<tag>(?:s|del|strike|style|script)\b|\w{1,10}\b(?=[^<>]{0,500}(?:display: ?none|(?<![-\w])hidden\b)))"
    r"[^<>]{0,500}>.{0,2000}?</(?P=tag)>"
)
_MARKUP = r"</?[a-z][^<>]{0,500}>|\]\([^()]{0,2000}\)|[\[\]]"
_WRAPPED_WORD = r"(?<=\p{L})[\p{Pd}\xad][ \t]{0,8}\r?\n[ \t]{0,40}"
_FLAGS = regex.DOTALL | regex.MULTILINE | regex.IGNORECASE
_RENDERED = regex.compile(
    rf"{_ENTITY}|{_HIDDEN}|{_BREAK}|{_MARKUP}|{_QUOTED_LINE}|{_EMPHASIS}|(?P<character>.)", _FLAGS
)
_TYPED = regex.compile(rf"{_WRAPPED_WORD}|{_EMPHASIS}|(?P<character>.)", _FLAGS)
_TYPOGRAPHY = str.maketrans("‘’ʼ“”„−", "'''\"\"\"-", "\xad\u200b")


def find(phrase: str, text: str, *, hidden_too: bool = False, any_form: bool = False) -> list[Span]:
    """Where it stands in the text. `hidden_too` looks in comments, tags and struck-out text as well.

    `any_form` also finds what may be the same words: with other English endings, run together, or accented.
    """
    wanted = _read(phrase, _RENDERED)[0].strip()
    if not regex.search(r"\w", wanted):  # A mark, such as an em dash, means just that mark.
        return [match.span() for match in regex.finditer(regex.escape(phrase.strip()), text)]
    spans, pattern = set(), _any_form(wanted) if any_form else _whole_words(wanted)
    for reading in (_RENDERED, _TYPED) if hidden_too else (_RENDERED,):
        plain, origins = _read(text, reading)
        spans |= {(origins[m.start()][0], origins[m.end() - 1][1]) for m in pattern.finditer(plain)}
    return sorted(spans)


def rendered(text: str) -> str:
    """The text that a reader sees, in the form in which phrases are compared."""
    return _read(text, _RENDERED)[0].strip()


def _whole_words(phrase: str) -> regex.Pattern[str]:
    """A hyphen and a space are alike, so "risk free" is "risk-free". "5%" is not in "2.5%"."""
    pieces = regex.split(r"(?<=[^- ])([- ]+)(?=[^- ])", regex.sub(r"(?<=\d) %", "%", phrase))
    body = "".join(
        regex.escape(piece) if index % 2 == 0 else "(?: |- ?)" if len(piece) == 1 else "[- ]+"
        for index, piece in enumerate(pieces)
    )
    body = regex.sub(r"(?<=\d)%", " ?%", body)
    before = rf"(?<!{_LETTER}|\d[.,](?=\d))" if regex.match(_LETTER, phrase[0]) else ""
    after = rf"(?!{_LETTER}|(?<=\d)[.,]\d)" if regex.match(_LETTER, phrase[-1]) else ""
    return regex.compile(before + body + after)


def _any_form(phrase: str) -> regex.Pattern[str]:
    words = regex.findall(r"[^- ]+", regex.sub(r"\p{M}", "", phrase))
    forms = []
    for word in words:
        stem = regex.sub(r"(?<=\p{L}{3})(?:e?e[sd]|ie[sd]|ing|e?e|y|(?<!s)s)$", "", word)
        letters = "".join(rf"{regex.escape(letter)}\p{{M}}*" for letter in stem)
        endings = rf"(?:{regex.escape(stem[-1])}?(?:e?e[sdr]?|e?ing|est)|e?ely|y|ie[sd]|s|ly)?\p{{M}}*"
        forms.append(letters + endings if len(stem) > 2 and stem.isalpha() else letters)
    return regex.compile(rf"(?<!{_LETTER}){'[-/_. ]{0,2}'.join(forms)}(?!{_LETTER}|(?<=\d)[.,]\d)")


@lru_cache(maxsize=8)  # One draft is searched for many phrases.
def _read(text: str, reading: regex.Pattern[str]) -> tuple[str, list[Span]]:
    """The text in plain form, and where in the original each of its characters came from."""
    plain: list[str] = []
    origins: list[Span] = []
    for match in reading.finditer(text):
        shown = {"character": match[0], "entity": html.unescape(match[0]), "gap": " "}.get(match.lastgroup or "", "")
        for character in _folded(shown):
            if character != " " or plain[-1:] != [" "]:
                plain.append(character)
                origins.append(match.span())
    return "".join(plain), origins


def _folded(text: str) -> Iterator[str]:
    # Set apart, or "Acme™" would unfold to the word "acmetm".
    text = text if text in "™℠¹²³" else unicodedata.normalize("NFKD", text).casefold()
    for character in text.translate(_TYPOGRAPHY):
        yield " " if character.isspace() else "-" if unicodedata.category(character) == "Pd" else character
