from functools import cache

import numpy as np
import pytest
from scipy.stats import norm

from tsdisc import metrics
from tsdisc.segmentation import GMerg, OptMerg, SAXMerg, SMerg, StMerg

DISTANCES = ["kl", "mahalanobis", "bhattacharyya", "hellinger"]


def distance(name, a, b):
    """The textbook forms, on two blocks of samples."""
    shift = a.mean(axis=0) - b.mean(axis=0)
    A, B = (np.atleast_2d(np.cov(part.T, bias=True)) for part in (a, b))
    det, solve, M = np.linalg.det, np.linalg.solve, (A + B) / 2
    if name == "kl":
        spread = np.trace(solve(B, A)) - len(A) + np.log(det(B) / det(A))
        return (spread + shift @ solve(B, shift)) / 2
    if name == "mahalanobis":
        return shift @ solve(M, shift)
    d = shift @ solve(M, shift) / 8 + np.log(det(M) / np.sqrt(det(A) * det(B))) / 2
    return d if name == "bhattacharyya" else np.sqrt((1 - np.exp(-d)) / 2)


def transitions(name, bins, window):
    n = len(bins)
    p = np.zeros((n, n))
    for i in range(n):
        first = max(0, min(i - window // 2, n - window))
        for j in set(range(first, min(n, first + window))) - {i}:
            p[i, j] = np.exp(-distance(name, bins[i], bins[j]))
    return p / p.sum(axis=1, keepdims=True)


def join(bins, k):
    bins[k : k + 2] = [np.concatenate(bins[k : k + 2])]


def breaks_of(bins):
    return np.cumsum([len(part) for part in bins])[:-1].tolist()


@pytest.fixture(params=[1, 2])
def x(request):
    rng = np.random.default_rng(request.param)
    levels = np.repeat([0, 2.5, 0.5, -2], [100, 130, 70, 180])[:, None]
    return levels + rng.normal(size=(480, request.param)) @ np.tri(request.param)


@pytest.mark.parametrize("name", DISTANCES)
def test_distances_follow_their_formulas(cpu_level, x, name):
    x = np.tile(x, (3, 1))[:1401] + 1e6
    found = GMerg(3, n_bins=3, distance=name).fit(x).strengths_
    a, b, c = np.split(x - 1e6, 3)
    assert found == pytest.approx([distance(name, a, b), distance(name, b, c)], rel=1e-4)


@pytest.mark.parametrize("name", DISTANCES)
def test_gmerg_follows_its_definition(x, name):
    bins = np.split(x, 16)
    first = np.exp([-distance(name, *bins[k : k + 2]) for k in range(15)])
    original = GMerg(n_bins=16, distance=name, recompute=False).fit(x)
    assert original.breaks_.tolist() == (30 * (1 + np.flatnonzero(first <= 0.7))).tolist()
    while len(bins) > 1:
        similarities = np.exp([-distance(name, *bins[k : k + 2]) for k in range(len(bins) - 1)])
        if similarities.max() <= 0.7:
            break
        join(bins, similarities.argmax())
    assert GMerg(n_bins=16, distance=name).fit(x).breaks_.tolist() == breaks_of(bins)


@pytest.mark.parametrize("threshold", [1, 3])
@pytest.mark.parametrize("name", DISTANCES)
def test_smerg_follows_its_definition(x, name, threshold):
    bins = np.split(x, 12)
    while len(bins) > 1:
        p = transitions(name, bins, 5)
        pairs = np.diag(p + p.T, 1) / 2
        if pairs.max() <= threshold / (len(bins) - 1):
            break
        join(bins, pairs.argmax())
    model = SMerg(n_bins=12, distance=name, threshold=threshold)
    assert model.fit(x).breaks_.tolist() == breaks_of(bins)


@pytest.mark.parametrize("name", DISTANCES)
def test_stmerg_cuts_the_smoothed_stationary_vector(x, name):
    model = StMerg(n_bins=16, distance=name, window=9, n_frequencies=3).fit(x)
    shares = model.stationary_
    assert shares.sum() == pytest.approx(1)
    assert shares @ transitions(name, np.split(x, 16), 9) == pytest.approx(shares, abs=1e-5)
    spectrum = np.fft.fft(shares - shares.mean()) * (np.abs(np.fft.fftfreq(16, 1 / 16)) <= 3)
    crossings = np.flatnonzero(np.diff(np.fft.ifft(spectrum).real > 0)) + 1
    assert model.breaks_.tolist() == (30 * crossings).tolist()


@pytest.mark.parametrize("name", DISTANCES)
def test_optmerg_follows_its_recurrence(cpu_level, name):
    x = np.repeat([0, 3, 1], [300, 500, 600]) + np.random.default_rng(0).normal(size=1400)
    bins = np.split(x[:, None], 70)
    d = [distance(name, *bins[k : k + 2]) for k in range(69)]

    @cache
    def solve(i, j):
        if j - i < 2:
            return (np.exp(-d[i]) if j > i else 0), i
        k = max(range(i, j), key=lambda k: round(solve(i, k)[0] + solve(k + 1, j)[0] + d[k], 10))
        return solve(i, k)[0] + solve(k + 1, j)[0], k

    def nodes(i, j, threshold):
        k = solve(i, j)[1]
        if i == j or np.exp(-d[k]) > threshold:
            return []
        return [[i, k + 1, j + 1], *nodes(i, k, threshold), *nodes(k + 1, j, threshold)]

    model = OptMerg(n_bins=70, distance=name).fit(x)
    assert model.tree_.tolist() == nodes(0, 69, 1)
    assert model.node_scores_ == pytest.approx(np.exp(-np.array(d))[model.tree_[:, 1] - 1], 1e-3)
    assert model.breaks_.tolist() == sorted(20 * node[1] for node in nodes(0, 69, 0.8))


def test_saxmerg_joins_equal_symbols(x):
    means = ((x - x.mean(axis=0)) / x.std(axis=0)).reshape(24, 20, -1).mean(axis=1)
    symbols = np.digitize(means, norm.ppf([0.2, 0.4, 0.6, 0.8]))
    model = SAXMerg(n_bins=24, alphabet_size=5).fit(x)
    assert model.symbols_.tolist() == symbols.tolist()
    changes = np.flatnonzero(np.diff(symbols, axis=0).any(axis=1)) + 1
    assert model.breaks_.tolist() == (20 * changes).tolist()


@pytest.mark.parametrize("method", [SMerg, GMerg, OptMerg])
@pytest.mark.parametrize("seed", range(10))
def test_plain_steps_of_unequal_size_are_found_within_a_bin(method, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(200, 900, rng.integers(2, 8))
    levels = np.cumsum(rng.choice([-40, -8, -3, 3, 8, 40], len(lengths)))
    x = np.repeat(levels, lengths) + rng.normal(size=lengths.sum())
    model = method(len(lengths)).fit(x)
    assert np.abs(model.breaks_ - lengths.cumsum()[:-1]).max() <= np.diff(model.bin_edges_).max()


def test_optmerg_withstands_local_outliers_better_than_saxmerg():
    scores = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = np.repeat([0, 4, 1, 6], 1000) + rng.normal(size=4000)
        x[rng.choice(4000, 40)] += 40
        models = OptMerg(distance="mahalanobis", threshold=0.5), SAXMerg()
        scores.append([metrics.boundary_f1([1000, 2000, 3000], m.fit(x).breaks_) for m in models])
    optmerg, saxmerg = np.mean(scores, axis=0)
    assert optmerg > saxmerg


@pytest.mark.parametrize("method", [SMerg, StMerg, GMerg, OptMerg, SAXMerg])
@pytest.mark.parametrize("name", DISTANCES)
def test_stuck_sensors_and_repeated_columns_stay_finite(method, name):
    x = np.repeat([0.0, 6.0], 300) + np.random.default_rng(0).normal(size=600)
    x[:150] = 0.1
    model = method(3, distance=name).fit(np.column_stack([x, x, np.ones(600)]))
    assert model.n_segments_ == 3
    assert np.isfinite(model.strengths_).all()


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="n_bins is 50000, above the limit of 10000"):
        OptMerg(n_bins=50_000).fit(np.zeros(10**5))
    with pytest.raises(ValueError, match="only 4 bins"):
        GMerg(5, n_bins=4).fit(np.arange(100))
