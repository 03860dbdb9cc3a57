"""What a number counts: money, time or a measure, and how often it is due."""

import re
from decimal import Decimal

_DOLLARS = {
    "USD": (r"U\.?S\.? ?", r"U\.?S\.?|United States|American"),
    "CAD": ("CA?|CDN", "Canadian"),
    "AUD": ("AU?", "Australian"),
    "NZD": ("NZ", "New Zealand"),
    "HKD": ("HK", "Hong Kong"),
    "SGD": ("SG?", "Singapore"),
    "TWD": ("NT", "(?:New )?Taiwan"),
}
_CURRENCIES = {
    **{code: rf"(?:{sign})\$|{code}(?: ?\$)?|(?:{land}) dollars?" for code, (sign, land) in _DOLLARS.items()},
    "$": r"\$|dollars?|bucks",
    "€": r"€|EUR|euros?",
    "£": r"£|GBP|(?:British )?pounds?(?: sterling)?",
    "¥": "¥",
    "JPY": r"JPY|(?:Japanese )?yen",
    "CNY": r"CNY|RMB(?: ?¥)?|renminbi|(?:Chinese )?yuan",
    "₹": r"₹|INR|Rs\.?|(?:Indian )?rupees?",
    "CHF": r"CHF|(?:Swiss )?francs?",
    "BRL": r"BRL|R\$|reais",
    "MXN": r"MXN|MX\$|(?:Mexican )?pesos?",
    "KRW": r"KRW|₩|Korean won",
    "ILS": r"ILS|(?-i:NIS)|₪|shekels?",
    "TRY": r"(?-i:TRY)|₺|(?:Turkish )?lira",
    "RUB": r"(?-i:RUB)|₽|ro?ubles?",
    **{code: code for code in ("SEK", "NOK", "DKK", "PLN", "CZK", "ZAR", "AED")},
}
_COINS = {"cent": r"cents?|¢", "£": "pence"}
_MAY_MEAN = {"$": {*_DOLLARS, "MXN"}, "¥": {"JPY", "CNY"}, "cent": {*_DOLLARS, "$", "€"}}
_MEASURES = {
    **{f"{size[0]}b": f"{size[0]}b|{size}bytes?" for size in ("kilo", "mega", "giga", "tera")},
    "km": r"kms?|kilomet(?:er|re)s?",
    "m": r"met(?:er|re)s?",
    "mile": r"miles?",
    "ft": r"ft|feet|foot",
    "kg": r"kgs?|kilo(?:gram)?s?",
    "g": r"grams?",
    "mg": r"mg|milligrams?",
    "lb": r"lbs?",
    "°c": r"(?:° ?|degrees )c(?:elsius)?",
    "°f": r"(?:° ?|degrees )f(?:ahrenheit)?",
}
_PERIODS = {
    r"seconds|secs?": ("second", 1),
    r"minutes?|mins?": ("minute", 1),
    r"hours?|hrs?": ("minute", 60),
    r"(?:week|work)days?": ("business day", 1),
    r"days?": ("day", 1),
    r"weeks?|wks?": ("day", 7),
    r"fortnights?": ("day", 14),
    r"months?|mos?|mths?": ("month", 1),
    r"years?|yrs?": ("month", 12),
    r"decades?": ("month", 120),
}
SECONDS_IN = {"second": 1, "minute": 60, "day": 86_400}
"""A month, or a business day, has no fixed length."""
_AT_WORK = "business|working|work|banking|trading"
_QUALIFIER = (
    f"{_AT_WORK}|calendar|consecutive|full|additional|successive|further|clear|prior|or more"
    "|contract|fiscal|financial|licen[cs]e|lease"
)
_RATES = {
    "hour": r"hour|hr|hourly",
    "day": r"day|diem|daily",
    "week": r"week|wk|weekly",
    "month": r"month|mo|monthly",
    "quarter": r"quarter|quarterly",
    "year": r"year|yr|annum|yearly|annual(?:ly)?|p\.a",
}
_OFTEN = r"(?<![\w-])(hourly|daily|weekly|monthly|quarterly|yearly|annual(?:ly)?|p\.a)\b"
# An amount may be said twice, as in "five dollars ($5) a month". The rate is that of both.
_RATE_AFTER = re.compile(
    rf"(?:\)| ?\([^()]{{1,60}}\))? ?(?:(?:(?:per |/ ?)[a-z]+ ?)?(?:/ ?|(?:per|an?|each|every) )(?:(?:{_QUALIFIER}) )?"
    rf"({'|'.join(_RATES.values())})\b(?! (?:ago|earlier|later))|{_OFTEN})",
    re.IGNORECASE,
)
_RATE_BEFORE = re.compile(rf"{_OFTEN}(?: [a-z]+){{1,2}}(?: of| is|:) (?:[\w$€£%,. -]{{1,60}}\()?$", re.IGNORECASE)

CURRENCY = f"(?<![a-z])(?:{'|'.join(_CURRENCIES.values())})(?![a-z])"
CURRENCY_SIGNS = "$€£¥₹₩₪₺₽"
COIN = f"(?:{'|'.join(_COINS.values())})(?![a-z])"
PERCENT = r"(?:%|(?:per ?cent(?:um|age points?)?|pct|basis points?|bps)\b)"
MEASURE = rf"(?:{'|'.join(_MEASURES.values())})\b"
PERIOD = rf"(?:(?:{_QUALIFIER})[ -]){{0,3}}(?:{'|'.join(_PERIODS)})\b"


def currency(text: str) -> str:
    return _named(text, _CURRENCIES) or _named(text, _COINS)


def measure(text: str) -> str:
    return _named(text, _MEASURES)


def same_unit(one: str, other: str) -> bool:
    """`$` may be any dollar, but US dollars are not Canadian ones."""
    return one == other or one in _MAY_MEAN.get(other, ()) or other in _MAY_MEAN.get(one, ())


def period(text: str) -> tuple[str, Decimal]:
    """The base unit, and how many of those it is. An anniversary, and what is annual, count in years."""
    *qualifiers, name = re.split(r"[ -]", text.lower())
    base, size = next((unit for names, unit in _PERIODS.items() if re.fullmatch(names, name)), ("month", 12))
    at_work = set(_AT_WORK.split("|")) & set(qualifiers) and not base.startswith("business")
    return f"business {base}" if at_work else base, Decimal(size)


def rate(text: str, start: int, end: int) -> str:
    """How often the amount between these places is due: `$5 per seat per month`, or `a monthly fee of $5`."""
    found = _RATE_AFTER.match(text, end) or _RATE_BEFORE.search(text, max(0, start - 110), start)
    return _named(found[found.lastindex or 0], _RATES) if found else ""


def _named(text: str, table: dict[str, str]) -> str:
    return next((name for name, pattern in table.items() if re.fullmatch(pattern, text, re.IGNORECASE)), "")
