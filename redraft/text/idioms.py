"""Rewrites wording whose parts would be misread one by one, such as "half an hour" or "$2-3 million"."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

from redraft.text.dates import MONTH, YEAR, full_year
from redraft.text.numbers import SCALE, SUFFIX
from redraft.text.units import PERCENT, PERIOD


def _both_scaled(ends: re.Match[str]) -> str:
    """`$2-3 million` starts at two million, but `$500 to 2 million` does not."""
    return ends.expand(r"\1\2\4 to \1\3\4") if Decimal(ends[2]) < Decimal(ends[3]) else ends[0]


def _both_days(days: re.Match[str]) -> str:
    """`May 3-5, 2024` and `May 3 and 5, 2024` each name two dates."""
    month, first, joint, last, year = days.groups()
    return f"{month} {first}{year} {joint or 'to'} {month} {last}{year}"


def _both_years(ends: re.Match[str]) -> str:
    """`2007-08` is a season, but `2024-03` is a month."""
    last = int(ends[1][:2] + ends[2])
    return f"{ends[1]} to {last}" if last > int(ends[1]) else ends[0]


_PLAIN = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-") | dict.fromkeys("*_`\\\xad\u200b"))
_HALVED = rf"(?={PERIOD}|{PERCENT}|{SCALE})"
_SHORT = r"(\d{1,3}(?:\.\d{1,3})?)"
_MEANINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"</?[a-z][^<>]{0,200}>", ""),
    (rf"\b(?:(?:one|a)[ -])?half (?:of )?(?:an?|one) {_HALVED}|\ba half[ -]{_HALVED}", "0.5 "),
    (rf"(?<!\d)(?<!\d[ -])1/2 {_HALVED}", "0.5 "),
    (rf"\b(?:an?|one) ({PERIOD}) and a half\b", r"1.5 \1"),
    (rf"\b(\d{{1,3}}) ({PERIOD}) and a half\b", r"\1.5 \2"),
    (r"(?<=\d) (st|nd|rd|th)\b(?=[ ,])", r"\1"),
    (rf"({MONTH}\.?) (\d\d?)(?:-| (and|or|to|through) )(?:\1 )?(\d\d?)(,? {YEAR})", _both_days),
    (rf"(?<![\w-])(\d\d?)-(\d\d?)( {MONTH}\.?,? {YEAR})", r"\1\3 to \2\3"),
    (rf"\b(on|from|between) (\d\d?) (and|or|to) (\d\d?)( {MONTH}\.?,? {YEAR})", r"\1 \2\5 \3 \4\5"),
    (rf"(?<![\w-])({YEAR})(?:/| ?--? ?)(\d\d)\b(?![-/.,:]?\d|[ -]?(?:{PERIOD}|{PERCENT}))", _both_years),
    (r"\b(?:([1-4])Q|Q([1-4]))(?:(?=FY|['’]\d\d\b)|\b)", r"Q\1\2 "),
    (r"\b([1-4])Q(\d\d|\d{4})\b", lambda found: f"Q{found[1]} {full_year(int(found[2]))}"),
    (r"(?:\bFY ?['’]?|(?<= )['’])(\d\d)\b(?![.,]\d|['’%]|[ -]\w+['’])", lambda year: str(full_year(int(year[1])))),
    (r"(?:(?<=€)|(?<=€ )|(?<=EUR ))([1-9]\d{0,2})\.(\d00)\b(?![.,]\d| [mb]illion)", r"\1\2"),
    (r"(?<![\d.,])(?<!\d )([1-9]\d{0,2})(?: (\d{3})|\.(\d00))(?= ?(?:€|euros?\b|EUR\b)(?! ?\d))", r"\1\2\3"),
    (rf"([$€£¥₹]?)(?<![\d.,]){_SHORT}(?:-| to )\1?{_SHORT}( {SCALE}| ?{SUFFIX})", _both_scaled),
    (rf"(?<=between )([$€£¥₹]?){_SHORT} and \1?{_SHORT}( {SCALE}| ?{SUFFIX})", _both_scaled),
]
_IDIOMS = [(re.compile(idiom, re.IGNORECASE), meaning) for idiom, meaning in _MEANINGS]


def plain(text: str) -> str:
    """One line with no markup, in which "half an hour" is "0.5 hour". A figure's `text` is a part of this."""
    text = re.sub(r"(?<=\d)[\xa0\u202f\u2009](?=\d{3}\b)", "'", text).replace("½", " 1/2")
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())
    for idiom, meaning in _IDIOMS:
        text = idiom.sub(meaning, text)
    return " ".join(text.split())
