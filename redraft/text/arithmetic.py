"""Recomputes the sums in prose, such as `3 * $4.50 = $13.50`. What it cannot read for certain, it leaves alone."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from redraft.state.findings import Finding

TOKENS_A_SIDE = 200
MAX_BITS = 4000
ROUGHLY = Fraction(5, 100)

NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,40})(?:\.\d{1,40})?|\.\d{1,40}"
_JOINS = r"(?:is|are|was|were|be|gives|so|then|because)\b"
"""Words that end a sum, where any other is taken for a unit."""
# Each token has a one-letter kind, so that the grammar below is a regular expression over kinds.
_TOKEN = re.compile(
    r"(?P<u>[<>!=]=|=>|\d+(?:[:,]\d\d?\b|(?:\.\d+){2}| \d+/\d| \d{3}\b|e[-+]?\d)[\d:/]*|\d{41,})"
    rf"|(?P<n>[$€£¥₹]?(?:{NUMBER})(?: ?%)?)"
    r"|(?P<o>[-+*/^]|(?<=%) of\b|(?<=[\d)] )x(?= [$€£\d(])|(?<=\d)x(?=\d))"
    rf"|(?P<l>\()|(?P<r>\))|(?P<e>[=≈])|(?P<w>(?!{_JOINS})[^\W\d_]{{2,}}(?:/[a-z]+)?|(?<=\d )[ghlms]\b|[€£])"
    rf"|(?P<p>{_JOINS}|[.,:;](?!\d)|[\"“”•|?✓✅]|!(?=\s*$))|(?P<v>\S)"
)
_EXPRESSION = r"[l-]*n(?:(?:[wr]{0,6}[o-]|r{0,6}(?=l))[l-]*n)*"
_LEFT, _RIGHT = re.compile(rf"{_EXPRESSION}[wr]{{0,6}}"), re.compile(rf"{_EXPRESSION}r*")
_NOTATION = [
    (r"<<[^<>]{1,100}>>", ""),
    (r"^\s*(?:[-*+•]|\d+[.)])\s+|(?<![\d)])\*\*|\*\*(?![ ]?[\d(])|\\[()\[\]]|\\left|\\right|\\[,!]|[`&]|\$\$", ""),
    (r"\{,\}", ","),
    (r" ?\\(?:text(?:bf)?|math(?:rm|bf)|boxed)\{ ?([^{}]*)\}", r" \1 "),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\times|\\cdot|[×·⋅]", "*"),
    (r"\\div|÷", "/"),
    (r"\\approx", "≈"),
    (r"(?<=[\d)]) (?:times|multiplied by) (?=[$€£]?\d)", " * "),
    (r"(?<=[\d)]) divided by (?=[$€£]?\d)", " / "),
    (r"(?<=[\d)]) plus (?=[$€£]?\d)", " + "),
    (r"(?<=[\d)]) minus (?=[$€£]?\d)", " - "),
    (r" (?:equals|is equal to) ", " = "),
    (r"([$€£][\d.,]{1,40})/(?=[a-z]{2})", r"\1 per "),
    (r"\*\*", "^"),
    (r"[−–]", "-"),
    (r"²", "^2"),
    (r"³", "^3"),
    (r"\\(?=[$%])|(?<!\\)\$(?![\d.])", ""),
]
_CHANGES_THE_SUM = re.compile(
    r"of|times|plus|minus|by|over|than|twice|half|double|mod(?:ulo)?|sqrt|root|log|ln|sin|cos|tan|squared|cubed|choose"
    r"|floor|ceil|round|abs|exp|negative|step|day|week|item|equation|dozens?|pairs?|percent|hundred|thousand|[mb]illion",
    re.IGNORECASE,
)
_A_TOTAL = re.compile(r"(?:total|sum|cost|price|profit|change|area|speed|distance) of$", re.IGNORECASE)
_MEASURES = (
    r"(sec|min|h|day|week|month|year)(?:ond|ute|our|r)?s?",
    r"([kcm]?m|(?:kilo|centi|milli)?met|mile|feet|foot|ft|inch|yard)(?:er|re|e)?s?",
    r"([km]?g|(?:kilo|milli)?gram|pound|lb|ounce|oz|ton)s?",
    r"(m?l|(?:milli)?lit|gallon|quart|pint|cup)(?:er|re)?s?",
    r"([$€£]|cent|pence|penn|dime|nickel|quarter)(?:y|ie)?s?",
)
_ROUNDED = re.compile(r"\b(?:round\w*|remainder|left over|about|approx\w*|whole|full|R ?\d)", re.IGNORECASE)
_MODULAR = re.compile(r"\b(?:mod|modulo|binary|hexadecimal|base[ -]\d+)\b", re.IGNORECASE)
_OPERATIONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}

Token = re.Match[str]


@dataclass(frozen=True)
class Calculation:
    text: str
    value: Fraction
    """What its left side comes to."""
    right: bool
    quote: str
    """The line as it was written."""

    def finding(self) -> Finding:
        issue = f"{self.text} is wrong: the left side is {shown(self.value)}."
        # Words in it may have been misread. Without any, it may still be false on purpose, as in a proof.
        worded = bool(re.search(r"[^\W\d_x]", self.text))
        fix = "Correct it, and all that follows from it."
        return Finding(issue, fix, self.quote, kind="arithmetic", disputable=not worded, suspicion=worded)


def calculations(text: str) -> Iterator[Calculation]:
    # A line that starts with the sign continues the one above.
    for written in re.split(r"\n(?![ \t&]*= )", text):
        if not re.search(r"[=≈]|\\approx|equal", written) or _MODULAR.search(written):
            continue
        line = without_notation(written)
        tokens = list(_TOKEN.finditer(line))
        signs = [index for index, token in enumerate(tokens) if token.lastgroup == "e"]
        for start, (sign, end) in zip([-1, *signs], pairwise([*signs, len(tokens)]), strict=False):
            left, right = _left(tokens[start + 1 : sign]), _right(tokens[sign + 1 : end])
            if left and right and (checked := _checked(left, tokens[sign], right, tokens[sign + 1 : end])):
                yield Calculation(line[left[0].start() : right[-1].end()], *checked, written.strip())


def without_notation(text: str) -> str:
    """With plain signs in place of LaTeX, Markdown and the names of operations."""
    for notation, plain in _NOTATION:
        text = re.sub(notation, plain, text)
    return text


def shown(value: Fraction) -> str:
    return f"{value.numerator:,}" if value.denominator == 1 else f"{float(value):,.6f}".rstrip("0")


def _kinds(tokens: Sequence[Token]) -> str:
    return "".join("-" if token[0] == "-" else token.lastgroup or "" for token in tokens)


def _left(tokens: list[Token]) -> list[Token]:
    """The sum that ends at the sign, unless it is the tail of something larger, as in `2x + 3 + 4`."""
    kinds = _kinds(tokens)
    starts = range(max(0, len(kinds) - TOKENS_A_SIDE), len(kinds))
    start = next((index for index in starts if _LEFT.fullmatch(kinds, index)), len(kinds))
    while kinds[start:].startswith("l") and kinds.count("l", start) > kinds.count("r", start):
        start += 1
    lead = kinds[:start].rstrip("l")
    words = [token[0] for token in tokens[: len(lead)][-2:]]
    if lead and (lead[-1] not in "wp" or _CHANGES_THE_SUM.fullmatch(words[-1])) and not _A_TOTAL.match(" ".join(words)):
        return []
    if lead.endswith("w") and (kinds[start:].startswith("-") or re.search(r"[o-]w+$", lead)):
        return []
    return tokens[start:] if re.search(r"n.*n", kinds[start:]) else []


def _right(tokens: list[Token]) -> list[Token]:
    """The sum that starts at the sign, unless it is the head of something larger, as in `7 + y`."""
    kinds = _kinds(tokens[:TOKENS_A_SIDE])
    # After a space, a bracket opens a remark, not a factor.
    spaced = (i for i, (a, b) in enumerate(pairwise(tokens), 1) if b[0] == "(" and a.end() < b.start())
    match = _RIGHT.match(kinds[: next((i for i in spaced if kinds[i - 1 : i] in ("n", "w")), None)])
    if not match or kinds.startswith(tuple("onuv-"), match.end()):
        return []
    end = match.end()
    while kinds[end - 1] == "r" and kinds.count("r", 0, end) > kinds.count("l", 0, end):
        end -= 1
    return tokens[:end]


def _checked(left: list[Token], sign: Token, right: list[Token], rest: list[Token]) -> tuple[Fraction, bool] | None:
    try:
        value, stated = _value(left), _value(right)
    except (ArithmeticError, SyntaxError, ValueError, RecursionError):
        return None
    first = next(token[0] for token in right if token.lastgroup == "n")
    # `3 + 4 = 7 * 2 = 14` is a running total, and `1/4 * 100 = 25%` a common way to write a share.
    readings = {stated, stated * 100} if "%" in right[-1][0] else {stated}
    if len(right) > 2 and len(right) == len(rest):
        readings.add(_number(first))
    places = len(first.partition(".")[2].rstrip("% "))
    slack = Fraction(1, 10**places) if places or _ROUNDED.search(sign.string) else Fraction(0)
    for reading in readings:
        scale = Fraction(1, 100) if "%" in first and reading == stated else 1
        allowed = max(slack * scale, abs(value) * ROUGHLY if sign[0] == "≈" else 0)
        # It may be cut short or rounded, but 10 / 3 is 3.4 only where the text says so.
        too_high = abs(reading) - abs(value) > allowed / 2 and sign[0] == "=" and not _ROUNDED.search(sign.string)
        if reading == value or (abs(reading - value) < allowed and not too_high):
            return value, True
    return None if _may_convert([*left, *rest[: len(right) + 1]]) else (value, False)


def _may_convert(tokens: list[Token]) -> bool:
    """`2 hours + 30 minutes = 150 minutes` and `$50 + 10% = $55` are right, though their numbers do not add up."""
    words = [word for t in tokens for word in re.findall(r"[$€£]|[a-z]+", t[0].lower()) if t.lastgroup in ("w", "n")]
    text = "".join(token[0] for token in tokens)
    mixed = (len({match[1] for word in words if (match := re.fullmatch(units, word))}) > 1 for units in _MEASURES)
    scaled = any(_CHANGES_THE_SUM.fullmatch(word) and word not in ("day", "week", "item") for word in words)
    return any(mixed) or scaled or bool(re.search(r"(?<!%)[-+][\d.]+ ?%(?![*\s])", text))


def _number(text: str) -> Fraction:
    return Fraction(re.sub(r"[^\d.]", "", text)) / (100 if "%" in text else 1)


def _value(tokens: list[Token]) -> Fraction:
    numbers: list[Fraction] = []
    source = ""
    for token in tokens:
        if token.lastgroup == "n":
            source += f"n{len(numbers)}"
            numbers.append(_number(token[0]))
        elif token.lastgroup != "w":
            source += {"^": "**", "x": "*", " of": "*"}.get(token[0], token[0])

    def evaluate(node: ast.expr) -> Fraction:
        match node:
            case ast.Name(name):
                return numbers[int(name[1:])]
            case ast.UnaryOp(ast.USub(), operand):
                return -evaluate(operand)
            case ast.Call(factor, [other]):  # 2(3 + 4)
                return evaluate(factor) * evaluate(other)
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATIONS:
                a, b = evaluate(left), evaluate(right)
                bits = max(a.numerator.bit_length(), a.denominator.bit_length())
                if isinstance(operation, ast.Pow) and (b.denominator > 1 or bits * abs(b) > MAX_BITS):
                    raise OverflowError
                return Fraction(_OPERATIONS[type(operation)](a, b))
        raise SyntaxError

    value = evaluate(ast.parse(source, mode="eval").body)
    float(value)  # Raises for a number too large to show.
    return value
