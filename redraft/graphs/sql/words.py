"""Names and questions as comparable words."""

import re
from functools import lru_cache

COMMON = frozenset(
    """a about all also an and any are as at be been both but by can did do does each every find for from get
    give had has have how i in is it its least less list many me more most much no not of on one only or other
    our per please return s show some tell than that the their them there these they this those to us was we
    were what when where which who whose with without yes""".split()  # noqa: SIM905
)
_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_IRREGULAR = {"people": "person", "children": "child", "ids": "id", "statuses": "status"}


def tokens(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


def words(text: str) -> list[str]:
    """`InvoiceLines` and `invoice_line` both give `["invoice", "line"]`."""
    return [singular(token) for token in tokens(_BOUNDARY.sub(" ", text))]


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    """One form for a noun and its plural. It need not be a real word: `movie` and `movies` give `movy`."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) <= 3 or word in COMMON:
        return word
    word = re.sub(r"ies?$", "y", word)
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![su])s$", "", word)


def most_related(question: str, texts: list[str], count: int, *, unrelated: bool = True) -> list[str]:
    """The texts that share the most words with the question, in their own order."""
    asked = set(words(question)) - COMMON
    shared = {text: len(asked.intersection(words(text))) for text in texts}
    best = sorted(shared, key=lambda text: -shared[text])[:count]
    return [text for text in shared if text in best and (unrelated or shared[text])]
