from itertools import combinations

import numpy as np
import pytest

from tsdisc.binning import KMeans1D
from tsdisc.binning._kmeans import optimal_cuts, optimal_partitions
from tsdisc.datasets import enduring_states, white_noise


def squared_error(values, weights, edges):
    parts = zip(np.split(values, edges), np.split(weights, edges), strict=True)
    return sum(w @ (x - np.average(x, weights=w)) ** 2 for x, w in parts)


@pytest.mark.parametrize("seed", range(12))
def test_every_count_against_all_partitions(cpu_level, seed):
    rng = np.random.default_rng(seed)
    values = np.unique(rng.integers(12, size=8) if seed % 2 else rng.standard_cauchy(8)) * 1.0
    weights = rng.integers(1, 4, len(values)) * 1.0
    found = optimal_cuts(values, weights, 20)
    assert len(found) == len(values)
    for n_cuts, cuts in enumerate(found):
        every = combinations(range(1, len(values)), n_cuts)
        least = min(squared_error(values, weights, list(edges)) for edges in every)
        ours = squared_error(values, weights, np.searchsorted(values, cuts))
        assert ours == pytest.approx(least)


@pytest.mark.parametrize("law", ["standard_normal", "standard_cauchy", "random", "exponential"])
def test_against_the_plain_programme(cpu_level, law):
    rng = np.random.default_rng(1)
    values, weights = np.sort(getattr(rng, law)(size=501)), rng.uniform(0.1, 9, 501)
    w, s, q = (np.append(0, np.cumsum(weights * values**power)) for power in range(3))
    j, i = np.triu_indices(502, 1)
    cost = np.full((502, 502), np.inf)
    cost[j, i] = q[i] - q[j] - (s[i] - s[j]) ** 2 / (w[i] - w[j])
    best = cost[0]
    for error in optimal_partitions(values, weights, 30).errors:
        assert error * np.ptp(values) ** 2 == pytest.approx(best[-1])
        best = (best[:, None] + cost).min(axis=0)


def test_the_case_that_traps_lloyd():
    assert KMeans1D(2).fit_transform([-2, 0, 1]).tolist() == [0, 1, 1]
    assert KMeans1D(2).fit([1, 2, 7, 8]).cuts_.tolist() == [4.5]


@pytest.mark.parametrize("outlier", [-1e9, 1e9])
def test_a_far_outlier_leaves_the_other_bins_exact(outlier):
    x = white_noise(2000)
    labels = KMeans1D(5).fit_transform(np.append(x, outlier))[:-1]
    np.testing.assert_array_equal(labels - labels.min(), KMeans1D(4).fit_transform(x))


def test_the_count_is_found():
    for n_levels in range(1, 7):
        x = enduring_states(3000, n_levels, separation=(3, 4)).values
        assert KMeans1D().fit(x).n_levels_ == n_levels
    assert KMeans1D().fit([0, 1] * 50).n_levels_ == 2
