import numpy as np
import pytest

from clusterlab.choosing.rule import CHANCE, valley, without_steps

SCALES = {"plain": lambda x: x, "standardised": lambda x: (x - 2.7) / 1.3, "log": np.log}


def test_the_valley_by_hand():
    # The means are 0 and 8. The wide bins hold 20, 2 and 30 points, and the narrow ones 20, 2, 30.
    left, right = [-3.5, 3.5, *[0] * 20], [4.5, 11.5, *[8] * 30]
    X, labels = np.array([*left, *right], float)[:, None], np.repeat([0, 1], [22, 32])
    assert valley(X, labels) == pytest.approx((20 - 2) / np.sqrt(20 + 2))


def test_strays_on_the_slopes_do_not_hide_a_narrow_valley():
    group = np.array([*[-2.5, 2.5] * 4, *[0] * 9])
    assert valley(np.r_[group, group + 8][:, None], np.repeat([0, 1], 17)) == pytest.approx(3)


def test_a_cut_through_one_bell_is_a_ridge():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    assert valley(X, (X[:, 0] > 0).astype(int)) < -CHANCE


def test_many_columns_dig_no_valley():
    X = np.random.default_rng(0).normal(size=(60, 2000))
    assert valley(X, np.arange(60) % 2) <= 0


@pytest.mark.parametrize("strays", [[], [2.5, 3.5, 3.1], [3.27] * 60])
@pytest.mark.parametrize("scale", SCALES)
def test_the_step_between_two_ratings_is_no_valley(scale, strays):
    answers = np.r_[np.random.default_rng(0).integers(1, 6, 600), strays]
    X = SCALES[scale](answers)[:, None]
    for low in (1, 4):
        pair = np.isin(answers, [low, low + 1])
        assert valley(X[pair], answers[pair]) > 10
        assert valley(without_steps(X)[pair], answers[pair]) < CHANCE


@pytest.mark.parametrize("decimals", [0, 9])
def test_a_value_far_from_the_rest_keeps_its_valley(decimals):
    running = np.random.default_rng(0).normal(50, 3, 180).round(decimals)
    X = np.r_[np.zeros(120), running][:, None]
    assert abs(without_steps(X) - X).max() < 2


def test_values_that_occur_once_stay_where_they_are():
    X = np.c_[np.random.default_rng(0).normal(size=50), np.arange(50), np.ones(50)]
    np.testing.assert_array_equal(without_steps(X), X)
