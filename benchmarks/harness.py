"""Times tsdisc and its peers in one run, checks that their answers agree, and prints ratios."""

import argparse
import math
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

# Peers get one thread, like tsdisc. Import this module before any of them.
for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"

import numpy as np  # noqa: E402

import tsdisc  # noqa: E402

Call = Callable[[], Any]
SECONDS_PER_CONTENDER = 0.6


def run(*sections: Callable[[Path], None]) -> None:
    """The command line of a benchmark: each section is called with the folder of recordings."""
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(by_name)} (default: all)")
    parser.add_argument("--data", type=Path, default=Path("data"), help="folder of recordings")
    arguments = parser.parse_args()
    tsdisc.show_config()
    for name in arguments.sections or by_name:
        print(f"\n{name}")
        by_name[name](arguments.data)


def best_time(call: Call) -> tuple[float, Any]:
    """The shortest of at least two calls, the first of which may compile, and the answer."""
    times: list[float] = []
    deadline = math.inf
    while len(times) < 2 or time.perf_counter() < deadline:
        started = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - started)
        deadline = min(deadline, started + times[-1] + SECONDS_PER_CONTENDER)
    return min(times), answer


def close(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=1e-6, atol=1e-9))


def compare(
    case: str,
    ours: Call,
    peers: Mapping[str, Call],
    *,
    target: float | None = None,
    agree: Callable[[Any, Any], bool] | None = close,
    repeats: tuple[int, int] = (1, 1),
) -> float:
    """Print and return the fastest peer's time over ours. `agree=None` if answers may differ.

    `repeats` says how often our call, and each peer's, does the work that is compared.
    """
    our_time, our_answer = best_time(ours)
    our_time /= repeats[0]
    peer_times = {}
    for name, call in peers.items():
        peer_times[name], answer = best_time(call)
        peer_times[name] /= repeats[1]
        if agree and not agree(our_answer, answer):
            raise AssertionError(f"{case}: tsdisc gives {our_answer}, but {name} gives {answer}")
    ratio = min(peer_times.values()) / our_time
    verdict = "" if target is None else f" (target {target:g}x{', MISSED' * (ratio < target)})"
    times = ", ".join(f"{name} {1e3 * t:.3g}" for name, t in peer_times.items())
    print(
        f"  {case:<44}{ratio:7.1f}x{verdict}   ms: tsdisc {1e3 * our_time:.3g}, {times}", flush=True
    )
    return ratio
