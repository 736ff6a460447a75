"""Inference from log-likelihoods that the caller has worked out."""

from typing import Any, NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count, check_output
from tsdisc._series import as_floats
from tsdisc._typing import Floats, Ints
from tsdisc.hmm import _engine
from tsdisc.hmm._chain import as_distribution
from tsdisc.hmm._engine import Path
from tsdisc.hmm._problem import MOST_STATES, Problem, as_samples


class Smoothed(NamedTuple):
    log_likelihood: float
    posteriors: Floats


def forward_backward(
    log_likelihoods: Any,
    startprob: Any,
    transmat: Any,
    *,
    min_duration: int = 1,
    n_jobs: int = 1,
    out: Floats | None = None,
) -> Smoothed:
    """The log-likelihood of a sequence, and each state's probability at each of its samples.

    `log_likelihoods` is (time, states). A row of NaN is a missing sample. The posteriors are
    written to `out`, a float64 array of the same shape, if that is given.
    """
    problem = _problem(log_likelihoods, startprob, transmat, min_duration, n_jobs)
    table = problem.samples.values
    check_output(out, table.shape, np.float64, table)
    return Smoothed(*_engine.posteriors(problem, out=out))


def viterbi(
    log_likelihoods: Any,
    startprob: Any,
    transmat: Any,
    *,
    min_duration: int = 1,
    n_jobs: int = 1,
    out: Ints | None = None,
) -> Path:
    """The most probable `states`, and the `log_probability` of that path with the data.

    The states are written to `out`, an int64 array, if that is given.
    """
    problem = _problem(log_likelihoods, startprob, transmat, min_duration, n_jobs)
    table = problem.samples.values
    return _engine.viterbi(problem, check_output(out, (len(table),), np.int64, table))


def _problem(
    log_likelihoods: Any, startprob: Any, transmat: Any, min_duration: int, n_jobs: int
) -> Problem:
    table = as_floats(log_likelihoods, "log_likelihoods")
    if table.ndim != 2 or table.size == 0:
        raise ValueError(f"log_likelihoods must have the shape (time, states), not {table.shape}")
    n_states = check_count("the count of states", table.shape[1], most=MOST_STATES)
    if not table.max() < np.inf:
        missing = np.isnan(table)
        for wrong, what in (
            (table == np.inf, "plus infinity"),
            (missing & ~missing.all(axis=1, keepdims=True), "NaN, but not its whole row"),
        ):
            if wrong.any():
                raise ValueError(f"log_likelihoods{np.argwhere(wrong)[0].tolist()} is {what}")
    return Problem(
        as_samples(table),
        _kernels.hmm.Given(n_states),
        as_distribution("startprob", startprob, (n_states,)),
        as_distribution("transmat", transmat, (n_states, n_states)),
        check_count("min_duration", min_duration),
        n_jobs,
    )
