"""Inference on a chain and an emission kernel: scaled and in lanes, or else in log space."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._threads import check_cancelled, map_tasks
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._log_space import if_possible, kernel_of
from tsdisc.hmm._problem import Counts, Problem, log

BLOCKS_IN_A_TASK = 32
MANY_STATES = 128  # with more, such a task would keep Ctrl-C waiting


class Path(NamedTuple):
    states: Ints
    log_probability: float


def log_likelihood(problem: Problem) -> float:
    """Minus infinity if the samples are impossible."""
    for attempt in (_filter, _smooth) if problem.duration == 1 else ():
        if (found := attempt(problem)) is not None:
            return found
    return float(kernel_of(problem).score())


def expect(problem: Problem) -> tuple[float, Counts]:
    """The E step: the log-likelihood and the expected counts."""
    check_cancelled()
    n_states = len(problem.startprob)
    flat = np.zeros(n_states * (n_states + 1) + problem.emission.n_statistics)
    counts = Counts(
        flat[:n_states],
        flat[n_states : n_states * (n_states + 1)].reshape(n_states, n_states),
        flat[n_states * (n_states + 1) :],
    )
    if problem.independent:
        return _weigh(problem, flat), counts
    if problem.duration == 1 and (found := _smooth(problem, flat)) is not None:
        return found, counts
    flat[:] = 0
    return if_possible(kernel_of(problem).smooth(flat, None, None), problem), counts


def posteriors(
    problem: Problem, chosen: Ints | None = None, out: Floats | None = None
) -> tuple[float, Floats]:
    """The log-likelihood, and each state's probability at each sample (or the chosen state's)."""
    width = len(problem.startprob) if chosen is None else 1
    table = np.empty((problem.samples.n_samples, width)) if out is None else out
    if problem.duration == 1 and (found := _smooth(problem, None, table, chosen)) is not None:
        return found, table
    return if_possible(kernel_of(problem).smooth(None, table, chosen), problem), table


def try_filter(problem: Problem) -> Floats | None:
    """Each state's probability given the samples so far, if the vector kernel is exact here."""
    table = np.empty((problem.samples.n_samples, len(problem.startprob)))
    return table if problem.duration == 1 and _filter(problem, table) is not None else None


def viterbi(problem: Problem, out: Ints | None = None) -> Path:
    states = np.empty(problem.samples.n_samples, np.int64) if out is None else out
    if problem.duration > 1:
        return Path(states, if_possible(kernel_of(problem).decode(states), problem))
    startprob, transmat = log(problem.startprob), log(problem.transmat)
    kernel = _kernels.hmm.Viterbi(problem.samples, problem.emission, startprob, transmat, states)
    tasks = _tasks(kernel)
    map_tasks(lambda task: kernel.decode(*task), tasks, problem.n_jobs)
    _mend(kernel, tasks, (1, -1) if kernel.n_blocks > 1 else ())
    return Path(states, if_possible(kernel.score(), problem))


def _weigh(problem: Problem, counts: Floats) -> float:
    """The E step of a mixture, in which every sample is a start."""
    startprob = log(problem.startprob)
    kernel = _kernels.hmm.Mixture(problem.samples, problem.emission, startprob, problem.transmat)

    def weigh(task: tuple[int, int]) -> Floats:
        kernel.weigh(*task, part := np.zeros(len(counts)))
        return part

    counts += sum(map_tasks(weigh, _tasks(kernel), problem.n_jobs))
    return float(kernel.score())


def _filter(problem: Problem, table: Floats | None = None) -> float | None:
    kernel, correction = _forward_backward(problem, table, None)
    margins = _run(kernel, lambda task, guess: kernel.filter(*task, guess), (1,), problem.n_jobs)
    return kernel.score() + correction if min(margins) >= _kernels.hmm.SAFE_MARGIN else None


def _smooth(
    problem: Problem,
    counts: Floats | None = None,
    table: Floats | None = None,
    chosen: Ints | None = None,
) -> float | None:
    """The log-likelihood, or None if scaling may have lost mass."""
    kernel, correction = _forward_backward(problem, table, chosen)

    def smooth(task: tuple[int, int], guess: bool) -> tuple[float, Any]:
        part = None if counts is None else np.zeros(len(counts))
        return kernel.smooth(*task, part, guess), part

    for margin, part in _run(kernel, smooth, (1, -1), problem.n_jobs):
        if not margin >= _kernels.hmm.SAFE_MARGIN:
            return None
        if counts is not None:
            counts += part
    return kernel.score() + correction


def _forward_backward(
    problem: Problem, table: Floats | None, chosen: Ints | None
) -> tuple[Any, float]:
    """The kernel, and what its log-likelihood lacks if the start weights do not sum to 1."""
    total = math.fsum(problem.startprob.tolist())
    kernel = _kernels.hmm.ForwardBackward(
        problem.samples,
        problem.emission,
        problem.startprob / total,
        problem.transmat,
        table,
        chosen,
    )
    return kernel, (len(problem.samples.offsets) - 1) * math.log(total)


def _run(
    kernel: Any,
    work: Callable[[tuple[int, int], bool], Any],
    directions: tuple[int, ...],
    n_jobs: int,
) -> list[Any]:
    """Run every task from guessed seams, mend the seams, and rerun the tasks that guessed wrong."""
    if kernel.n_blocks == 1:
        return [work((0, 1), False)]
    tasks = _tasks(kernel)
    results = dict(zip(tasks, map_tasks(lambda task: work(task, True), tasks, n_jobs), strict=True))
    wrong = _mend(kernel, tasks, directions)
    results |= zip(wrong, map_tasks(lambda task: work(task, False), wrong, n_jobs), strict=True)
    return list(results.values())


def _tasks(kernel: Any) -> list[tuple[int, int]]:
    """Ranges of blocks. The model sets their size, so no sum depends on the count of threads."""
    size = BLOCKS_IN_A_TASK if kernel.n_states <= MANY_STATES else BLOCKS_IN_A_TASK // 4
    count = -(-kernel.n_blocks // size)
    count += count % 2 if 1 < count < kernel.n_blocks else 0  # equal halves for two threads
    return list(pairwise(i * kernel.n_blocks // count for i in range(count + 1)))


def _mend(
    kernel: Any, tasks: list[tuple[int, int]], directions: tuple[int, ...]
) -> list[tuple[int, int]]:
    return sorted({task for way in directions for task in tasks[::way] if kernel.mend(*task, way)})
