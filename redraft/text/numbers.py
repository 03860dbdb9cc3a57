"""Numbers as contracts write them: `1,500.50`, `1.500,50`, `2.5 million`, `forty-five`, `thirty (30)`."""

import re
from decimal import Decimal

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_ORDINAL_WORDS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
_ORDINAL_WORDS |= {word[:-1] + "ieth": 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}
_SUFFIXES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "mln": 10**6, "b": 10**9, "bn": 10**9, "bln": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}

_WORD = f"(?:{'|'.join(_WORDS)})\\b"
SCALE = f"(?:{'|'.join(_SCALES)})\\b"
_HALF = r"(?:one|a)[ -]half\b"
_SPELLED = (
    rf"\b(?:{_HALF}|(?:{_WORD}|a(?= (?:hundred|{SCALE})))"
    rf"(?:[ -](?:hundred\b|{SCALE})(?:(?: and|,(?<!hundred,))? {_WORD})?|(?<=ty)[ -]{_WORD}){{0,12}}"
    rf"(?: and {_HALF})?)"
)
_DIGITS = (
    r"(?<![\d.])(?:\d{1,3}(?:,\d{2,3}){0,4},\d{3}(?:\.\d{1,6})?|\d{1,3}(?:[.'\u202f]\d{3}){1,5}(?:,\d{1,2})?"
    r"|\d{1,3}(?: \d{3}){0,4} 000(?:,\d\d)?|\d{1,3}[ -]1/[24]"
    r"|\d{1,18}(?:\.\d{1,6}|,\d{1,2})?|(?<!\w)\.\d{1,6})(?!\d)"
)
_SCALED = rf"{_DIGITS}(?:[ -]?{SCALE})?"

ORDINAL = rf"\b(?:\d{{1,3}}(?:st|nd|rd|th)|(?:(?:{_TENS.replace(' ', '|')})[ -])?(?:{'|'.join(_ORDINAL_WORDS)}))\b"
NUMBER = rf"(?:{_SPELLED}(?: ?[(\[] ?{_SCALED} ?[)\]])?|{_SCALED}(?: ?\({_SPELLED}\))?)"
SUFFIX = f"(?:{'|'.join(_SUFFIXES)})\\b"
_PART = f"(?:{'|'.join(_PARTS)})"
# Not "a third party", "two quarters of growth" or "the second half of the year".
FRACTION = (
    rf"\b(?:(?:one|two|three|four)-{_PART}s?\b(?![ -]part)|(?:an?|one) {_PART}(?= of\b)|(?:two thirds|one half)\b"
    r"|(?<!first )(?<!second )(?<!-)half(?= (?:of|the|its|their)\b))"
)


def read_number(text: str) -> Decimal:
    """The value of a match of `NUMBER` or `ORDINAL`. Where words and digits both stand, the digits count."""
    text = text.lower()
    digits = re.search(rf"({_DIGITS})[ -]?({SCALE}|{SUFFIX})?", text)
    if digits is None:
        return _read_words(text)
    return _read_digits(digits[1]) * (_SCALES | _SUFFIXES).get(digits[2], 1)


def readings(text: str) -> list[Decimal]:
    """`sixty (30)` says two things, and each must hold."""
    spelled = re.search(_SPELLED, text.lower()) if re.search(r"[(\[]", text) else None
    return list(dict.fromkeys([read_number(text), *([_read_words(spelled[0])] if spelled else [])]))


def read_fraction(text: str) -> Decimal:
    """The value of a match of `FRACTION`."""
    *count, part = re.split("[ -]", text.lower())
    return Decimal(_WORDS.get("".join(count), 1)) / _PARTS[part.removesuffix("s")]


def _read_digits(digits: str) -> Decimal:
    if fraction := re.fullmatch(r"(\d+)[ -]1/(\d)", digits):
        return int(fraction[1]) + 1 / Decimal(fraction[2])
    digits = re.sub(r"[ '\u202f]", "", digits)
    if re.search(r",\d{1,2}$", digits) or digits.count(".") > 1:
        return Decimal(digits.replace(".", "").replace(",", "."))
    return Decimal(digits.replace(",", ""))


def _read_words(text: str) -> Decimal:
    text, halves = re.subn(_HALF, "", text)
    total, group = 0, 0
    for word in re.findall(r"[a-z]+", text):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word) or _ORDINAL_WORDS.get(word, 0)
    return total + group + Decimal(halves) / 2
