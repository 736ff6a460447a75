"""Drives the log-space kernel: the safety net of the scaled one, and the home of minimum durations.

A sequence is cut into chunks. The backward pass keeps only the rows at which chunks meet, and the
forward flow recomputes the rest, so no table grows with the length of the sequence.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._threads import check_cancelled
from tsdisc._typing import Floats
from tsdisc.hmm._problem import Counts, Problem, log

CELLS_IN_A_CHUNK = 2**17


def log_likelihood(problem: Problem) -> float:
    return sum(sequence.log_likelihood for sequence in _sequences(problem, False))


def smooth(
    problem: Problem,
    take: Callable[[int, Floats], None],
    counts: Counts | None = None,
    best_only: bool = False,
) -> float:
    """Hand each chunk's start and posteriors to `take`, and return the log-likelihood.

    With `best_only` the posteriors are those of the best path alone, and the result is its own.
    """
    total = 0.0
    for sequence in _sequences(problem, best_only):
        if sequence.log_likelihood == -math.inf:
            raise impossible(problem)
        sequence.flow(take, counts)
        total += sequence.log_likelihood
    return total


def impossible(problem: Problem) -> ValueError:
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


def _sequences(problem: Problem, best_only: bool) -> Any:
    for start, stop in pairwise(problem.samples.offsets.tolist()):
        yield _Sequence(problem, start, stop, best_only)


class _Sequence:
    def __init__(self, problem: Problem, start: int, stop: int, best_only: bool) -> None:
        self.problem, self.start, self.stop, self.best_only = problem, start, stop, best_only
        self.duration = min(problem.duration, stop - start)
        self.n_states = n = len(problem.startprob)
        self.width = n + -n % _kernels.log_space.N_LANES
        self.log_switch_to = np.full((n, self.width), -np.inf)
        self.log_switch_to[:, :n] = log(problem.transmat).T
        self.log_stay = np.full(self.width, -np.inf)
        self.log_stay[:n] = self.log_switch_to.diagonal()
        np.fill_diagonal(self.log_switch_to, -np.inf)

        # A chunk holds the steps from each of its samples to the next; the last sample has none.
        length = max(CELLS_IN_A_CHUNK // self.width, 8 * self.duration)
        self.chunks = list(pairwise([*range(start, max(stop - 1, start + 1), length), stop - 1]))
        self.kept = {stop - 1: (np.zeros((1, self.width)), np.zeros(1))}
        self.log_likelihood = 0.0
        for first, last in reversed(self.chunks):
            self.log_likelihood += self._backward(first, last)
        self._begin()

    def _backward(self, first: int, last: int) -> float:
        """Make this the current chunk. Returns the sum of what was taken out of its rows."""
        check_cancelled()
        n_rows, length = min(last + self.duration, self.stop) - first, last - first
        found = np.empty((n_rows, self.n_states))
        self.problem.emission.tabulate(self.problem.samples, first, found)
        table, peaks = np.zeros((n_rows, self.width)), np.empty(n_rows)
        _kernels.log_space.take_out_peaks(found, table, peaks)
        self.windows = window_sums(table, self.duration)
        self.ahead, self.offsets = np.empty_like(table), np.empty(n_rows)
        self.ahead[length:], self.offsets[length:] = self.kept[last]
        self.kernel = _kernels.log_space.Chunk(
            self.log_stay, self.log_switch_to, self.duration, self.best_only,
            table, self.windows, self.ahead, self.offsets,
        )  # fmt: skip
        self.kernel.backward(length)
        self.kept[first] = (
            self.ahead[: self.duration].copy(),
            self.offsets[: self.duration] - self.offsets[0],
        )
        return float(self.offsets[0] + peaks[: length + (last == self.stop - 1)].sum())

    def _begin(self) -> None:
        """Weigh the first runs, which completes the log-likelihood."""
        settled = self.duration - 1
        begin = self.windows[0] + self.ahead[settled] + (self.offsets[settled] - self.offsets[0])
        terms = log(self.problem.startprob) + begin[: self.n_states]
        if terms.max() == -np.inf:
            self.log_likelihood = -math.inf
            return
        shares = np.exp(terms - terms.max())
        if self.best_only:
            shares = np.eye(self.n_states)[terms.argmax()]
        self.log_likelihood += float(terms.max()) + math.log(shares.sum())
        self.starts = shares / shares.sum()

    def flow(self, take: Callable[[int, Floats], None], counts: Counts | None) -> None:
        n, duration = self.n_states, self.duration
        stayed, begun = np.zeros((1, self.width)), np.zeros((duration, self.width))
        begun[-1, :n] = self.starts
        stays, switches_to = np.zeros(self.width), np.zeros((n, self.width))
        for first, last in self.chunks:
            if first > self.start:
                self._backward(first, last)
            fresh = np.zeros((last - first, self.width))
            stayed, begun = np.vstack([stayed[-1:], fresh]), np.vstack([begun[-duration:], fresh])
            self.kernel.flow(last - first, stayed, begun, stays, switches_to)
            rows = stayed[:, :n] + window_sums(begun, duration)[: len(stayed), :n]
            take(first, rows if last == self.stop - 1 else rows[:-1])
        if counts is not None:
            counts.starts[:] += self.starts
            counts.transitions[:] += switches_to[:, :n].T + np.diag(stays[:n])


def window_sums(table: Floats, length: int) -> Floats:
    """Row t is the sum of `length` rows from t."""
    if length == 1:
        return table
    sums = np.empty_like(table)
    _kernels.log_space.window_sums(table, length, sums)
    return sums
