from itertools import combinations, product
from math import comb, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from tsdisc.binning import (
    EqualFrequency,
    EqualWidth,
    FixedCuts,
    KMeans1D,
    MDLHistogram,
    MixtureBinning,
    Persist,
    SAXBinning,
    SingleLink,
    _mixture,
    apply_cuts,
    gaussian_cuts,
)
from tsdisc.binning._mdl import log_regrets
from tsdisc.binning._mixture import _borders, _Component
from tsdisc.datasets import enduring_states, load_ventilation

METHODS = [
    EqualWidth(),
    EqualFrequency(),
    KMeans1D(),
    MDLHistogram(),
    MixtureBinning(),
    Persist(),
    Persist(divergence="wasserstein", search="exact"),
    SAXBinning(),
    SingleLink(),
]
NOISY, TRUTH, *_ = enduring_states(300, 3, separation=(2, 3))


@pytest.fixture(params=METHODS, ids=repr)
def method(request):
    return lambda n_levels=None, **more: clone(request.param).set_params(n_levels=n_levels, **more)


@pytest.mark.parametrize("n_cuts", [0, 1, 7, 12, 13, 24, 25, 96, 97, 500])
def test_cuts_are_applied_as_by_searchsorted(cpu_level, n_cuts):
    x = np.random.default_rng(n_cuts).integers(-2, 2 * n_cuts + 2, 2 * 1031) / 2
    x[::11] = np.nan
    cuts = np.arange(n_cuts)
    for values in (x, x[::-2], x.astype(np.float32), x[:1]):
        expected = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
        np.testing.assert_array_equal(apply_cuts(values, cuts), expected)


@pytest.mark.parametrize("n_levels", [None, 3, 4])
@pytest.mark.parametrize(
    "x", [NOISY, np.round(NOISY), np.arange(13.0)], ids=["noisy", "tied", "even"]
)
def test_units_and_offsets_change_no_label(method, n_levels, x):
    labels = method(n_levels).fit_transform(x)
    for moved in (x * 0.001, x * 1e-200, x * 1e200, x * np.pi - 7.7, x + 1e9):
        np.testing.assert_array_equal(method(n_levels).fit_transform(moved), labels)


@pytest.mark.parametrize("value", [0.0, 0.1, -1e200])
@pytest.mark.parametrize("n_samples", [1, 3])
def test_a_constant_returns_itself(method, value, n_samples):
    fitted = method(3).fit([value] * n_samples)
    assert fitted.inverse_transform(fitted.transform([value])).tolist() == [value]


def test_fewer_values_than_bins(method):
    fitted = method(10).fit([0.05, 0.05, 0.95])
    assert (np.diff(fitted.cuts_) > 0).all()
    assert fitted.n_levels_ == len(fitted.levels_) == len(fitted.cuts_) + 1
    assert fitted.inverse_transform(fitted.transform([0.05, 0.95])).tolist() == [0.05, 0.95]


@pytest.mark.parametrize("template", METHODS, ids=repr)
@given(
    x=st.lists(st.floats(-1e9, 1e9) | st.sampled_from([0, 1, 1 + 2**-52]), min_size=1, max_size=30),
    n_levels=st.none() | st.integers(1, 8),
)
def test_any_values_give_consistent_bins(template, x, n_levels):
    fitted = clone(template).set_params(n_levels=n_levels)
    labels = fitted.fit_transform(x)
    assert (np.diff(fitted.cuts_) > 0).all()
    assert fitted.n_levels_ <= (n_levels or 100)
    np.testing.assert_array_equal(labels, np.searchsorted(fitted.cuts_, x, side="right"))
    np.testing.assert_array_equal(fitted.transform(fitted.levels_[labels]), labels)


