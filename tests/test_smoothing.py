import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, signal
from sklearn.tree import DecisionTreeRegressor

from tsdisc._series import as_series
from tsdisc._smoothing import SMOOTHERS, smooth_series
from tsdisc.datasets import enduring_states
from tsdisc.preprocess import (
    FrameMean,
    Lag,
    MovingAverage,
    RunningMedian,
    SavitzkyGolay,
    TreeSmoother,
)

X = enduring_states(200).values


def smoothed(x, smooth):
    series = as_series(x)
    return series.to_user(smooth_series(series, smooth).values[:, 0])


@pytest.mark.parametrize("window", [1, 3, 21, 199])
def test_against_scipy(cpu_level, window):
    means = ndimage.uniform_filter1d(X, window, mode="mirror")
    np.testing.assert_allclose(MovingAverage(window).fit_transform(X), means)
    medians = ndimage.generic_filter(X, np.median, window, mode="mirror")
    np.testing.assert_array_equal(RunningMedian(window).fit_transform(X), medians)
    curve = signal.savgol_filter(X, window, min(2, window - 1))
    np.testing.assert_allclose(SavitzkyGolay(window).fit_transform(X), curve, atol=1e-9)


def test_medians_of_ties_and_of_wide_windows(cpu_level):
    x = np.round(enduring_states(1501).values)
    for window in (5, 63, 601):
        medians = ndimage.generic_filter(x, np.median, window, mode="mirror")
        np.testing.assert_array_equal(RunningMedian(window).fit_transform(x), medians)


def test_a_spike_leaves_no_trace_beyond_its_window():
    x = np.r_[np.full(20, 0.1), 1e18, np.full(20, 0.1)]
    assert np.flatnonzero(MovingAverage(5).fit_transform(x) != 0.1).tolist() == [18, 19, 20, 21, 22]


def test_the_tree_against_scikit_learn():
    time = np.arange(200)[:, None]
    expected = DecisionTreeRegressor(max_leaf_nodes=8).fit(time, X).predict(time)
    np.testing.assert_allclose(TreeSmoother(25).fit_transform(X), expected)
    np.testing.assert_allclose(TreeSmoother(n_segments=8).fit_transform(X), expected)


def test_frames_keep_their_places_around_gaps():
    x = [1, 3, np.nan, np.nan, np.nan, 5, 7]
    np.testing.assert_array_equal(FrameMean(2).fit_transform(x), [2, 2, *x[2:]])


@pytest.mark.parametrize("name", SMOOTHERS)
def test_nothing_crosses_a_hole_or_a_sequence(name):
    first, second = X[:83], X[83:] + 50
    expected = np.append(smoothed(first, name), smoothed(second, name))
    assert not np.allclose(expected[:83], first)
    np.testing.assert_array_equal(np.concatenate(smoothed([first, second], name)), expected)
    time = pd.to_datetime(np.r_[0:83, 9000:9117], unit="m")
    with_hole = pd.Series(np.append(first, second), time)
    np.testing.assert_array_equal(smoothed(with_hole, name), expected)
    np.testing.assert_array_equal(smoothed(with_hole[::-1], name), expected[::-1])
    np.testing.assert_array_equal(
        smoothed(with_hole, (name, "7min")), smoothed(with_hole, (name, 7))
    )


@pytest.mark.parametrize("name", SMOOTHERS)
def test_gaps_constants_units_and_short_series(name):
    x = np.where(np.arange(200) % 7 == 0, np.nan, X)
    expected = smoothed(x, name)
    np.testing.assert_array_equal(np.isnan(expected), np.isnan(x))
    for scale in (1e-200, 1e200):
        np.testing.assert_allclose(smoothed(x * scale, name) / scale, expected)
    np.testing.assert_allclose(smoothed(x + 1e9, name) - 1e9, expected, atol=1e-6)
    for n in (1, 2, 4, 30):
        assert smoothed([0.1] * n, (name, 10**12)).tolist() == [0.1] * n


def test_a_step_of_the_user_is_left_unfitted():
    step = RunningMedian(9)
    np.testing.assert_array_equal(smoothed(X, step), smoothed(X, ("median", 9)))
    assert not hasattr(step, "n_features_in_")


@pytest.mark.parametrize(
    ("smooth", "cause"),
    [("blur", "one of"), (5, "a name"), (("mean", 0), "window"), (Lag([1, 2]), "variables")],
)
def test_bad_options(smooth, cause):
    with pytest.raises(ValueError, match=cause):
        smoothed(X, smooth)
