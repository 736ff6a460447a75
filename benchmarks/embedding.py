"""What tsdisc costs the program around it: import, calls, Ctrl-C and the GIL (not Windows)."""

import compileall
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import best_time, run  # isort: skip

import numpy as np

import tsdisc
from tsdisc import binning, classify, cluster, distance, hmm, preprocess

CHAIN = np.full(4, 0.25), 0.96 * np.eye(4) + 0.01
MODEL = hmm.GaussianHMM.from_params(*CHAIN, [0.0, 2, 4, 6], np.ones(4))


def imports(_: Path) -> None:
    def seconds(statement: str) -> float:
        timed = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
        command = [sys.executable, "-c", timed]
        return min(float(subprocess.check_output(command)) for _ in range(15))

    compileall.compile_dir(Path(tsdisc.__file__).parent, quiet=1)  # as pip does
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


def interrupt_models(_: Path) -> None:
    x = np.tile(MODEL.sample(10**6)[0], 10)
    endless = partial(hmm.GaussianHMM, n_init=1, tol=None)
    for name in ("auto", "hmm", "kmeans", "mdl"):
        ctrl_c(f"discretize, {name}", partial(tsdisc.discretize, x, method=name))
    ctrl_c("HMM fit, 2 threads", lambda: endless(4, n_jobs=2).fit(x))
    ctrl_c("HMM fit, 256 states", lambda: endless(256, means=range(256)).fit(x))
    ctrl_c("HMM fit, min_duration", lambda: endless(4, min_duration=10).fit(x))
    ctrl_c("segment", lambda: tsdisc.segment(x))
    ctrl_c("RunningMedian(10001)", lambda: preprocess.RunningMedian(10_001).fit_transform(x))
    ctrl_c("dominant_periods", lambda: preprocess.dominant_periods(x))


def interrupt_collections(_: Path) -> None:
    x = np.tile(MODEL.sample(10**6)[0], 10)
    long, many, short = x.reshape(10, -1), x.reshape(10**4, -1), x[:320_000].reshape(10**4, -1)
    ctrl_c("dtw", lambda: distance.dtw(long[0], long[1]))
    ctrl_c("long pairs, 2 threads", lambda: distance.pairwise(long, n_jobs=2))
    ctrl_c("many pairs, 2 threads", lambda: distance.pairwise(many, n_jobs=2))
    forest = classify.TimeSeriesForest(n_jobs=2)
    for model in (cluster.KMedoids(50), cluster.Divisive(4), cluster.Agglomerative(4)):
        ctrl_c(type(model).__name__, partial(model.set_params(metric="euclidean").fit, short))
    ctrl_c("forest, 2 threads", lambda: forest.fit(many, np.arange(len(many)) % 2))


def ctrl_c(case: str, call: Callable[[], Any], after: float = 2.5) -> None:
    """A signal comes every 10 ms, so the longest wait for one is the worst moment for Ctrl-C.

    The last one is a Ctrl-C. Another thread, which ticks every millisecond, waits for the GIL.
    """
    handled, ticks, done = [time.perf_counter()], [time.perf_counter()], threading.Event()

    def handle(*_: object) -> None:
        handled.append(time.perf_counter())
        if handled[-1] - handled[0] > after:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    def tick() -> None:
        while not done.wait(0.001):
            ticks.append(time.perf_counter())

    threading.Thread(target=tick).start()
    signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    with suppress(KeyboardInterrupt):
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
    done.set()
    waits = [1e3 * np.diff([*times, time.perf_counter()]).max() for times in (handled, ticks)]
    print(f"  {case:<26}longest wait: Ctrl-C {waits[0]:4.0f} ms, GIL {waits[1]:4.0f}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", tsdisc.ConvergenceWarning)
    run(imports, cython_api, interrupt_models, interrupt_collections)
