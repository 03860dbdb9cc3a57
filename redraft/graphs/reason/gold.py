"""A solution is right if its final answer is the gold."""

import re
from collections.abc import Callable
from decimal import Decimal

from redraft.graphs.reason.checks import answer_in

_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")


def same_answer(gold: object) -> Callable[[str], bool]:
    """A number may come with a unit."""
    wanted = _plain(str(gold))

    def is_right(solution: str) -> bool:
        given = _plain(answer_in(solution) or "")
        return _numbers(given) == _numbers(wanted) if _NUMBER.fullmatch(wanted) else given == wanted

    return is_right


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).replace("−", "-").rstrip(".")


def _numbers(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)]
