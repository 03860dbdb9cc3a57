import pytest

from redraft.checks.coverage.figures import find_figures, is_supported


def unsupported(summary, source):
    stated = [figure for figure in find_figures(summary) if not figure.vague]
    assert stated
    return [figure.text for figure in stated if not is_supported(figure, find_figures(source))]


@pytest.mark.parametrize(
    ("summary", "source"),
    [
        ("30 days", "thirty (30) days"),
        ("a 30‑day notice", "30 (thirty) calendar\ndays’ notice"),
        ("**45** days", "forty-five days"),
        ("180 days", "one hundred and eighty consecutive days"),
        ("30 days", "Net 30"),
        ("30 days", "by the thirtieth (30th) day"),
        ("60 days", "30 to 60 days"),
        ("30 days", "between 30 and 60 days"),
        ("1 year", "twelve (12) months"),
        ("1-year periods", "renews annually"),
        ("2 years", "the second anniversary"),
        ("two weeks", "14 days"),
        ("5 working days", "five (5) Business Days"),
        ("$5,000", "Five Thousand Dollars ($5,000.00)"),
        ("$1.5M", "USD 1,500,000"),
        ("$2 million", "two million dollars"),
        ("$25k", "twenty-five thousand U.S. dollars"),
        ("€1,250.50", "1.250,50 EUR"),
        ("€5,000", "5\xa0000 €"),
        ("₹100,000", "Rs. 1,00,000"),
        ("5,000", "£5,000"),
        ("1.5%", "one and one-half percent"),
        ("10 per cent", "ten percent (10%)"),
        ("2015-04-30", "this 30th day of April, 2015"),
        ("March 2024", "Mar. 1st, 2024"),
        ("1 February 2024", "01/02/2024"),
        ("2 January 2024", "01/02/2024"),
        ("in 2024", "31.12.2024"),
        ("3 seats under Section 12", "three seats"),
    ],
)
def test_the_same_figure_in_other_words_is_supported(summary, source):
    assert unsupported(summary, source) == []


@pytest.mark.parametrize(
    ("summary", "source"),
    [
        ("60 days", "thirty (30) days"),
        ("sixty days", "thirty days and $60"),
        ("30 months", "30 days"),
        ("30 days", "30 business days"),
        ("30 days", "130 days"),
        ("5 days", "twenty-five days"),
        ("1 month", "30 days"),
        ("$5,000", "$50,000"),
        ("$5", "$5 million"),
        ("$5,000", "€5,000"),
        ("US$5,000", "CAD 5,000"),
        ("5%", "1.5%"),
        ("5%", "5 days"),
        ("1 March 2024", "March 2024"),
        ("March 2, 2024", "March 1, 2024"),
        ("500 seats", "50 seats"),
        ("Section 4 and 30 days", "Section 30"),
    ],
)
def test_a_different_figure_is_not(summary, source):
    assert len(unsupported(summary, source)) == 1


def test_turns_of_phrase_and_references_are_not_held_to_be_figures():
    text = "One party may, once a year, (1) audit the two sites under Sections 4.2(a) and 7, as in 1.2.3."
    assert [figure for figure in find_figures(text) if not figure.vague] == []
