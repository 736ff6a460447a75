"""The recursions against enumeration and against a plain log-space reference, on every build."""

import functools
from itertools import pairwise

import numpy as np
import pytest
from hmm_reference import (
    enumerate_paths,
    path_log_probability,
    recurse,
    simulate,
    sticky,
    with_sub_states,
)
from numpy.testing import assert_allclose, assert_array_equal

from tsdisc import _kernels
from tsdisc.hmm import _engine, _log_space, forward_backward, viterbi
from tsdisc.hmm._problem import Problem, as_samples

pytestmark = pytest.mark.usefixtures("cpu_level")


@pytest.fixture(autouse=True)
def many_seams(monkeypatch):
    monkeypatch.setattr(_engine, "BLOCKS_IN_A_TASK", 2)
    monkeypatch.setattr(_log_space, "CELLS_IN_A_CHUNK", 2048)


def problem_of(table, startprob, transmat, duration=1, offsets=None, n_jobs=1):
    emission = _kernels.hmm.Given(len(startprob))
    return Problem(as_samples(table, offsets), emission, startprob, transmat, duration, n_jobs)


def check(expected, table, startprob, transmat, duration=1):
    log_likelihood, posteriors, transitions, best = expected[:4]
    problem = problem_of(table, startprob, transmat, duration)
    smoothed = forward_backward(table, startprob, transmat, min_duration=duration)
    found, counts = _engine.expect(problem)
    for value in (smoothed.log_likelihood, found, _engine.log_likelihood(problem)):
        assert_allclose(value, log_likelihood, rtol=1e-11, atol=1e-12)
    assert_allclose(smoothed.posteriors, posteriors, atol=1e-9)
    assert_allclose(counts.starts, posteriors[0], atol=1e-9)
    assert_allclose(counts.transitions, transitions, rtol=1e-8, atol=1e-8)
    assert not counts.transitions[transmat == 0].any()
    assert not counts.starts[startprob == 0].any()
    path = viterbi(table, startprob, transmat, min_duration=duration)
    own = path_log_probability(path.states, table, startprob, transmat, duration)
    assert_allclose([path.log_probability, own], best, rtol=1e-11, atol=1e-12)


@functools.cache
def tiny_case(seed):
    rng = np.random.default_rng(seed)
    k, n, duration = rng.integers(1, 4), rng.integers(1, 7), rng.choice([1, 1, 2, 3])
    transmat = rng.random((k, k)) * (rng.random((k, k)) < 0.7) + np.eye(k) * 0.1
    model = (
        rng.normal(size=(n, k)) * rng.choice([1, 1000]),
        rng.dirichlet(np.ones(k)),
        transmat / transmat.sum(axis=1, keepdims=True),
        int(duration),
    )
    return enumerate_paths(*model), *model


def test_tiny_models_equal_the_enumeration_of_all_paths():
    for seed in range(60):
        check(*tiny_case(seed))


def ring(k, stay):
    return stay * np.eye(k) + (1 - stay) * np.roll(np.eye(k), 1, axis=1)


def left_right(k, stay):
    transmat = stay * np.eye(k) + (1 - stay) * np.eye(k, k=1)
    transmat[-1, -1] = 1
    return transmat


# transition matrix, length, distance between neighbouring means, share of far outliers
LONG_CASES = {
    **{f"{k} states": (sticky(k, 0.95), 701 + k, 2, 0) for k in (1, 2, 3, 4, 5, 6, 7, 8, 9)},
    "many blocks": (sticky(17, 0.95), 5501, 2, 0),
    "one sample past a block": (sticky(17, 0.95), 1089, 2, 0),
    "slow mixing": (sticky(17, 0.9999), 5501, 0.02, 0),
    "never mixing": (np.eye(17), 5501, 0.01, 0),
    "never mixing, odds beyond any double": (np.eye(3), 3001, 2, 0),
    "periodic": (ring(17, 0), 5501, 0.01, 0),
    "tight ring": (ring(6, 0.9), 3001, 100, 0),
    "left to right": (left_right(17, 0.997), 5501, 2, 0),
    "far outliers": (sticky(4, 0.95), 3001, 2, 0.01),
    "far outliers on a ring": (ring(6, 0.9), 3001, 5, 0.01),
}


@functools.cache
def long_case(name):
    transmat, n, spacing, outliers = LONG_CASES[name]
    rng, k = np.random.default_rng(1), len(transmat)
    x = spacing * simulate(rng, transmat, n) + rng.normal(size=n)
    x += (rng.random(n) < outliers) * rng.normal(size=n) * 300
    model = -0.5 * (x[:, None] - spacing * np.arange(k)) ** 2, np.full(k, 1 / k), transmat
    return recurse(*model), *model


@pytest.mark.parametrize("name", LONG_CASES)
def test_long_sequences_equal_the_log_space_reference(name):
    expected, *model = long_case(name)
    check(expected, *model)
    filtered = _engine.try_filter(problem_of(*model))
    if model[2].min() > 0 or filtered is not None:
        assert_allclose(filtered, expected[4], atol=1e-9)


def test_a_state_that_underflows_from_both_ends_can_still_be_the_explanation():
    odds = np.repeat([-10.0, 50, -10], 100)
    model = np.column_stack([np.zeros(300), odds]), np.array([0.5, 0.5]), np.eye(2)
    check(recurse(*model), *model)
    assert_allclose(forward_backward(*model).posteriors[:, 1], 1)


