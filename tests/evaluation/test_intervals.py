import math
from itertools import product

import pytest
from pytest import approx

from redraft.evaluation.intervals import difference, gain, mean, rate


def paired(wins, losses, same=0):
    return gain([False] * wins + [True] * (losses + same), [True] * wins + [False] * losses + [True] * same)


def ends(estimate):
    return estimate["low"], estimate["high"]


@pytest.mark.parametrize(
    ("count", "of", "expected"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))]
)
def test_a_rate_has_wilsons_interval(count, of, expected):
    assert ends(rate(count, of)) == approx(expected, abs=1e-4)


def test_nothing_has_no_rate_and_one_value_no_interval():
    assert (rate(0, 0), mean([3.0])) == (None, None)


def test_a_gain_has_the_interval_that_the_statpsych_manual_gives():
    assert ends(paired(26, 4, same=18)) == approx((0.2548067, 0.6251933))


def test_the_p_value_is_the_exact_binomial_one():
    assert paired(1, 7, same=13)["p_value"] == 2 * (1 + 8) / 256
    assert paired(3, 3)["p_value"] == paired(0, 0, same=5)["p_value"] == 1
    assert paired(1500, 0)["p_value"] < 1e-300


@pytest.mark.parametrize(
    ("wins", "losses", "same", "noise"), [(4, 0, 0, True), (5, 0, 35, True), (6, 0, 14, False), (0, 8, 2, False)]
)
def test_a_few_flips_are_within_noise(wins, losses, same, noise):
    assert paired(wins, losses, same)["within_noise"] is noise


@pytest.mark.parametrize(("win", "loss"), [(0.05, 0.05), (0.2, 0.0), (0.3, 0.1), (0.5, 0.5), (0.15, 0.02)])
def test_on_fifteen_cases_the_interval_covers_the_truth_and_noise_is_seldom_called_a_gain(win, loss):
    covered = claimed = 0
    for wins, losses in product(range(16), repeat=2):
        if (same := 15 - wins - losses) >= 0:
            ways = math.comb(15, wins) * math.comb(15 - wins, losses)
            chance, found = ways * win**wins * loss**losses * (1 - win - loss) ** same, paired(wins, losses, same)
            covered += chance * (found["low"] <= win - loss <= found["high"])
            claimed += chance * (not found["within_noise"])
    assert covered >= 0.94
    assert win != loss or claimed <= 0.05


def test_a_difference_of_rates_has_newcombes_interval():
    assert ends(difference(rate(56, 70), rate(48, 80))) == approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(("size", "t"), [(2, 12.7062), (3, 4.3027), (6, 2.5706), (11, 2.2281), (121, 1.9799)])
def test_a_mean_has_students_interval(size, t):
    # These values have a mean and a standard error of 1.
    assert ends(mean([size] + [0] * (size - 1))) == approx((1 - t, 1 + t), abs=1e-4)
