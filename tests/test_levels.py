"""The default method of discretize, against the truth of generated series."""

import level_cases
import numpy as np
import pandas as pd
import pytest

import tsdisc
from tsdisc import datasets, discretize
from tsdisc._levels.correlation import correlation_times
from tsdisc._levels.spread import LEAST_DIVERGENCE, gain_in_spread
from tsdisc.hmm._emissions import Robust
from tsdisc.hmm._problem import as_samples
from tsdisc.metrics import adjusted_rand_index, matched_accuracy
from tsdisc.preprocess._windows import running_median

TWO = np.repeat([0, 1, 0, 1, 0], 200)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def noisy(rng):
    return TWO + 0.1 * rng.standard_normal(len(TWO))


@pytest.mark.parametrize("family", level_cases.FAMILIES)
def test_the_levels_under_each_kind_of_noise(family, rng):
    counts, accuracies = [], []
    for k in (2, 3, 4, 5):
        x, truth = level_cases.FAMILIES[family](rng, k)
        result = discretize(x)
        counts.append(result.n_levels == k)
        accuracies.append(matched_accuracy(truth, result.labels))
    assert sum(counts) >= 3
    assert np.mean(accuracies) > 0.96


@pytest.mark.parametrize("kind", sorted(set(level_cases.ONE_LEVEL) - {"wave"}))
def test_noise_alone_is_one_level(kind, rng):
    assert discretize(level_cases.ONE_LEVEL[kind](rng, 2000)).n_levels == 1


@pytest.mark.parametrize("n", [2, 3, 5, 8, 20, 100])
def test_a_little_noise_is_one_level(n, rng):
    assert {discretize(rng.standard_normal(n)).n_levels for _ in range(5)} == {1}


@pytest.mark.parametrize("family", level_cases.TABLES)
@pytest.mark.parametrize("k", [1, 2])
def test_the_modes_of_a_table(family, k, rng):
    x, truth = level_cases.TABLES[family](rng, k)
    result = discretize(x)
    assert result.n_levels == k
    assert matched_accuracy(truth, result.labels) > 0.97


def test_text_alone_may_tell_the_modes_apart(rng):
    frame = pd.DataFrame({"a": rng.standard_normal(1000), "s": np.where(TWO, "on", "off")})
    assert matched_accuracy(TWO, discretize(frame).labels) == 1


@pytest.mark.parametrize(
    ("x", "labels", "levels"),
    [
        ([1, 1, 2, 2], [0, 0, 1, 1], [1, 2]),
        ([5, 5, 5, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 5]),
        ([0, 1] * 4, [0, 1] * 4, [0, 1]),
        ([1, 2, 3], [0, 0, 0], [2]),
    ],
)
def test_short_exact_series(x, labels, levels):
    result = discretize(x)
    assert (result.labels.tolist(), result.levels.tolist()) == (labels, levels)
    assert not result.outliers.any()


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_staircase_keeps_every_step(noise, rng):
    truth = np.repeat(np.arange(20), 50)
    np.testing.assert_array_equal(discretize(truth + rng.normal(0, noise, 1000)).labels, truth)


def test_a_far_burst_does_not_hide_the_other_levels(noisy):
    noisy[300:310] += 500
    np.testing.assert_allclose(discretize(noisy).levels, [0, 1, 501], atol=0.1)


@pytest.mark.parametrize("value", [-9999, 7, 1e200])
def test_spikes_and_sentinels_are_outliers(noisy, value):
    noisy[5::37] = value
    result = discretize(noisy)
    np.testing.assert_array_equal(result.labels, TWO)
    np.testing.assert_array_equal(result.outliers, noisy == value)


@pytest.mark.parametrize("code", [-9999, -3.4e38])
def test_a_long_run_of_a_sentinel_has_no_label(noisy, code):
    noisy[250:350] = code
    np.testing.assert_array_equal(discretize(noisy).labels, np.where(noisy < -5, -1, TWO))


def test_a_machine_that_is_seldom_off_reads_no_sentinel(rng):
    is_on = np.arange(3000) % 1000 >= 100
    np.testing.assert_array_equal(discretize(is_on * rng.normal(230, 2, 3000)).labels, is_on)


