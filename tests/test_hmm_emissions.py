"""Each family's likelihoods, statistics and M step against SciPy and NumPy, on every build."""

import numpy as np
import pandas as pd
import pytest
from hmm_reference import recurse, simulate, sticky
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from tsdisc import hmm

pytestmark = pytest.mark.usefixtures("cpu_level")

N = 403


def chain_and_states(k, rng):
    transmat = 0.7 * sticky(k, 0.9) + 0.3 * rng.dirichlet(np.ones(k), k)
    chain = {"startprob": rng.dirichlet(np.ones(k)), "transmat": transmat}
    return chain, simulate(rng, transmat, N)


def with_gaps(x, rng, share=0.15):
    x = np.where(rng.random(x.shape) < share, np.nan, x)
    x[40:45] = np.nan
    return x


def one_step(family, x, table, chain, **options):
    """The model after one iteration and the reference's posteriors. Checks the chain's update."""
    total, posteriors, pairs, *_ = recurse(table, **chain)
    model = family(max_iter=1, tol=None, **chain, **options).fit(x)
    assert_allclose(model.history_, [total], rtol=1e-11)
    assert_allclose(model.startprob_, posteriors[0], atol=1e-10)
    assert_allclose(model.transmat_, pairs / pairs.sum(axis=1, keepdims=True), atol=1e-10)
    return model, posteriors


def weighted_means(posteriors, x):
    return posteriors.T @ np.nan_to_num(x) / (posteriors.T @ ~np.isnan(x))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(("k", "width"), [(2, 1), (3, 4), (5, 2), (9, 3), (4, 11)])
def test_diagonal_gaussian(k, width, gaps):
    rng = np.random.default_rng(k)
    chain, states = chain_and_states(k, rng)
    means, variances = 50 + rng.normal(size=(k, width)), rng.uniform(0.5, 2, (k, width))
    x = means[states] + rng.normal(size=(N, width))
    x = with_gaps(x, rng) if gaps else x
    table = np.nansum(stats.norm.logpdf(x[:, None], means, np.sqrt(variances)), axis=2)
    model, posteriors = one_step(
        hmm.GaussianHMM, x, table, chain, means=means, covariances=variances
    )
    expected = weighted_means(posteriors, x)
    assert_allclose(model.means_, expected, rtol=1e-11)
    assert_allclose(model.covariances_, weighted_means(posteriors, x**2) - expected**2, rtol=1e-8)


def conditioned(row, mean, covariance):
    """The log density of what is seen, the row completed, and the covariance of what is not."""
    seen = ~np.isnan(row)
    if not seen.any():
        return 0.0, mean, covariance
    inner = covariance[np.ix_(seen, seen)]
    slopes = np.linalg.solve(inner, covariance[seen]).T
    offset = row[seen] - mean[seen]
    distance = offset @ np.linalg.solve(inner, offset)
    density = -(distance + np.linalg.slogdet(2 * np.pi * inner)[1]) / 2
    return density, mean + slopes @ offset, covariance - slopes @ covariance[seen]


@pytest.mark.parametrize(
    ("kind", "width", "gaps"),
    [("full", 3, True), ("tied", 3, True), *(("full", w, False) for w in (1, 2, 8, 11))],
)
def test_correlated_gaussian(kind, width, gaps):
    rng, k = np.random.default_rng(width), 3
    chain, states = chain_and_states(k, rng)
    means, factors = rng.normal(size=(k, width)), rng.normal(size=(k, width, width))
    covariances = factors @ factors.swapaxes(1, 2) + np.eye(width)
    covariances = covariances[[0] * k] if kind == "tied" else covariances
    x = means[states] + np.einsum("tij,tj->ti", factors[states], rng.normal(size=(N, width)))
    x = with_gaps(x, rng) if gaps else x
    found = [[conditioned(row, means[i], covariances[i]) for i in range(k)] for row in x]
    table, filled, doubts = (np.array([[s[i] for s in row] for row in found]) for i in range(3))
    given = {"means": means, "covariances": covariances[0] if kind == "tied" else covariances}
    model, posteriors = one_step(hmm.GaussianHMM, x, table, chain, covariance_type=kind, **given)

    start = hmm.GaussianHMM.from_params(**chain, **given, covariance_type=kind)
    assert_allclose(start.impute(x), np.einsum("tk,tki->ti", posteriors, filled), atol=1e-9)
    weights = posteriors * ~np.isnan(x).all(axis=1, keepdims=True)
    counts = weights.sum(axis=0)
    expected = np.einsum("tk,tki->ki", weights, filled) / counts[:, None]
    offsets = filled - expected
    scatters = np.einsum("tk,tkij->kij", weights, offsets[..., None] * offsets[:, :, None] + doubts)
    pooled = scatters.sum(axis=0) / counts.sum()
    assert_allclose(model.means_, expected, atol=1e-10)
    assert_allclose(
        model.covariances_,
        pooled if kind == "tied" else scatters / counts[:, None, None],
        atol=1e-9,
    )


@pytest.mark.parametrize("scale", [1, 1000])
def test_poisson(scale):
    rng = np.random.default_rng(0)
    chain, states = chain_and_states(3, rng)
    rates = scale + np.sqrt(scale) * rng.uniform(-0.9, 3, (3, 2))
    x = with_gaps(rng.poisson(rates[states]), rng)
    table = np.nansum(stats.poisson.logpmf(x[:, None], rates), axis=2)
    model, posteriors = one_step(hmm.PoissonHMM, x, table, chain, rates=rates)
    assert_allclose(model.rates_, weighted_means(posteriors, x), rtol=1e-10)


def symbol_table(codes, emissionprob):
    logs = np.log(emissionprob).T[np.nan_to_num(codes).astype(int)]
    return np.where(np.isnan(codes)[:, None], 0, logs)