def test_missing_samples_get_no_label(method):
    x = np.append(NOISY, [np.nan] * 5)
    fitted = method(3)
    labels = fitted.fit_transform(pd.Series(x, dtype="Float64"))
    assert labels.tolist() == method(3).fit_transform(NOISY).tolist() + [-1] * 5
    np.testing.assert_array_equal(np.isnan(fitted.inverse_transform(labels)), np.isnan(x))


def test_kinds_of_array(method):
    x = np.round(NOISY * 100)
    expected = method(4).fit(x)
    frozen = x.copy()
    frozen.flags.writeable = False
    kinds = [x.astype(kind) for kind in ("i2", "f4", ">f8")]
    for same in (*kinds, frozen, np.repeat(x, 2)[::2], np.ma.array(x), list(x)):
        fitted = method(4).fit(same)
        np.testing.assert_array_equal(fitted.cuts_, expected.cuts_)
        np.testing.assert_array_equal(fitted.levels_, expected.levels_)


def test_each_column_is_binned_alone(method):
    table = pd.DataFrame({"a": NOISY, "b": NOISY[::-1] ** 2}, index=range(5, 305))
    fitted = method(3).set_output(transform="pandas")
    expected = table.apply(method(3).fit_transform)
    pd.testing.assert_frame_equal(fitted.fit_transform(table), expected)
    np.testing.assert_array_equal(fitted.cuts_[1], method(3).fit(table["b"]).cuts_)
    with pytest.raises(ValueError, match="columns"):
        fitted.transform(table[["b", "a"]])