@functools.cache
def duration_case(duration):
    _, table, startprob, transmat = long_case("far outliers")
    table = table[:1500]
    total, posteriors, pairs, best, _ = recurse(
        *with_sub_states(table, startprob, transmat, duration)
    )
    settled = pairs[duration - 1 :: duration]
    transitions = settled[:, ::duration] + np.diag(np.diag(settled[:, duration - 1 :: duration]))
    posteriors = posteriors.reshape(len(table), -1, duration).sum(axis=2)
    return (total, posteriors, transitions, best), table, startprob, transmat, duration


@pytest.mark.parametrize("duration", [2, 9])
def test_a_minimum_duration_equals_a_chain_of_sub_states(duration):
    check(*duration_case(duration))


@pytest.mark.parametrize("duration", [1, 2])
def test_an_outlier_that_every_path_meets_rounds_nothing_else_away(duration):
    _, table, startprob, _ = long_case("3 states")
    mild, far = table.copy(), table.copy()
    for own, penalty in ((mild, 1e4), (far, 1e40)):
        own[500:503] = -penalty * (1 - np.eye(3)[[0, 2, 1]])  # against the ring
    posteriors = [
        forward_backward(own, startprob, ring(3, 0.9), min_duration=duration).posteriors
        for own in (mild, far)
    ]
    assert_allclose(posteriors[1].sum(axis=1), 1)
    assert_allclose(posteriors[1][:400], posteriors[0][:400], atol=1e-9)


@pytest.mark.parametrize("duration", [1, 3])
def test_several_sequences_equal_each_alone(duration):
    _, table, _, transmat = long_case("many blocks")
    startprob = np.arange(1.0, 18) / 153
    offsets = np.array([0, 1, 2, 50, 136, 1088, 1089, 2176, 5000, 5501])
    together = problem_of(table, startprob, transmat, duration, offsets)
    alone = [problem_of(table[a:b], startprob, transmat, duration) for a, b in pairwise(offsets)]
    total, counts = _engine.expect(together)
    parts = [_engine.expect(problem) for problem in alone]
    assert_allclose(total, sum(part[0] for part in parts))
    assert_allclose(counts.starts, sum(part[1].starts for part in parts), atol=1e-9)
    assert_allclose(counts.transitions, sum(part[1].transitions for part in parts), atol=1e-9)
    paths = [_engine.viterbi(problem).states for problem in alone]
    assert_array_equal(_engine.viterbi(together).states, np.concatenate(paths))


@pytest.mark.parametrize("name", ["many blocks", "slow mixing"])
def test_threads_change_no_bit(name):
    model = long_case(name)[1:]
    for function in (forward_backward, viterbi):
        for one, many in zip(function(*model), function(*model, n_jobs=3), strict=True):
            assert_array_equal(one, many)


def test_a_row_of_nan_is_a_missing_sample():
    _, table, *chain = long_case("3 states")
    gapped, flat = table.copy(), table.copy()
    gapped[10:30], flat[10:30] = np.nan, 0
    assert_array_equal(
        forward_backward(gapped, *chain).posteriors, forward_backward(flat, *chain).posteriors
    )


def test_exp_and_log_are_accurate_over_their_whole_range():
    x = -np.geomspace(1e-12, 220, 20001)
    table = np.column_stack([np.zeros_like(x), x])
    posteriors = forward_backward(table, [0.5, 0.5], np.full((2, 2), 0.5)).posteriors
    error = posteriors[:, 1] / posteriors[:, 0] / np.exp(x) - 1
    assert (np.abs(error) < 2e-15 + np.spacing(-x)).all()
    for p in np.geomspace(1e-130, 0.99, 200):
        found = forward_backward([[0, -np.inf]], [p, 1 - p], np.eye(2)).log_likelihood
        assert_allclose(found, np.log(p), rtol=1e-15, atol=1e-15)


@pytest.mark.parametrize("function", [forward_backward, viterbi])
@pytest.mark.parametrize(
    ("table", "startprob", "transmat", "message"),
    [
        ([0, 0], [1, 0], np.eye(2), r"shape \(time, states\)"),
        ([[0, np.inf]], [1, 0], np.eye(2), r"\[0, 1\] is plus infinity"),
        ([[0, 0], [np.nan, 0]], [1, 0], np.eye(2), r"\[1, 0\] is NaN"),
        ([[0, 0]], [1, 0, 0], np.eye(2), r"startprob must have the shape \(2,\)"),
        ([[0, 0]], [2, -1], np.eye(2), r"startprob\[1\] is negative"),
        ([[0, 0]], [1, 0], [[1, 0], [1, 1]], "row 1 of transmat sums to 2"),
        ([[0, 0], [0, 0], [-np.inf, 0]], [1, 0], np.eye(2), "sample 2 has probability zero"),
        ([[0, 0], [-np.inf, -np.inf]], [1, 0], sticky(2, 0.5), "sample 1 has probability zero"),
    ],
)
def test_bad_input_is_named(function, table, startprob, transmat, message):
    with pytest.raises(ValueError, match=message):
        function(table, startprob, transmat)