def symbol_counts(codes, posteriors, n_symbols):
    return posteriors.T @ (codes[:, None] == np.arange(n_symbols))


@pytest.mark.parametrize(("k", "n_symbols"), [(2, 2), (4, 8), (9, 20)])
def test_categorical(k, n_symbols):
    rng = np.random.default_rng(k)
    chain, _ = chain_and_states(k, rng)
    emissionprob = rng.dirichlet(np.ones(n_symbols), k)
    codes = with_gaps(rng.integers(n_symbols, size=N), rng)
    table = symbol_table(codes, emissionprob)
    model, posteriors = one_step(hmm.CategoricalHMM, codes, table, chain, emissionprob=emissionprob)
    counts = symbol_counts(codes, posteriors, n_symbols)
    assert_allclose(model.emissionprob_, counts / counts.sum(axis=1, keepdims=True), atol=1e-11)


def test_a_mixed_table_is_the_product_of_its_columns():
    rng = np.random.default_rng(0)
    chain, states = chain_and_states(2, rng)
    given = {
        "means": [0.0, 2.0],
        "covariances": [1.0, 1.0],
        "rates": [2.0, 4.0],
        "emissionprob": np.array([[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]]),
    }
    codes, counts = with_gaps(rng.integers(3, size=N), rng), with_gaps(rng.poisson(3, N), rng)
    values = with_gaps(2 * states + rng.normal(size=N), rng)
    text = pd.Series(codes).map({0: "a", 1: "b", 2: "c"})
    frame = pd.DataFrame({"text": text, "count": counts, "value": values})
    table = symbol_table(codes, given["emissionprob"])
    table += np.nan_to_num(stats.poisson.logpmf(counts[:, None], given["rates"]))
    table += np.nan_to_num(stats.norm.logpdf(values[:, None], given["means"]))
    model, posteriors = one_step(hmm.MixedHMM, frame, table, chain, counts=["count"], **given)
    assert_allclose(model.means_, weighted_means(posteriors, values[:, None]))
    assert_allclose(model.rates_, weighted_means(posteriors, counts[:, None]))
    seen = symbol_counts(codes, posteriors, 3)
    assert_allclose(model.emissionprob_, seen / seen.sum(axis=1, keepdims=True))
    assert model.symbols_.tolist() == ["a", "b", "c"]


def log_beta(counts):
    return (special.gammaln(counts).sum(axis=-1) - special.gammaln(counts.sum(axis=-1))).sum()


def gaussian_evidence(groups, centre, tau, freedom, scatter):
    """Of groups of rows that share a Wishart precision, each with its own mean."""
    n, width = sum(map(len, groups)), len(centre)
    after, total = scatter.copy(), -n * width / 2 * np.log(np.pi)
    for rows in groups:
        offset = rows.mean(axis=0) - centre
        after += len(rows) * np.cov(rows.T, bias=True).reshape(width, width)
        after += tau * len(rows) / (tau + len(rows)) * np.outer(offset, offset)
        total += width / 2 * np.log(tau / (tau + len(rows)))
    for sign, count, matrix in ((1, freedom + n, after), (-1, freedom, scatter)):
        total += sign * special.multigammaln(count / 2, width)
        total -= sign * count / 2 * np.linalg.slogdet(matrix)[1]
    return total


@pytest.mark.parametrize("kind", ["diag", "full", "tied"])
def test_with_every_state_known_the_free_energy_is_the_exact_evidence(kind):
    rng = np.random.default_rng(0)
    _, states = chain_and_states(2, rng)
    x = states[:, None] + rng.normal(size=(N, 3)) @ rng.normal(size=(3, 3))
    codes = rng.integers(4, size=N)
    model = hmm.VariationalHMM(
        covariance_type=kind, categorical=[3], tau=2, shape=1.5, rate=0.3, concentration=0.5
    ).fit(np.column_stack([x, codes]), states=states)

    known = np.eye(2)[states]
    expected = sum(
        log_beta(0.5 + counts) - log_beta(np.full(counts.shape, 0.5))
        for counts in (known[0], known[:-1].T @ known[1:], symbol_counts(codes, known, 4))
    )
    for own in [x[:, [i]] for i in range(3)] if kind == "diag" else [x]:
        groups = [own[states == 0], own[states == 1]]
        prior = own.mean(axis=0), 2, 2 + own.shape[1], np.diag(0.6 * own.var(axis=0))
        for sharing in [groups] if kind == "tied" else [groups[:1], groups[1:]]:
            expected += gaussian_evidence(sharing, *prior)
    assert_allclose(model.free_energy_, expected, rtol=1e-10)


@pytest.mark.parametrize("kind", ["diag", "full"])
def test_every_kind_of_array_gives_the_result_of_float64(kind):
    rng = np.random.default_rng(0)
    x = np.round(30 * rng.normal(size=(5003, 3)) + 100 * np.repeat([0, 1], [2000, 3003])[:, None])
    frozen = x.copy()
    frozen.flags.writeable = False

    def results(values):
        model = hmm.GaussianHMM(2, covariance_type=kind, n_init=1).fit(values)
        return model.covariances_, model.predict_proba(values), model.predict(values)

    expected = results(x)
    for values in (
        frozen,
        x.astype(np.int16),
        x.astype(np.float32),
        x.astype(">f8"),
        np.asfortranarray(x),
        np.repeat(x, 2, axis=1)[:, ::2],
        x[::-1].copy()[::-1],
        np.ma.masked_array(x),
        pd.DataFrame(x),
    ):
        for found, wanted in zip(results(values), expected, strict=True):
            assert_array_equal(found, wanted)