def test_a_fridge_that_reads_zero_with_flickers_has_two_levels(rng):
    is_on = np.arange(28 * 400) % 400 >= 295
    watts = np.where(is_on, 130 + 4 * rng.standard_normal(len(is_on)), 0).round()
    watts[~is_on & (rng.random(len(is_on)) < 0.02)] = 2
    watts[295::400] = 900  # the compressor's start
    averaged = np.convolve(watts, np.ones(4) / 4)[: len(watts)].round()
    for result in map(discretize, (watts, np.column_stack([watts, averaged]))):
        assert result.n_levels == 2
        assert np.count_nonzero(result.intervals["label"] == 1) == 28


def test_the_ventilation_units():
    first, second = (discretize(datasets.load_ventilation(unit).values) for unit in (0, 1))
    np.testing.assert_allclose(first.levels, [0.004, 0.083, 0.415], atol=0.003)
    assert second.n_levels == 2


@pytest.mark.parametrize("k", [2, 3, 5])
def test_a_given_count_is_no_worse_than_k_means_or_the_free_count(k, rng):
    x, truth = level_cases.with_noise(level_cases.white, gap=(2, 4))(rng, k)
    given, free, k_means = discretize(x, k), discretize(x), discretize(x, k, method="kmeans")
    scores = [adjusted_rand_index(truth, r.labels) for r in (given, free, k_means)]
    assert scores[0] == max(scores)


@pytest.mark.parametrize("k", [2, 3, 5, 12])
def test_every_level_asked_for_is_used(k, rng):
    result = discretize(rng.standard_normal(1000), k)
    assert np.unique(result.labels).tolist() == list(range(k))
    assert (np.diff(result.levels) > 0).all()


def test_equal_values_are_not_split_to_reach_a_count():
    np.testing.assert_array_equal(discretize(5.0 * TWO, 3).labels, TWO)


def test_a_surplus_level_goes_to_the_outliers_rather_than_into_the_noise(noisy):
    noisy[100:102] = -5
    np.testing.assert_array_equal(discretize(noisy, 3).labels, np.where(noisy < -4, 0, TWO + 1))


def test_the_evidence_peaks_at_the_count(rng):
    evidence = discretize(level_cases.FAMILIES["white"](rng, 3)[0]).model.evidence_
    assert evidence[3] == 0
    assert {1, 2, 4} <= set(evidence)
    assert all(score < 0 for count, score in evidence.items() if count != 3)


def test_confidence_is_the_chance_of_being_right(rng):
    x, truth = level_cases.with_noise(level_cases.white, n=30000, gap=(1.5, 2))(rng, 3)
    result = discretize(x)
    for low, high in [(0.5, 0.8), (0.8, 0.95), (0.95, 1.01)]:
        rows = (low <= result.confidence) & (result.confidence < high)
        right = np.mean(result.labels[rows] == truth[rows])
        assert right == pytest.approx(result.confidence[rows].mean(), abs=0.05)


def test_a_long_series_keeps_a_level_seen_once(rng):
    x, truth = level_cases.with_noise(level_cases.white, n=300_000)(rng, 2)
    x[123_456:123_496] = x.max() + 3 + rng.standard_normal(40)
    result = discretize(x)
    np.testing.assert_array_equal(np.flatnonzero(result.labels == 2), np.arange(123_456, 123_496))
    assert np.mean(result.labels == truth) > 0.99


