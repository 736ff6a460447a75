"""Run kernels, which release the GIL, on Python threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

LONG_STEP = 2_000_000  # values; a step on fewer ends well within a second

_this_thread = threading.local()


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
        results = []
        for task in tasks:  # this may itself be a task of another call
            check_cancelled()
            results.append(work(task))
        return results
    return _on_threads(work, tasks, n_threads)


def _on_threads(work: Callable[[Task], Result], tasks: Sequence[Task], n_threads: int) -> list[Any]:
    """The caller works too. Waking it for each result of a pool would cost short tasks a fifth."""
    waiting, cancelled = deque(enumerate(tasks)), threading.Event()
    results: list[Any] = [None] * len(tasks)
    errors: dict[int, BaseException] = {}

    def take_tasks(caught: type[BaseException]) -> None:
        while not errors:
            try:
                i, task = waiting.popleft()
            except IndexError:
                return
            try:
                check_cancelled()
                results[i] = work(task)
            except caught as error:
                errors[i] = error

    def assist() -> None:
        _this_thread.cancelled = cancelled
        take_tasks(BaseException)

    threads = [threading.Thread(target=assist, name="tsdisc") for _ in range(n_threads - 1)]
    try:
        for thread in threads:
            thread.start()
        take_tasks(Exception)
        for thread in threads:
            while thread.is_alive():  # in short turns, as in `_wait_for`
                check_cancelled()
                thread.join(0.1)
    finally:
        cancelled.set()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
    if errors:
        raise errors[min(errors)]
    return results


def detached(step: Callable[[], Result], n_values: int) -> Result:
    """A library's routine that releases the GIL, but never looks for Ctrl-C.

    A long one gets a thread, which Ctrl-C leaves to finish alone; so it must change no input.
    """
    if n_values < LONG_STEP:
        return step()
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)  # no daemon: SciPy's FFT aborts if Python ends under it
    future = pool.submit(step)
    try:
        return _wait_for(future)
    finally:
        pool.shutdown(wait=future.done())


def check_cancelled() -> None:
    """A long task calls this now and then, since Ctrl-C reaches only the main thread.

    There, any call of a Python function takes the signal, so kernels need no other check.
    """
    if hasattr(_this_thread, "cancelled") and _this_thread.cancelled.is_set():
        raise KeyboardInterrupt


def _wait_for(future: Any) -> Any:
    """In short turns, since Windows lets no Ctrl-C into a wait."""
    while not future.done():
        check_cancelled()
        with suppress(TimeoutError):
            future.exception(timeout=0.1)
    return future.result()
