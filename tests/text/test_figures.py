import pytest

from redraft.text.figures import find_figures, is_supported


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
        ("C$5,000", "5,000 Canadian dollars"),
        ("US$5,000", "a $5,000 fee"),
        ("£5,000", "5,000 pounds"),
        ("5,000 pounds", "5,000 lbs"),
        ("€500", "500 euros 30 days later"),
        ("€1,500", "1 500 €"),
        ("€1,000", "EUR 1.000"),
        ("$0.50", "fifty cents"),
        ("$2-3 million", "$2,000,000 to $3,000,000"),
        ("0.5%", "fifty basis points"),
        ("0.5%", "one-half of one percent"),
        ("$500 a year", "an annual fee of $500, payable monthly"),
        ("$500 a year", "$500"),
        ("2 days", "forty-eight (48) hours"),
        ("3 yrs", "three (3) fiscal years"),
        ("a year and a half", "eighteen months"),
        ("for a year", "twelve months"),
        ("June 1-5, 2020", "June 1, 2020 to 5 June 2020"),
        ("in March", "03/15/2024"),
        ("17:00", "5 p.m."),
        ("50 gigabytes", "50GB"),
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
        ("5,000 Canadian dollars", "US$5,000"),
        ("$5,000 CAD", "$5,000 (USD)"),
        ("5,000 yen", "RMB 5,000"),
        ("5,000 pounds", "$5,000"),
        ("R$5,000", "$5,000"),
        ("50 cents", "$50"),
        ("$5 trillion", "$5"),
        ("$5,000 annually", "Five Thousand Dollars ($5,000) per calendar month"),
        ("$9/user/yr", "a monthly fee of nine dollars ($9)"),
        ("1.5% per annum", "one and one-half percent (1.5%) per month"),
        ("sixty (30) days", "thirty (30) days"),
        ("a month's notice", "sixty days' notice"),
        ("a term of a year", "three years"),
        ("half an hour", "an hour"),
        ("5 seconds", "5 minutes"),
        ("30 work days", "30 days"),
        ("the third anniversary", "the second anniversary"),
        ("by April", "March 2024"),
        ("5:00 a.m.", "5:00 p.m."),
        ("50 TB", "50 GB"),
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
