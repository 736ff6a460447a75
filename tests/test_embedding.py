"""tsdisc inside another program: imports, output arrays, threads, Ctrl-C and child processes."""

import _thread
import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import stubs
from numpy.testing import assert_array_equal

import tsdisc
from tsdisc import _kernels, _threads, binning, classify, distance, hmm

CHAIN = np.array([0.5, 0.5]), np.array([[0.95, 0.05], [0.1, 0.9]])
MODEL = hmm.GaussianHMM.from_params(*CHAIN, [0.0, 3.0], [1.0, 1.0], n_jobs=2)
X = MODEL.sample(300_000)[0]
TABLE = -0.5 * (X[:500, None] - [0, 3]) ** 2
SERIES = X[:1200].reshape(30, 40)


def packages_loaded_by(program):
    report = "import sys; print(*{name.partition('.')[0] for name in sys.modules})"
    environment = os.environ | {"PYTHONPATH": str(Path(tsdisc.__file__).parents[1])}
    command = [sys.executable, "-c", f"{program}\n{report}"]
    return {*subprocess.check_output(command, env=environment, text=True).split()}


def test_importing_every_module_loads_no_package_but_numpy():
    modules = {module.name for module in pkgutil.iter_modules(tsdisc.__path__)}
    everything = "\n".join(f"import tsdisc.{name}" for name in modules - {"cli", "__main__"})
    added = packages_loaded_by(everything) - packages_loaded_by("import numpy.random")
    packages = {name for name in added - sys.stdlib_module_names if "cy" not in name}
    assert packages == {"tsdisc"}


@pytest.mark.skipif(not stubs.SOURCES.exists(), reason="needs the Cython sources")
def test_the_stubs_match_the_compiled_kernels():
    written = {path: path.read_text(encoding="utf-8") for path in stubs.FOLDER.glob("*.pyi")}
    assert written == stubs.stubs(), "run python3 dev.py stubs"


CALLS_WITH_OUT = {
    "predict": partial(MODEL.predict, X[:500]),
    "predict_proba": partial(MODEL.predict_proba, X[:500]),
    "forward_backward": lambda **out: hmm.forward_backward(TABLE, *CHAIN, **out).posteriors,
    "viterbi": lambda **out: hmm.viterbi(TABLE, *CHAIN, **out).states,
    "apply_cuts": partial(binning.apply_cuts, SERIES.T, [1, 2]),
    "pairwise": partial(distance.pairwise, SERIES),
    "pairwise, long": partial(distance.pairwise, X[:30_000].reshape(3, -1)),
    "pairwise, condensed": partial(distance.pairwise, SERIES, condensed=True),
    "pairwise, two sets": partial(distance.pairwise, SERIES, SERIES[:7], metric="euclidean"),
}


@pytest.mark.parametrize("call", CALLS_WITH_OUT.values(), ids=CALLS_WITH_OUT)
def test_out_is_filled_whatever_it_held_and_a_wrong_one_is_refused(call):
    expected = call()
    out = np.full(expected.shape, 77, expected.dtype)
    assert call(out=out) is out
    assert_array_equal(out, expected)
    read_only = np.broadcast_to(out, out.shape)
    for wrong in (out[1:], out.astype(np.float32), out[::-1], read_only, out.tolist()):
        with pytest.raises(ValueError, match="out must be a writable, contiguous"):
            call(out=wrong)


def test_out_may_not_be_the_input():
    table = TABLE.copy()
    with pytest.raises(ValueError, match="share memory"):
        hmm.forward_backward(table, *CHAIN, out=table)


def test_one_model_serves_many_threads():
    model, result = hmm.GaussianHMM(2).fit(X[:5000]), tsdisc.discretize(X[:5000])

    def use(x):
        labels = result.apply(x).labels, result.stream().update(x), model.stream().update(x)
        return *labels, model.predict(x), model.predict_proba(x), model.score(x)

    pieces = np.split(X, 20)
    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_equal(list(pool.map(use, pieces)), list(map(use, pieces)))


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A job that a shell starts in the background ignores it, and an endless call would not end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def endless_fit(**options):
    return hmm.GaussianHMM(2, max_iter=10**9, n_init=1, tol=None, **options)


LONG = np.tile(X, (2, 10))
ENDLESS_CALLS = {
    "EM": lambda n_jobs: endless_fit(n_jobs=n_jobs).fit(LONG.ravel()),
    "EM in a classifier": lambda n_jobs: classify.HMMClassifier(
        model=endless_fit(), n_jobs=n_jobs
    ).fit(SERIES, np.arange(30) % 2),
    "long pairs": lambda n_jobs: distance.pairwise(LONG, LONG, n_jobs=n_jobs),
    "medoid swaps that never gain": lambda n_jobs: _threads.map_tasks(
        lambda first: _kernels.medoids.swap(1 - np.eye(99), np.array([first]), -1), [0, 1], n_jobs
    ),
}


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("call", ENDLESS_CALLS.values(), ids=ENDLESS_CALLS)
def test_ctrl_c_stops_a_call_that_would_take_hours_and_its_threads(call, n_jobs, request):
    timer = threading.Timer(0.3, _thread.interrupt_main)
    request.addfinalizer(timer.cancel)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call(n_jobs)
    for _ in range(100):  # a thread that was being started just then may end a moment later
        if not (left := [t for t in threading.enumerate() if t.name.startswith("tsdisc")]):
            break
        time.sleep(0.1)
    assert not left


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_does_not_wait_for_a_long_routine_of_a_library(n_jobs, request):
    released, ended = threading.Event(), []
    request.addfinalizer(released.set)

    def routine(is_first):
        if is_first:
            threading.Timer(0.1, _thread.interrupt_main).start()
        ended.append(released.wait(60))

    with pytest.raises(KeyboardInterrupt):
        _threads.map_tasks(
            lambda task: _threads.detached(partial(routine, task), 10**9), [True, False], n_jobs
        )
    assert not ended


def test_a_long_routine_of_a_library_gives_its_answer_or_its_error():
    assert _threads.detached(lambda: 7, 10**9) == 7
    with pytest.raises(TimeoutError, match="its own"):
        _threads.detached(Mock(side_effect=TimeoutError("its own")), 10**9)


@pytest.mark.filterwarnings("ignore:.*fork.*")  # about the threads of other libraries
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_works_after_the_parent_has_used_threads(method):
    expected = MODEL.score(X)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(MODEL.score, (X,)).get(timeout=60) == expected


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_memory_mapped_series_is_fitted_and_labelled_without_a_copy(tmp_path, dtype, gaps):
    values = np.tile(X, 20).astype(dtype)
    values[5::1000] = np.nan if gaps else 0
    np.save(tmp_path / "x.npy", values)
    x, labels = np.load(tmp_path / "x.npy", mmap_mode="r"), np.empty(len(values), np.int64)
    tracemalloc.start()
    model = hmm.GaussianHMM(2, n_init=2, max_iter=2, tol=None).fit(x)
    model.predict(x, out=labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(values)  # less than a byte a sample
    assert np.mean(labels[: len(X)] == MODEL.predict(X)) > 0.99
