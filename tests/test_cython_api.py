"""Builds tests/downstream against the tsdisc that is under test, and runs it."""

import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hmm_reference import enumerate_paths, log, recurse
from numpy.testing import assert_allclose, assert_array_equal

import tsdisc
from tsdisc import _kernels, binning, distance, hmm

HOME = str(Path(tsdisc.__file__).parents[1])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("downstream")
    shutil.copytree(Path(__file__).parent / "downstream", folder, dirs_exist_ok=True)
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
    environment = os.environ | {"PYTHONPATH": HOME, "CFLAGS": "-O0"}
    subprocess.run(command, cwd=folder, env=environment, check=True)
    return folder


@pytest.fixture(scope="module")
def consumer(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return import_module("consumer")


def random_problem(n, k, stay=0.9):
    rng = np.random.default_rng([n, k])
    transmat = (1 - stay) * rng.dirichlet(np.ones(k), k) + stay * np.eye(k)
    return -2 * rng.random((n, k)), rng.dirichlet(np.ones(k)), transmat


@pytest.mark.parametrize(("n", "k"), [(1, 1), (1, 3), (7, 2), (5, 3)])
def test_the_hmm_functions_agree_with_every_path_enumerated(consumer, n, k):
    problem = random_problem(n, k)
    total, posteriors, _, best = enumerate_paths(*problem)
    assert consumer.forward_backward(*problem)[0] == pytest.approx(total)
    assert_allclose(consumer.forward_backward(*problem)[1], posteriors)
    assert consumer.viterbi(*problem)[1] == pytest.approx(best)
    assert consumer.filter(*problem)[0] == pytest.approx(total)
    assert_allclose(consumer.filter(*problem)[1][-1], posteriors[-1])


@pytest.mark.parametrize("stay", [0.5, 1 - 1e-9])
@pytest.mark.parametrize(("n", "k"), [(4160, 2), (4161, 2), (20_011, 3), (9000, 8), (3000, 19)])
def test_long_sequences_with_gaps_give_what_python_gives(consumer, n, k, stay):
    table, *chain = random_problem(n, k, stay)
    table[n // 3 : n // 2] = table[-1] = np.nan
    total, posteriors = hmm.forward_backward(table, *chain)
    found = consumer.forward_backward(table, *chain)
    assert found[0] == pytest.approx(total, rel=1e-11)
    assert_allclose(found[1], posteriors, atol=1e-9)
    assert consumer.filter(table, *chain)[0] == pytest.approx(total, rel=1e-11)
    path, found = hmm.viterbi(table, *chain), consumer.viterbi(table, *chain)
    assert_array_equal(found[0], path.states)
    assert found[1] == pytest.approx(path.log_probability, rel=1e-11)


def test_a_state_that_underflows_can_still_be_the_only_explanation(consumer):
    table = np.repeat([[0.0, -50, -60], [-900, 0, -1]], [60, 10], axis=0)
    chain = np.array([0.5, 0.3, 0.2]), np.array([[1, 0, 0], [0, 0.9, 0.1], [0, 0.3, 0.7]])
    total, posteriors, *_ = recurse(table, *chain)
    found = consumer.forward_backward(table, *chain)
    assert found[0] == pytest.approx(total)
    assert_allclose(found[1], posteriors, atol=1e-12)
    assert found[1][0, 1] > 0.99


def test_impossible_samples_give_minus_infinity_and_the_filter_goes_on(consumer):
    problem = log([[1, 0], [0, 1], [1, 1]]), np.array([0.5, 0.5]), np.eye(2)
    assert consumer.forward_backward(*problem)[0] == consumer.viterbi(*problem)[1] == -np.inf
    total, beliefs = consumer.filter(*problem)
    assert total == -np.inf
    assert_array_equal(beliefs, [[1, 0]] * 3)


@pytest.mark.parametrize("window", [None, 0, 20, sys.maxsize])
@pytest.mark.parametrize(("n", "m", "width"), [(1, 1, 1), (40, 33, 1), (600, 700, 3)])
def test_dtw_gives_what_python_gives(consumer, n, m, width, window):
    x, y = np.split(np.random.default_rng(n).normal(size=(n + m, width)), [n])
    expected, band = distance.dtw(x, y, window=window), -1 if window is None else window
    assert consumer.dtw(x, y, band) == consumer.dtw(x, y, band, expected) == expected
    assert consumer.dtw(x, y, band, 0.99 * expected) == np.inf
    assert np.isnan([consumer.dtw(x * np.nan, y), consumer.dtw(x[:0], y)]).all()


@pytest.mark.parametrize("n_cuts", [0, 1, 5, 300])
def test_apply_cuts_counts_the_cuts_at_or_below(consumer, n_cuts):
    cuts = np.linspace(-2, 2, n_cuts)
    values = np.concatenate([np.random.default_rng(0).normal(size=2500), cuts, [np.nan]])
    labels = consumer.apply_cuts(values, cuts)
    assert_array_equal(labels, [*np.searchsorted(cuts, values[:-1], side="right"), -1])
    assert_array_equal(labels, binning.apply_cuts(values, cuts))


@pytest.mark.parametrize("level", _kernels.runnable_levels())
def test_an_extension_is_linked_to_the_chosen_build(folder, level):
    program = f"""
import sys, numpy as np, consumer
assert [name for name in sys.modules if "hmm_" in name] == ["tsdisc._kernels.hmm_{level}"]
from tsdisc import hmm
table = -np.random.default_rng(0).random((9000, 3))
problem = table, np.full(3, 1 / 3), 0.7 * np.eye(3) + 0.1
assert np.allclose(consumer.forward_backward(*problem)[1], hmm.forward_backward(*problem)[1])
assert np.array_equal(consumer.viterbi(*problem)[0], hmm.viterbi(*problem)[0])
"""
    environment = os.environ | {"PYTHONPATH": HOME, "TSDISC_CPU": level}
    subprocess.run([sys.executable, "-c", program], cwd=folder, env=environment, check=True)
