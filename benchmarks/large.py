"""Time and working memory of `discretize` on a memory-mapped series of 10^8 samples (Linux).

Working memory is the peak of the process's anonymous memory, less what it holds once the call has
returned, which is the result. The mapped files take up to 1.6 GB of the temporary folder.
"""

import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import harness
import numpy as np

import tsdisc

N_SAMPLES = 10**8
BLOCK = 10**6
TARGET_MB = 200


def anonymous_mb() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1e3


def watched(call: harness.Call) -> tuple[Any, float, float, float]:
    """The answer, the seconds, the working memory and the memory that the answer keeps."""
    readings, done = [anonymous_mb()], threading.Event()

    def watch() -> None:
        while not done.wait(0.005):
            readings.append(anonymous_mb())

    (watcher := threading.Thread(target=watch)).start()
    started = time.perf_counter()
    answer = call()
    seconds = time.perf_counter() - started
    done.set()
    watcher.join()
    kept = anonymous_mb()
    return answer, seconds, max(*readings, kept) - kept, kept - readings[0]


def measure(case: str, x: Any, stamps: Any, **options: Any) -> None:
    """The fit is watched alone, or its temporaries would hide below the size of the result."""
    model = tsdisc.Discretizer(**options)
    _, fit_seconds, fit_mb, _ = watched(lambda: model.fit(x, time=stamps))
    result, seconds, working_mb, result_mb = watched(lambda: model.apply(x, time=stamps))
    verdict = " MISSED" * (max(fit_mb, working_mb) > TARGET_MB)
    print(
        f"  {case:<20}fit {fit_seconds:4.1f} s, {fit_mb:4.0f} MB; label {seconds:4.1f} s, "
        f"{working_mb:4.0f} MB{verdict}; result {result_mb:4.0f} MB, {result.n_levels} levels, "
        f"{len(result.intervals):,} intervals",
        flush=True,
    )


def cases(dtype: type, **options: Any) -> None:
    """Three levels, 3 deviations apart, that last 1,000 samples on average."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        x = np.memmap(Path(folder, "x"), dtype, "w+", shape=N_SAMPLES)
        stamps = np.memmap(Path(folder, "time"), "datetime64[s]", "w+", shape=N_SAMPLES)
        noise = rng.normal(size=BLOCK)
        for start in range(0, N_SAMPLES, BLOCK):
            states = np.cumsum(rng.integers(1, 3, 2000)) % 3
            levels = np.repeat(3.0 * states, rng.geometric(1e-3, 2000))[:BLOCK]
            x[start : start + BLOCK] = levels + noise
            stamps[start : start + BLOCK] = np.arange(BLOCK) + start * 1001 // 1000  # with holes
        for gaps in ("no NaN", "1% NaN"):
            measure(gaps, x, None, **options)
            measure(f"{gaps}, time axis", x, stamps, **options)
            x[rng.integers(0, N_SAMPLES, N_SAMPLES // 100)] = np.nan


def float32(_: Path) -> None:
    cases(np.float32)


def float64(_: Path) -> None:
    cases(np.float64)


def gaussian_hmm(_: Path) -> None:
    cases(np.float32, n_levels=3, method="hmm")


def equal_width(_: Path) -> None:
    """Bins chatter, so here the intervals are the largest part of the result."""
    cases(np.float32, n_levels=3, method="equal_width")


if __name__ == "__main__":
    harness.run(float32, float64, gaussian_hmm, equal_width)
