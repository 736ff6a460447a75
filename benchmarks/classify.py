"""Classifiers, clustering and features. Recordings: ucr/NAME_{TRAIN,TEST}.csv, class first."""

from functools import partial
from pathlib import Path
from typing import Any

import harness  # isort: skip
import numpy as np

from tsdisc import features
from tsdisc.classify import KNeighbors, TimeSeriesForest
from tsdisc.cluster import KMedoids
from tsdisc.distance import pairwise

# Test errors of 1-NN under full DTW, as the UCR archive publishes them.
PUBLISHED_ERRORS = {"GunPoint": 0.0933, "ItalyPowerDemand": 0.0496, "Trace": 0.0}


def ucr(data: Path, name: str) -> tuple[Any, Any, Any, Any]:
    train, test = (
        np.loadtxt(data / "ucr" / f"{name}_{part}.csv", delimiter=",", skiprows=1)
        for part in ("TRAIN", "TEST")
    )
    return train[:, 1:].copy(), train[:, 0].astype(int), test[:, 1:].copy(), test[:, 0].astype(int)


def predictions(model: Any, X: Any, y: Any, new: Any) -> Any:
    return model.fit(X, y).predict(new)


def neighbors(data: Path) -> None:
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    for name, published in PUBLISHED_ERRORS.items():
        *task, truth = ucr(data, name)
        ours = partial(predictions, KNeighbors(), *task)
        error = round(float(np.mean(ours() != truth)), 4)
        if error != published:
            raise AssertionError(f"{name}: the error is {error}, not {published}")
        peer = partial(predictions, KNeighborsTimeSeriesClassifier(distance="dtw"), *task)
        harness.compare(f"1-NN, {name}, error {error}", ours, {"aeon": peer}, target=10)


def forest(data: Path) -> None:
    from aeon.classification.interval_based import TimeSeriesForestClassifier

    for name in PUBLISHED_ERRORS:
        *task, truth = ucr(data, name)
        ours = partial(predictions, TimeSeriesForest(), *task)
        peer = partial(predictions, TimeSeriesForestClassifier(random_state=0), *task)
        errors = f"{np.mean(ours() != truth):.3f} (aeon {np.mean(peer() != truth):.3f})"
        harness.compare(f"{name}, error {errors}", ours, {"aeon": peer}, target=2, agree=None)


def medoids(data: Path) -> None:
    from kmedoids import fasterpam

    distances = pairwise(np.random.default_rng(0).normal(size=(2000, 32)).cumsum(axis=1))
    for k in (3, 10, 30):
        harness.compare(
            f"{k} medoids of 2,000, best of 10 starts",
            lambda k=k: KMedoids(k, metric="precomputed").fit(distances).inertia_,
            {
                "kmedoids": lambda k=k: min(
                    fasterpam(distances, k, random_state=seed, n_cpu=1).loss for seed in range(10)
                )
            },
            target=2,
            agree=lambda ours, theirs: ours <= 1.005 * theirs,
        )


def correlations(data: Path) -> None:
    from statsmodels.tsa import stattools

    for length in (1000, 1_000_000):
        x, y = np.random.default_rng(0).normal(size=(2, length))
        cases = {
            "acf": (partial(features.acf, x, 40), partial(stattools.acf, x, nlags=40)),
            "pacf": (partial(features.pacf, x, 40), partial(stattools.pacf, x, 40, "ywm")),
            "cross-correlation": (
                lambda x=x, y=y: features.cross_correlation(x, y, 40).values[40:],
                partial(stattools.ccf, x, y, adjusted=False, nlags=41),
            ),
        }
        for name, (ours, peer) in cases.items():
            harness.compare(f"{name}, 40 lags of {length:,}", ours, {"statsmodels": peer}, target=2)


if __name__ == "__main__":
    harness.run(neighbors, forest, medoids, correlations)
