"""Words, as a reader counts them."""

import regex

_IDEOGRAPH = r"\p{Han}\p{Hiragana}\p{Katakana}"
_TOKEN = regex.compile(rf"[{_IDEOGRAPH}]|[^\s—{_IDEOGRAPH}]+")


def count_words(text: str) -> int:
    """What stands between spaces and holds a letter or a digit. A Chinese or Japanese character is a word."""
    return sum(any(map(str.isalnum, token)) for token in _TOKEN.findall(text))
