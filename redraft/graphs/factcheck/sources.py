"""A run's named sources, and the search of those that are too long to show whole."""

import sqlite3
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import zip_longest
from typing import NamedTuple

import regex

from redraft.decisions.verdicts import quote_pieces, quoted_in
from redraft.text.phrases import UNSPACED
from redraft.text.sentences import split_sentences

PASSAGE_CHARS = 1_000
UNNAMED = "source"

_WORD = regex.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


class Passage(NamedTuple):
    number: int
    source: str
    text: str


def holding(quote: str, sources: Mapping[str, str]) -> str:
    """The name of the first source that holds the quote. One that was joined from several has each one's name."""

    def first(words: str) -> str:
        return next((name for name, text in sources.items() if quoted_in(words, text)), "")

    names = [whole] if (whole := first(quote)) else [*map(first, quote_pieces(quote))]
    return ", ".join(dict.fromkeys(names)) if all(names) else ""


def passages(sources: Mapping[str, str]) -> list[Passage]:
    pieces = ((name, piece) for name, text in sources.items() for piece in _cut(text) if piece)
    return [Passage(number, *piece) for number, piece in enumerate(pieces, 1)]


def search(sources: Mapping[str, str], queries: Sequence[str], most: int) -> list[list[Passage]]:
    """The best passages for each query, by SQLite's BM25 over word stems."""
    every = passages(sources)
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE passage USING fts5(words, tokenize=porter)")
        index.executemany("INSERT INTO passage VALUES (?)", ([" ".join(_WORD.findall(p.text))] for p in every))
        best = "SELECT rowid FROM passage WHERE passage MATCH ? ORDER BY rank LIMIT ?"
        wanted = (" OR ".join(f'"{word}"' for word in dict.fromkeys(_WORD.findall(query))) for query in queries)
        return [[every[row - 1] for (row,) in index.execute(best, (words or '""', most))] for words in wanted]


def within(rankings: Sequence[Sequence[Passage]], chars: int) -> list[Passage]:
    """As many as fit, in the sources' order. Each ranking has its first before any has its second."""
    chosen: set[Passage] = set()
    for tier in zip_longest(*rankings):
        for passage in tier:
            if passage and passage not in chosen and len(passage.text) <= chars:
                chosen.add(passage)
                chars -= len(passage.text)
    return sorted(chosen)


def _cut(text: str) -> Iterator[str]:
    """Between sentences, so that a quote is seldom split."""
    piece = ""
    for sentence in split_sentences(text):
        parts = [sentence]
        if len(sentence) > PASSAGE_CHARS:
            parts = textwrap.wrap(sentence, PASSAGE_CHARS, replace_whitespace=False, drop_whitespace=False)
        for part in parts:
            if len(piece) + len(part) > PASSAGE_CHARS:
                yield piece.strip()
                piece = ""
            piece += part
    yield piece.strip()