def test_a_slight_rare_level_is_none_in_a_long_series_either(rng):
    is_on = np.arange(400_000) % 1200 >= 900
    watts = np.where(is_on, 130 + 4 * rng.standard_normal(len(is_on)), 0).round()
    watts[(np.arange(len(watts)) % 12_000 - 300) // 20 == 0] = 8  # the lamp
    np.testing.assert_array_equal(discretize(watts).labels, is_on)


def test_slow_levels_and_slow_drift_in_a_long_series(rng):
    noise = level_cases.correlated(rng, 300_000, 0.9)
    clean, truth = level_cases.steps(rng, 3, len(noise), (5000, 20000), (6, 8))
    assert np.mean(discretize(clean + noise).labels == truth) > 0.999
    assert discretize(noise + np.linspace(0, 10, len(noise))).n_levels == 1


@pytest.mark.parametrize(
    ("runs", "topology", "labels"),
    [
        ([0, 1, 2] * 3, "cyclic", [0, 1, 2] * 3),
        ([0, 2, 1] * 3, "cyclic", [0, 1, 2] * 3),
        ([0, 1, 2, 1] * 3, "cyclic", [0, 1, 2, 3] * 3),
        ([2, 0, 2], "left_right", [0, 1, 2]),
        ([0, 1, 2, 1] * 3, [[1, 1, 0], [1, 1, 1], [0, 1, 1]], [0, 1, 2, 1] * 3),
    ],
)
def test_a_topology_gets_as_many_states_as_it_needs(runs, topology, labels, rng):
    result = discretize(
        np.repeat(runs, 100) + rng.normal(0, 0.1, 100 * len(runs)), topology=topology
    )
    np.testing.assert_array_equal(result.labels, np.repeat(labels, 100))


def test_a_minimum_duration_leaves_no_sample_without_a_label(noisy):
    result = discretize(noisy, min_duration=250)
    assert result.labels.min() == 0
    assert (result.intervals["stop"] - result.intervals["start"]).min() >= 250


@pytest.mark.parametrize("seed", range(3))
def test_the_seasons_of_seattle(seed):
    time, weather = datasets.load_seattle()
    result = discretize(weather, 4, topology="cyclic", min_duration=30, random_state=seed)
    assert 16 <= len(result.intervals) <= 18
    assert matched_accuracy(pd.DatetimeIndex(time).month % 12 // 3, result.labels) >= 0.7


def test_a_table_streams_and_survives_storage(rng, tmp_path):
    x, _ = level_cases.table(rng, 3)
    result = discretize(x)
    tsdisc.save(result.model, tmp_path / "m.json")
    loaded = tsdisc.load(tmp_path / "m.json")
    np.testing.assert_array_equal(loaded.apply(x).confidence, result.confidence)
    assert np.mean(loaded.stream().update(x) == result.labels) > 0.98


@pytest.mark.parametrize("window", [3, 5])
def test_running_median(window, rng):
    from scipy.ndimage import median_filter

    x = rng.standard_normal(50)
    np.testing.assert_array_equal(
        running_median(x, window), median_filter(x, window, mode="mirror")
    )


@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
def test_correlation_time_of_an_autoregression(rho, rng):
    found = correlation_times(level_cases.correlated(rng, 100_000, rho)[:, None])
    assert found[0] == pytest.approx((1 + rho) / (1 - rho), rel=0.2)


def test_gain_in_spread_is_the_likelihood_ratio(rng):
    is_second = np.arange(20_000) >= 10_000
    values = rng.standard_normal((20_000, 2))
    values[is_second, 0] *= 4
    turned = values @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    expected = 20_000 * (np.log(17 / 2 / 4) / 2 - LEAST_DIVERGENCE)
    assert gain_in_spread(turned, is_second, np.full(2, 1e-6), np.zeros(2)) == pytest.approx(
        expected, rel=0.1
    )


@pytest.mark.usefixtures("cpu_level")
@pytest.mark.parametrize("width", [1, 3])
def test_robust_emissions_against_scipy(width, rng):
    from scipy import stats

    x = rng.standard_t(2, (203, width))
    x[rng.random(x.shape) < 0.1] = np.nan
    means, scales = rng.normal(size=(3, width)), rng.uniform(0.5, 2, (3, width))
    reach, share, powers = np.full(width, 5.0), np.full(width, 0.1), rng.uniform(0.2, 1, width)
    family = Robust(means, scales, 0 * scales, 0 * reach, reach, share, powers)
    cores = 0.9 * stats.t.pdf(x[:, None], 7, means, scales)
    densities = cores + 0.1 * stats.cauchy.pdf(x[:, None], 0, 5)

    kernel, table = family.kernel(), np.empty((203, 3))
    kernel.tabulate(as_samples(x), 0, table)
    np.testing.assert_allclose(table, np.nansum(powers * np.log(densities), axis=2), atol=1e-11)

    posteriors, statistics = rng.dirichlet(np.ones(3), 203), np.zeros(kernel.n_statistics)
    kernel.add_statistics(as_samples(x), 0, posteriors, statistics)
    weights = posteriors[..., None] * cores / densities / (7 + ((x[:, None] - means) / scales) ** 2)
    expected = np.nansum(weights * x[:, None], axis=0) / np.nansum(weights, axis=0)
    np.testing.assert_allclose(family.updated(statistics).means, expected, atol=1e-11)
