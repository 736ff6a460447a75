"""What `segment(x)` finds with no other argument."""

import numpy as np
import pytest
from scipy.signal import lfilter

import tsdisc
from tsdisc import metrics

N = 1200
T = np.arange(N)
BREAKS = [300, 520, 900]
STATE = np.searchsorted(BREAKS, T, "right") % 2


def correlated(rng, r, n=N):
    return lfilter([np.sqrt(1 - r * r)], [1, -r], rng.normal(size=n))


WITHOUT_BREAKS = {
    "white": lambda rng: rng.normal(size=N),
    "short": lambda rng: rng.normal(size=15),
    "correlated": lambda rng: correlated(rng, 0.9),
    "slow under fast": lambda rng: correlated(rng, 0.95, 5000) + rng.normal(size=5000),
    "trend": lambda rng: T / 50 + correlated(rng, 0.6),
    "exact line": lambda rng: T * rng.random(),
    "seasons": lambda rng: T / 100 + 3 * np.sin(T * np.pi / 6) + rng.normal(size=N),
    "heavy tails": lambda rng: rng.standard_t(3, N),
    "coarse rounding": lambda rng: (0.4 * rng.normal(size=N)).round(),
    "rare counts": lambda rng: rng.poisson(0.2, N),
    "copies": lambda rng: rng.normal(size=(N, 1)) + 0.01 * rng.normal(size=(N, 6)),
}
WITH_BREAKS = {
    "steps": ("robust", lambda rng: 3 * STATE + rng.normal(size=N)),
    "no noise": ("robust", lambda rng: STATE * rng.random()),
    "exactly zero when off": ("gaussian", lambda rng: STATE * rng.normal(10, 1, N)),
    "correlated": ("robust", lambda rng: 6 * STATE + correlated(rng, 0.8)),
    "spikes": ("robust", lambda rng: 4 * STATE + rng.normal(size=N) + 50 * (T % 97 == 5)),
    "on a trend": ("linear", lambda rng: 4 * STATE + T / 20 + rng.normal(size=N)),
    "slopes": ("linear", lambda rng: np.cumsum(STATE - 0.5) + rng.normal(size=N)),
    "variance": ("gaussian", lambda rng: (1 + 7 * STATE) * rng.normal(size=N)),
}


@pytest.mark.parametrize("kind", WITHOUT_BREAKS)
def test_noise_trends_and_seasons_have_no_break(kind):
    for seed in range(3):
        assert tsdisc.segment(WITHOUT_BREAKS[kind](np.random.default_rng(seed))).n_segments == 1


@pytest.mark.parametrize("kind", WITH_BREAKS)
def test_changes_are_found_under_the_right_cost(kind):
    cost, make = WITH_BREAKS[kind]
    for seed in range(3):
        result = tsdisc.segment(make(np.random.default_rng(seed)))
        assert result.model.cost_ == cost
        assert metrics.boundary_f1(BREAKS, result.breaks) == 1


@pytest.mark.parametrize(
    ("n", "n_steps", "height", "least"), [(10**5, 200, 3, 0.97), (600, 40, 6, 0.8)]
)
def test_many_steps_are_not_taken_for_correlated_noise(n, n_steps, height, least):
    rng = np.random.default_rng(0)
    truth = np.sort(rng.choice(np.arange(1, n), n_steps, replace=False))
    x = height * (np.searchsorted(truth, np.arange(n), "right") % 2) + rng.normal(size=n)
    assert metrics.boundary_f1(truth, tsdisc.segment(x).breaks) >= least


def test_the_thinned_search_of_a_long_trend_finds_the_exact_breaks(monkeypatch):
    rng = np.random.default_rng(0)
    x = np.cumsum(np.repeat([0.002, -0.003, 0.001], 4000)) + rng.normal(size=12_000)
    exact = tsdisc.segment(x)
    monkeypatch.setattr("tsdisc.segmentation._partition.PAIRS_WITH_NO_ARGUMENTS", 0)
    thinned = tsdisc.segment(x)
    assert (exact.model.is_exact_, thinned.model.is_exact_) == (True, False)
    assert thinned.breaks.tolist() == exact.breaks.tolist()


