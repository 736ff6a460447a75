"""DTW and the other distances, beside tsdistances, dtaidistance, aeon, tslearn and SciPy."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import harness  # isort: skip
import numpy as np
from scipy.spatial.distance import pdist, squareform

from tsdisc import _kernels
from tsdisc.distance import dtw, dtw_matches, dtw_path, pairwise

Matrix = Callable[[Any], Any]
SHARE_OF_TARGET = 1 if _kernels.level == "avx512" else 0.5


def walks(*shape: int) -> Any:
    return np.random.default_rng(shape).normal(size=shape).cumsum(axis=min(1, len(shape) - 1))


def dtw_peers(window: int | None = None, length: int = 256) -> dict[str, Matrix]:
    """Each peer's matrix, by our definitions of the distance and the window."""
    import aeon.distances
    import dtaidistance.dtw_ndim
    import tsdistances
    import tslearn.metrics

    share = None if window is None else (window + 0.5) / length

    def with_dtaidistance(X: Any) -> Any:
        module = dtaidistance.dtw_ndim if X[0].ndim == 2 else dtaidistance.dtw
        return module.distance_matrix_fast(X, window=window and window + 1, parallel=False)

    def with_aeon(X: Any) -> Any:
        X = [np.ascontiguousarray(np.atleast_2d(x.T)) for x in X]
        return np.sqrt(aeon.distances.dtw_pairwise_distance(X, window=share))

    def with_tsdistances(X: Any) -> Any:
        squares = partial(tsdistances.dtw_distance, band=share or 1.0, par=False)
        if isinstance(X, list):  # it takes unequal lengths only a pair at a time
            return np.sqrt(squareform([squares(x, y) for x, y in combinations(X, 2)]))
        return np.sqrt(squares(X))

    return {
        "dtaidistance": with_dtaidistance,
        "aeon": with_aeon,
        "tslearn": partial(tslearn.metrics.cdist_dtw, sakoe_chiba_radius=window),
        "tsdistances": with_tsdistances,
    }


def race(case: str, X: Any, peers: dict[str, Matrix], target: float, **options: Any) -> None:
    """Every peer runs on 24 series; the fastest of them then runs on all."""
    times = {}
    for name, peer in peers.items():
        times[name], answer = harness.best_time(partial(peer, X[:24]))
        if not harness.close(pairwise(X[:24], **options), answer):
            print(f"  ({name} gives other distances for: {case})")
    print("  heat, ms:", ", ".join(f"{name} {1e3 * time:.3g}" for name, time in times.items()))
    best = min(times, key=times.__getitem__)
    ours = partial(pairwise, X, **options)
    harness.compare(case, ours, {best: partial(peers[best], X)}, target=target * SHARE_OF_TARGET)


def matrix(data: Path) -> None:
    race("200 series of 256", walks(200, 256), dtw_peers(), 15)
    race("the same, 10% window", walks(200, 256), dtw_peers(25), 10, window=25)


def unequal(data: Path) -> None:
    lengths = np.random.default_rng(0).integers(128, 385, 200)
    ragged = [x[:length] for x, length in zip(walks(200, 384), lengths, strict=True)]
    race("200 series of 128 to 384", ragged, dtw_peers(), 10)


def variables(data: Path) -> None:
    peers = dtw_peers()
    del peers["tsdistances"]  # it takes one variable
    race("200 series of 256, 3 variables", walks(200, 256, 3), peers, 10)


def repeat(call: Callable[[], float], times: int) -> list[float]:
    return [call() for _ in range(times)]


def pair(data: Path) -> None:
    import aeon.distances
    import dtaidistance.dtw
    import dtaidistance.subsequence

    for length, target in [(4000, 8 * SHARE_OF_TARGET), (100, 2), (20, 2)]:
        x, y = walks(2, length)
        peers = {
            "dtaidistance": partial(dtaidistance.dtw.distance_fast, x, y, use_pruning=False),
            "dtaidistance pruned": partial(dtaidistance.dtw.distance_fast, x, y, use_pruning=True),
            "aeon": lambda x=x, y=y: aeon.distances.dtw_distance(x, y) ** 0.5,
        }
        times = 1 if length > 1000 else 1000
        harness.compare(
            f"a pair of {length:,}, {times:,} times" if times > 1 else f"one pair of {length:,}",
            partial(repeat, partial(dtw, x, y), times),
            {name: partial(repeat, peer, times) for name, peer in peers.items()},
            target=target,
        )
    x, y = walks(2, 2000)
    peers = {
        "dtaidistance": lambda: dtaidistance.dtw.warping_path_fast(x, y),
        "aeon": lambda: aeon.distances.dtw_alignment_path(x, y)[0],
    }
    harness.compare("path of 2,000", lambda: dtw_path(x, y).path, peers, target=2)

    pattern, long = walks(100), walks(100_000)

    def best_match() -> list[int]:
        found = dtaidistance.subsequence.subsequence_alignment(pattern, long, penalty=0, use_c=True)
        return found.best_match().segment

    harness.compare(
        "best match of 100 in 100,000",
        lambda: np.subtract(dtw_matches(pattern, long)[0].item()[:2], (0, 1)),
        {"dtaidistance": best_match},
        target=2,
    )


def threads(data: Path) -> None:
    X = walks(200, 256)
    one = {"one thread": partial(pairwise, X)}
    harness.compare(
        "200 series of 256, two threads", partial(pairwise, X, n_jobs=2), one, target=1.8
    )


def others(data: Path) -> None:
    from aeon.distances.mindist import mindist_sax_distance
    from scipy.stats import norm
    from sklearn.metrics import euclidean_distances

    from tsdisc.symbolic import SAX

    X = walks(2000, 256)
    by_metric = {
        "euclidean": {
            "scipy": lambda: squareform(pdist(X)),
            "scikit-learn": lambda: euclidean_distances(X),
        },
        "correlation": {
            "scipy": lambda: squareform(pdist(X, "correlation")),
            "numpy": lambda: 1 - np.corrcoef(X),
        },
    }
    for metric, peers in by_metric.items():
        ours = partial(pairwise, X, metric=metric)
        harness.compare(f"{metric}, 2,000 series of 256", ours, peers, target=2)

    def with_aeon() -> Any:  # pair by pair: its function for a matrix fails to compile in 1.6
        words, cuts = SAX(16, 8).transform(X[:300]), norm.ppf(np.arange(1, 8) / 8)
        return squareform(
            [mindist_sax_distance(a, b, cuts, 256) for a, b in combinations(words, 2)]
        )

    ours = partial(pairwise, X[:300], metric="sax")
    harness.compare("sax, 300 series of 256", ours, {"aeon": with_aeon}, target=2)


if __name__ == "__main__":
    harness.run(matrix, unequal, variables, pair, threads, others)