@pytest.mark.parametrize("inverse", ["mean", "median"])
def test_levels_are_those_of_the_training_values(method, inverse):
    fitted = method(3, inverse=inverse)
    labels = fitted.fit_transform(NOISY)
    expected = pd.Series(NOISY).groupby(labels).transform(inverse)
    np.testing.assert_allclose(fitted.inverse_transform(labels), expected)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: EqualWidth(3).fit([1, np.inf]), r"X\[1\] is infinite"),
        (lambda: EqualWidth(3).fit([np.nan]), "missing"),
        (lambda: EqualWidth(0).fit([1]), "n_levels"),
        (lambda: EqualWidth(10**9).fit([1]), "limit"),
        (lambda: EqualWidth(2).fit([-1e308, 1e308]), "too large"),
        (lambda: EqualWidth(2).transform([1]), "not fitted"),
        (lambda: EqualWidth(2).fit([1, 2]).inverse_transform([2]), "from -1 to 1"),
        (lambda: FixedCuts([2, 1]).fit([1]), "rise"),
        (lambda: FixedCuts([1], n_levels=3).fit([1]), "2 bins"),
        (lambda: FixedCuts([[1], [2]]).fit([1]), "2 lists"),
        (lambda: MDLHistogram(precision=0).fit([1, 2]), "precision"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_in_a_grid_search():
    pipeline = make_pipeline(KMeans1D(), LogisticRegression())
    search = GridSearchCV(pipeline, {"kmeans1d__n_levels": [1, 3]}, cv=2)
    assert search.fit(NOISY[:, None], TRUTH).best_params_ == {"kmeans1d__n_levels": 3}


@pytest.mark.parametrize(
    ("ours", "theirs"), [(EqualWidth, "uniform"), (EqualFrequency, "quantile")]
)
def test_against_scikit_learn(ours, theirs):
    pytest.importorskip("sklearn", "1.7")  # the first with quantile_method
    for n_levels, x in product((2, 7, 10), (NOISY, enduring_states(60_000).values)):
        peer = KBinsDiscretizer(n_levels, encode="ordinal", strategy=theirs)
        peer.set_params(quantile_method="averaged_inverted_cdf")
        labels = ours(n_levels).fit_transform(x[:, None])
        np.testing.assert_array_equal(labels, peer.fit_transform(x[:, None]))


@pytest.mark.parametrize("n_levels", [1, 2, 5, 40, 200])
def test_means_of_the_bins_on_each_build(cpu_level, n_levels):
    x = np.sort(enduring_states(3001).values)
    x[::13] = np.nan
    fitted = EqualWidth(n_levels)
    labels = fitted.fit_transform(x)
    expected = pd.Series(x).groupby(labels).transform("mean")
    np.testing.assert_allclose(fitted.inverse_transform(labels), expected)


def test_equal_width_cuts_are_round_and_empty_bins_stay():
    fitted = EqualWidth(10).fit([0.0, 1.0])
    assert fitted.cuts_.tolist() == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    assert fitted.transform([0.3, 0.6, 0.7]).tolist() == [3, 6, 7]
    assert EqualWidth(4).fit([-0.1, 0.3]).cuts_.tolist() == [0, 0.1, 0.2]
    assert EqualWidth(3).fit([0.1, 1.0]).levels_.tolist() == [0.1, 0.55, 1.0]


def test_equal_frequency_with_ties():
    assert EqualFrequency(3).fit_transform([0] * 8 + [1, 2]).tolist() == [0] * 8 + [1, 2]
    mostly_off = np.append(np.zeros(70_000), 1 + np.arange(30_000))
    sizes = np.bincount(EqualFrequency(4).fit_transform(mostly_off))
    np.testing.assert_allclose(sizes, [70_000, 10_000, 10_000, 10_000], atol=5)


@given(st.lists(st.integers(1, 9), min_size=4, max_size=8))
def test_equal_frequency_is_as_even_as_ties_allow(counts):
    x = np.repeat(np.arange(len(counts)), counts)
    every = combinations(np.cumsum(counts)[:-1], 2)
    best = min(np.sum(np.diff([0, *edges, len(x)]) ** 3) for edges in every)
    assert np.sum(np.bincount(EqualFrequency(3).fit_transform(x)) ** 3) == best


def test_sax_cuts():
    np.testing.assert_allclose(gaussian_cuts(5), stats.norm.ppf([0.2, 0.4, 0.6, 0.8]))
    expected = np.searchsorted(gaussian_cuts(5), stats.zscore(NOISY))
    np.testing.assert_array_equal(SAXBinning(5).fit_transform(NOISY), expected)
    assert SAXBinning(5).fit_transform([0.1] * 3).tolist() == [2] * 3


def test_fixed_cuts():
    assert FixedCuts([0, 10]).fit_transform([-1, 0, 10, np.nan]).tolist() == [0, 1, 2, -1]
    assert FixedCuts([[0], [1, 2]]).fit_transform([[2, 2], [-1, 1]]).tolist() == [[1, 2], [0, 1]]


def test_mixture_against_scikit_learn():
    x = enduring_states(3000, 3, separation=(1.5, 2)).values
    peer = GaussianMixture(3, tol=1e-8, max_iter=1000, random_state=0).fit(x[:, None])
    expected = np.argsort(np.argsort(peer.means_[:, 0]))[peer.predict(x[:, None])]
    assert np.mean(MixtureBinning().fit_transform(x) == expected) > 0.998


def test_a_mixture_of_a_long_series():
    x, truth, *_ = enduring_states(100_000, 3, separation=(3, 4))
    assert np.mean(MixtureBinning(3).fit_transform(x) == truth) > 0.998


def test_a_mixture_does_not_settle_on_rounded_values():
    assert np.mean(MixtureBinning(3, n_init=10).fit_transform(np.round(NOISY)) == TRUTH) > 0.9


def test_a_component_that_is_outweighed_gets_no_bin():
    parts = [_Component(0.4, 0, 1), _Component(0.01, 1, 0.8), _Component(0.59, 3, 4)]
    _, cut = _borders(parts)
    assert 0.4 * stats.norm.pdf(cut) == pytest.approx(0.59 * stats.norm.pdf(cut, 3, 2))
    assert 0 < cut < 3


def test_single_link():
    assert SingleLink().fit_transform([1, 2, 7, 9, 10, 11]).tolist() == [0, 0, 1, 1, 1, 1]
    assert SingleLink(3).fit_transform([1, 2, 7, 9, 10, 11]).tolist() == [0, 0, 1, 2, 2, 2]
    # 12 to 33 is wider than its gap, yet tight and full: the entropy rule halves it.
    x = [0, 12, *range(22, 34), 44, 57]
    assert SingleLink().fit_transform(x).tolist() == [0] + [1] * 6 + [2] * 7 + [3, 4]


def test_single_link_against_scipy():
    from scipy.cluster.hierarchy import fcluster, linkage

    theirs = fcluster(linkage(NOISY[:, None], "single"), 9, "maxclust")
    assert len(set(zip(SingleLink(9).fit_transform(NOISY), theirs, strict=True))) == 9


def regret(n, n_bins):
    """The sum of the best likelihoods of all data, with the first bin's count split off."""
    if n_bins == 1 or n == 0:
        return 1
    return sum(
        comb(n, h) * (h / n) ** h * (1 - h / n) ** (n - h) * regret(n - h, n_bins - 1)
        for h in range(n + 1)
    )


def test_regrets():
    np.testing.assert_allclose(np.exp(log_regrets(9, 5)), [regret(9, k) for k in range(1, 6)])
    assert np.exp(log_regrets(900, 2)[1]) == pytest.approx(regret(900, 2))


@pytest.mark.parametrize("seed", range(5))
def test_mdl_against_all_histograms(seed):
    rng = np.random.default_rng(seed)
    x = np.repeat(rng.choice(12, 5, replace=False), rng.integers(1, 30, 5))
    low, *candidates, high = np.union1d(x - 0.5, x + 0.5)

    def code_length(cuts):
        counts, edges = np.histogram(x, [low, *cuts, high])
        fit = np.sum(counts * np.log(np.maximum(counts, 1) / len(x) / np.diff(edges)))
        return log_regrets(len(x), len(counts))[-1] + log(comb(np.ptp(x), len(cuts))) - fit

    every = (cuts for k in range(len(candidates) + 1) for cuts in combinations(candidates, k))
    ours = MDLHistogram(precision=1).fit(x).cuts_
    assert code_length(ours) == pytest.approx(min(map(code_length, every)))


@pytest.mark.parametrize("n_samples", [30, 300, 3000])
def test_mdl_finds_no_structure_in_even_noise(n_samples):
    assert MDLHistogram().fit(np.random.default_rng(0).random(n_samples)).n_levels_ == 1


def test_mdl_finds_the_steps_of_a_density():
    rng = np.random.default_rng(0)
    x = np.r_[rng.uniform(0, 1, 20_000), rng.uniform(1, 4, 10_000), rng.uniform(6, 7, 5000)]
    np.testing.assert_allclose(MDLHistogram().fit(x).cuts_, [1, 4, 6], atol=0.03)


@pytest.mark.parametrize("method", [KMeans1D, MixtureBinning])
def test_a_wide_or_skewed_level_is_one_bin(method):
    ventilation = method().fit(load_ventilation().values)
    np.testing.assert_allclose(ventilation.levels_, [0.004, 0.083, 0.415], atol=0.005)
    rng = np.random.default_rng(0)
    level = rng.integers(3, size=3000)
    uneven = np.array([0, 5, 20])[level] + np.array([0.01, 0.3, 2])[level] * rng.normal(size=3000)
    assert (method().fit_transform(uneven) == level).mean() > 0.999
    for skewed in (rng.lognormal(size=3000), rng.poisson(4, 3000)):
        assert method().fit(skewed).n_levels_ == 1


def test_a_mixture_component_of_almost_no_weight_is_overtaken_without_overflow():
    low, high = (_mixture._Component(*np.array(part)) for part in ([1e-320, 0, 1], [1, 1, 1]))
    assert _mixture._overtaking(low, high) == pytest.approx(0.5 + np.log(1e-320))
