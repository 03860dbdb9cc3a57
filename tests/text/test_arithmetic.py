import pytest

from redraft.text.arithmetic import calculations


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("So 3 + 4 = {}.", "7", "8"),
        ("1. 2 + 3 * 4 = {}", "14", "20"),
        ("- (2 + 3) × 4 = **{}**", "20", "14"),
        ("Step 2: 7 x $3 = ${} in all", "21", "22"),
        ("7 pens * $3 per pen = ${}", "21", "22"),
        ("3 apples + 4 pears = {} fruits (so far)", "7", "6"),
        ("60 km/h * 2 h = {} km", "120", "130"),
        ("Total = 1,200 + 300 = {}", "1,500", "1,400"),
        ("0.1 + 0.2 = {}", "0.3", "0.4"),
        ("10 / 3 = {}", "3.33", "3.35"),
        ("7 ÷ 2 = {}", "3.5", "3"),
        ("1.5 * 1.5 = {}", "2.25", "2.5"),
        ("22 * 49 ≈ {}", "1100", "1500"),
        ("20% of 50 = {}", "10", "15"),
        ("1 / 4 = {}%", "25", "25.5"),
        ("1 / 4 * 100 = {}%", "25", "30"),
        ("5 − 8 = {}", "-3", "3"),
        ("2^10 = {}", "1024", "1000"),
        ("2**3 + 3² = {}", "17", "16"),
        ("2(3 + 4) = {}", "14", "10"),
        ("1/2 + 1/3 = {}", "5/6", "2/5"),
        (r"\(\frac{{12}}{{4}} \times 2 = {}\)", "6", "8"),
        (r"$3 \cdot 4 = {}$", "12", "13"),
        ("The change (50 - 21 = {}) is due", "29", "31"),
        ("She has a total of 5 + 6 = {} eggs", "11", "12"),
        ("3 + 4 = {} * 2 = 14", "7", "8"),
        ("2 * 3 + 4 = {} + 4 = 10", "6", "5"),
        ("17 / 5 = {} remainder 2", "3", "5"),
        ("3 + 4 = {}, and 2 * 2 = 4", "7", "9"),
        ("10 / 3 = {}", "3.3", "3.4"),
        ("7 times 3 equals {}", "21", "24"),
        ("Total = 7 * 3\n      = {}", "21", "24"),
        ("3 hours * $20/hour = ${}", "60", "50"),
        ("20% of 50 is (20/100) * 50 = {}", "10", "12"),
        ("3 * $30 = $<<3*30=90>>{}", "90", "80"),
        (r"80 \text{{ apples}} \times 20 \text{{ g}} = {} \text{{ g}}", "1{,}600", "1500"),
        ("3 + 4 = {}!", "7", "9"),
    ],
)
def test_a_sum_is_recomputed(text, right, wrong):
    assert {calculation.right for calculation in calculations(text.format(right))} == {True}
    assert not all(calculation.right for calculation in calculations(text.format(wrong)))


@pytest.mark.parametrize(
    "text",
    [
        "2x + 3 + 4 = 11",
        "x - 3 + 4 = 11",
        "price - 3 + 4 = 11",
        "2 * cost + 3 = 11",
        "2 apples + 3 = 11 - y",
        "3 + 4 = 2y",
        "60 minutes = 1 hour",
        "2 hours + 30 minutes = 150 minutes",
        "3 * 50 cents = $1.50",
        "2 dozen + 3 = 27",
        "500,000 * 4 = 2 million",
        "$50 + 10% = $55",
        "9:30 + 45 = 10:15",
        "1 1/2 + 1 = 2.5",
        "1,5 + 2,5 = 4",
        "half of 10 + 2 = 7",
        "1/2 of 10 + 2 = 7",
        "sqrt(9 + 16) = 5",
        "√(9 + 16) = 5",
        "f(1 + 2) = 9",
        "3! + 1 = 7",
        "|3 - 5| = 2",
        "9 + 5 = 2 (mod 12)",
        "17 % 5 + 1 = 3",
        "3 + 4 <= 8, 3 + 4 != 9",
        "1 / 0 = 5",
        "9^9^9^9 = 1",
        "(" * 5000 + "1 + 1" + ")" * 5000 + " = 2",
    ],
    ids=lambda text: text[:30],
)
def test_what_code_cannot_read_for_certain_is_never_called_wrong(text):
    assert all(calculation.right for calculation in calculations(text))
