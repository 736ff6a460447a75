"""What tsdisc costs the program around it: import, calls, Ctrl-C, the GIL and memory (Linux)."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import best_time, run  # isort: skip

import numpy as np
import psutil

import tsdisc
from tsdisc import binning, distance, hmm

CHAIN = np.full(4, 0.25), 0.96 * np.eye(4) + 0.01
MODEL = hmm.GaussianHMM.from_params(*CHAIN, [0.0, 2, 4, 6], np.ones(4))


def imports(_: Path) -> None:
    def seconds(statement: str) -> float:
        timed = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
        command = [sys.executable, "-c", timed]
        return min(float(subprocess.check_output(command)) for _ in range(15))

    numpy = seconds("import numpy")
    for statement in ("import tsdisc", "import tsdisc.hmm", "from tsdisc import discretize"):
        ours = seconds(statement)
        print(f"  {statement:<32}{1e3 * ours:5.0f} ms, {ours / numpy:.2f}x import numpy")


def cython_api(_: Path) -> None:
    """Through the test's extension, whose wrappers allocate in each call."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).parents[1] / "tests/downstream", folder, dirs_exist_ok=True)
        home = {"PYTHONPATH": str(Path(tsdisc.__file__).parents[1])}
        command = [sys.executable, "setup.py", "build_ext", "--inplace"]
        subprocess.run(command, cwd=folder, env=os.environ | home, check=True, capture_output=True)
        sys.path.append(folder)
        api = import_module("consumer")
    for n in (100, 10**6):
        x = MODEL.sample(n)[0]
        problem = -0.5 * (x[:, None] - MODEL.means_.T) ** 2, *CHAIN
        pair = np.array_split(x[:4000, None], 2)
        for name, ours, arguments in (
            ("forward_backward", hmm.forward_backward, problem),
            ("viterbi", hmm.viterbi, problem),
            ("apply_cuts", binning.apply_cuts, (x, np.array([1.0, 3, 5]))),
            ("dtw", distance.dtw, pair),
        ):
            times = [best_time(partial(f, *arguments))[0] for f in (getattr(api, name), ours)]
            size = len(arguments[0])
            print(
                f"  {name}, {size:,}: Cython {1e6 * times[0]:.1f} us, Python {1e6 * times[1]:.1f}"
            )
    print(f"  filter_step: {best_time(partial(api.filter, *problem))[0] / n * 1e9:.0f} ns")


def interrupt(_: Path) -> None:
    x = np.tile(MODEL.sample(10**6)[0], 30)
    endless = partial(hmm.GaussianHMM, n_init=1, tol=None)
    calls: dict[str, Callable[[], Any]] = {
        "HMM fit": lambda: endless(4).fit(x),
        "HMM fit, 2 threads": lambda: endless(4, n_jobs=2).fit(x),
        "HMM fit, 64 states": lambda: endless(64, means=range(64)).fit(x),
        "HMM fit, 256 states": lambda: endless(256, means=range(256)).fit(x),
        "HMM fit, min_duration": lambda: endless(4, min_duration=10).fit(x),
        "discretize": lambda: tsdisc.discretize(x),
        "segment": lambda: tsdisc.segment(x[: 10**7]),
        "exact k-means": lambda: binning.KMeans1D(32).fit(x[: 10**6] + x[: 10**6][::-1]),
        "dtw": lambda: distance.dtw(x[: 10**6], x[: 10**6]),
        "long pairs, 2 threads": lambda: distance.pairwise(x[: 10**7].reshape(10, -1), n_jobs=2),
        "short pairs, 2 threads": lambda: distance.pairwise(x[: 10**6].reshape(2000, -1), n_jobs=2),
    }
    for name, call in calls.items():
        print(f"  {name:<26}{ctrl_c(call)}", flush=True)


def ctrl_c(call: Callable[[], Any], after: float = 1.5) -> str:
    """Another thread ticks every millisecond, and then sends the signal."""
    ticks, done = [time.perf_counter()], threading.Event()

    def tick() -> None:
        while ticks[-1] - ticks[0] < after:
            if done.wait(0.001):
                return
            ticks.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=tick).start()
    try:
        call()
        stopped = "ends before the signal"
    except KeyboardInterrupt:
        stopped = f"stops {1e3 * (time.perf_counter() - ticks[-1]):.0f} ms after Ctrl-C"
    finally:
        done.set()
    return f"{stopped}; another thread waits {1e3 * np.diff(ticks).max():.0f} ms at most"


def memory(_: Path) -> None:
    """Input and output are mapped files, so all the anonymous memory is working memory."""
    n, piece = 10**8, MODEL.sample(10**6)[0]
    for dtype, gaps in ((np.float32, False), (np.float64, False), (np.float32, True)):
        piece[::1000] = np.nan if gaps else 0
        with tempfile.TemporaryDirectory() as folder:
            x = np.memmap(Path(folder, "x"), dtype, "w+", shape=n)
            x.reshape(-1, len(piece))[:] = piece
            out = np.memmap(Path(folder, "labels"), np.int64, "w+", shape=n)
            model = hmm.GaussianHMM(4)
            for name, call in (("fit", model.fit), ("predict", partial(model.predict, out=out))):
                seconds, peak = watched(partial(call, x))
                case = f"{name}, {dtype.__name__}{', gaps' * gaps}"
                print(f"  {case:<24}{seconds:5.1f} s, {peak / 1e6:.0f} MB", flush=True)


def watched(call: Callable[[], Any]) -> tuple[float, int]:
    """The time, and the most anonymous memory added, sampled every 2 ms."""
    me, done, sizes = psutil.Process(), threading.Event(), []

    def watch() -> None:
        while not sizes or not done.wait(0.002):
            sizes.append((usage := me.memory_info()).rss - usage.shared)

    (watcher := threading.Thread(target=watch)).start()
    time.sleep(0.01)
    started = time.perf_counter()
    call()
    done.set()
    watcher.join()
    return time.perf_counter() - started, max(sizes) - sizes[0]


if __name__ == "__main__":
    run(imports, cython_api, interrupt, memory)