def test_runs_that_drift_between_exact_zeros_stay_whole_under_the_gaussian_cost():
    rng = np.random.default_rng(0)
    run = np.r_[np.zeros(800), 130 + 30 * np.exp(-np.arange(300) / 60)]
    x = np.tile(run, 12) + 2 * (rng.random(13_200) < 0.05)
    truth = np.flatnonzero(np.diff(x > 50)) + 1
    assert tsdisc.segment(x.round(), cost="gaussian").breaks.tolist() == truth.tolist()


def test_short_jams_are_found_in_a_series_that_varies_by_day():
    rng = np.random.default_rng(0)
    x = 63 + 1.5 * np.sin(np.arange(2500) / 40) + 3 * rng.normal(size=2500)
    x[2100:2111] = rng.normal(25, 10, 11)
    x[2400:2409] = rng.normal(28, 10, 9)
    assert metrics.boundary_recall([2100, 2111, 2400, 2409], tsdisc.segment(x).breaks) == 1


def test_an_exact_staircase_is_not_taken_for_a_line():
    assert tsdisc.segment(np.arange(100) // 20).breaks.tolist() == [20, 40, 60, 80]


def test_the_nile_changes_once():
    assert tsdisc.segment(tsdisc.datasets.load_nile().values).breaks.tolist() == [28]


def test_runs_that_drift_are_not_cut_into_a_staircase():
    rng = np.random.default_rng(0)
    run = np.r_[np.zeros(800), 130 + 30 * np.exp(-np.arange(300) / 60)]
    x = np.tile(run, 12) + 0.3 * rng.normal(size=13_200)
    breaks = tsdisc.segment(x).breaks
    assert metrics.boundary_recall(np.flatnonzero(np.diff(x > 50)) + 1, breaks, margin=0) == 1
    assert len(breaks) <= 12 * 8


def test_a_smooth_curve_is_not_minced_under_the_gaussian_cost():
    x = np.sin(np.arange(4000) / 20) + np.sin(np.arange(4000) / 33)
    assert tsdisc.segment(x, cost="gaussian").n_segments < 40


def test_a_count_finds_changes_in_the_size_of_an_oscillation():
    x = (1 + 5 * STATE.repeat(4))[:, None] * np.sin(np.arange(4 * N)[:, None] / [15, 19, 23])
    assert metrics.boundary_f1(4 * np.array(BREAKS), tsdisc.segment(x, 4).breaks, margin=40) == 1


def test_a_count_in_a_long_trend_needs_no_quadratic_search(monkeypatch):
    rng = np.random.default_rng(0)
    x = np.cumsum(np.repeat([0.002, -0.003, 0.001], 3000)) + rng.normal(size=9000)
    exact = tsdisc.segment(x, 3)
    monkeypatch.setattr("tsdisc.segmentation._partition.MOST_PAIRS_FOR_A_CHOSEN_COST", 0)
    thinned = tsdisc.segment(x, 3)
    assert (exact.model.is_exact_, thinned.model.is_exact_) == (True, False)
    assert thinned.breaks.tolist() == exact.breaks.tolist()
    with pytest.raises(ValueError, match="above the limit"):
        tsdisc.segment(np.resize(x, 2 * 10**6), 3, cost="linear")


@pytest.mark.parametrize("method", ["optimal", "optmerg"])
def test_the_largest_floats_have_finite_means(method):
    x = [4e-24, 1.7e308, 1e47, 1.7e308, -1.7e308]
    assert tsdisc.segment(x, 1, method=method).intervals["mean"] == pytest.approx(1.7e308 / 5)
    assert np.isfinite(tsdisc.segment(x, 2, method=method).intervals["deviation"]).all()
