"""The log-space kernel: the safety net of the scaled one, and the home of minimum durations."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._threads import check_cancelled
from tsdisc.hmm._problem import Problem, log

CELLS_IN_A_CHUNK = 2**14


def kernel_of(problem: Problem) -> Any:
    return _kernels.hmm.LogSpace(
        problem.samples,
        problem.emission,
        log(problem.startprob),
        log(problem.transmat),
        min(problem.duration, problem.samples.n_samples),
        CELLS_IN_A_CHUNK,
        check_cancelled,
    )


def if_possible(log_probability: float, problem: Problem) -> float:
    if log_probability == -math.inf:
        raise _impossible(problem)
    return log_probability


def _impossible(problem: Problem) -> ValueError:
    """The error for samples of probability zero, naming the first that no path can reach."""
    allowed = problem.transmat > 0
    row = np.empty((1, len(allowed)))
    for start, stop in pairwise(problem.samples.offsets):
        reachable = problem.startprob > 0
        for position in range(start, stop):
            problem.emission.tabulate(problem.samples, position, row)
            reachable = reachable & (row[0] > -np.inf)
            if not reachable.any():
                return ValueError(
                    f"sample {position} has probability zero in every state that can be reached"
                )
            reachable = reachable @ allowed
    return ValueError(f"no path with runs of at least {problem.duration} samples fits the data")
