import pytest

from redraft.text.phrases import find


def quotes(phrase, text, **options):
    return [text[start:end] for start, end in find(phrase, text, **options)]


@pytest.mark.parametrize(
    ("phrase", "text", "quote"),
    [
        ("cure", "A CURE, at last", "CURE"),
        ("cure", "a cure-all", "cure"),
        ("cure", "a _cure_", "cure"),
        ("cure", "a c**ur**e", "c**ur**e"),
        ("cure", "a cu\u00adr\u200be", "cu\u00adr\u200be"),
        ("cure", "a ｃｕｒｅ", "ｃｕｒｅ"),
        ("cure", "the Cure™ plan", "Cure"),
        ("risk-free", "Risk\u2011Free", "Risk\u2011Free"),
        ("risk-free", "risk\u00a0free", "risk\u00a0free"),
        ("risk free", "risk-\n  free", "risk-\n  free"),
        ("risk free", "**risk** *free*", "risk** *free"),
        ("terms apply", "> terms\r\n> apply", "terms\r\n> apply"),
        ("terms apply", "[terms](terms.html) apply", "terms](terms.html) apply"),
        ("terms apply", "<b>terms</b>&nbsp;apply", "terms</b>&nbsp;apply"),
        ("terms apply", "terms<br>apply", "terms<br>apply"),
        ("world's best", "World’s best", "World’s best"),
        ("café", "cafe\u0301", "cafe\u0301"),
        ("STRASSE", "straße", "straße"),
        ("#1", "the #1 tea", "#1"),
        ("100%", "100% safe", "100%"),
        ("100%", "100\u202f% safe", "100\u202f%"),
        ("(a+b)", "so (a+b)", "(a+b)"),
        ("—", "a - b — c", "—"),
        ("治癒", "完全に治癒します", "治癒"),
    ],
)
def test_a_phrase_is_found_as_a_reader_would_see_it(phrase, text, quote):
    assert quotes(phrase, text) == [quote]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("cure", "secure, cured, se**cure**, écure"),
        ("cafe", "café"),
        ("#1", "#10"),
        ("5% APR", "2.5% APR or 15% APR"),
        ("from $5", "from $5.99"),
        ("risk free", "no risk - free shipping"),
        ("terms apply", "<!-- terms apply -->"),
        ("terms apply", "~~terms apply~~"),
        ("terms apply", "<del>terms apply</del>"),
        ("terms apply", '<p style="display: none">terms apply</p>'),
        ("terms apply", "![terms apply](logo.png)"),
    ],
)
def test_a_part_of_a_word_or_hidden_text_is_no_match(phrase, text):
    assert not find(phrase, text)


@pytest.mark.parametrize("text", ["guaran-\nteed", '<img alt="guaranteed">', "<!-- guaranteed -->", "~~guaranteed~~"])
def test_what_is_hidden_or_split_can_be_searched_too(text):
    assert find("guaranteed", text, hidden_too=True)


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("cure", "curing"),
        ("guarantee", "Guaranteed"),
        ("guaranteed", "guarantees"),
        ("remedy", "remedies"),
        ("slim", "slimming"),
        ("anti-aging", "antiaging"),
        ("miracle cure", "MiracleCures"),
        ("cafe", "café"),
    ],
)
def test_other_forms_are_found_only_on_request(phrase, text):
    assert not find(phrase, text)
    assert find(phrase, text, any_form=True)


def test_a_longer_word_is_not_another_form():
    assert not find("cure", "secure, curious, curl, manicured", any_form=True)
