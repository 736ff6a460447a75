"""Run kernels, which release the GIL, on Python threads."""

import os
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count(n_jobs: int) -> int:
    """`n_jobs` itself, or every core this process may use for -1."""
    if n_jobs == -1:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not isinstance(n_jobs, Integral) or n_jobs < 1:
        raise ValueError(f"n_jobs must be a positive whole number or -1, not {n_jobs!r}")
    return int(n_jobs)


def map_tasks(work: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int) -> list[Result]:
    """`work` on each task, with the results in the order of the tasks.

    Callers cut their tasks without regard to `n_jobs`, so that sums do not depend on it. The
    threads end with the call, which leaves nothing for a later fork to trip over.
    """
    n_threads = 1 if n_jobs == 1 else min(thread_count(n_jobs), len(tasks))
    if n_threads <= 1:
        return [work(task) for task in tasks]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, tasks))
