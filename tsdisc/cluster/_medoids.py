"""k-medoids."""

from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count
from tsdisc._threads import map_tasks
from tsdisc._typing import Floats, Ints
from tsdisc.cluster._clusterer import Clusterer, Partitioner

ROUNDING = 1e-11  # of a total distance


class KMedoids(Clusterer):
    """The series, one a cluster, that leave the least total distance to the nearest of them.

    `n_clusters=None` takes the count from 2 to 10 with the best silhouette. `metric` is one of
    `pairwise`'s, with its options in `metric_params`, or "precomputed".

    Attributes:
        labels_: The cluster of each series, numbered in order of first appearance.
        medoid_indices_: The position of each cluster's medoid among the training series.
        inertia_: The total distance.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_init: int = 10,
        random_state: int | None = 0,
        metric: str = "dtw",
        window: int | None = None,
        metric_params: dict[str, Any] | None = None,
        progress: bool = False,
        n_jobs: int = 1,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.random_state = random_state
        self.metric = metric
        self.window = window
        self.metric_params = metric_params
        self.progress = progress
        self.n_jobs = n_jobs

    @property
    def medoid_indices_(self) -> Ints:
        return self.exemplars_

    def _check_options(self) -> None:
        check_count("n_init", self.n_init)

    def _partitioner(self, distances: Floats) -> Partitioner:
        def improved(medoids: Ints) -> float:
            least_gain = ROUNDING * distances[medoids].min(axis=0).sum()
            return float(_kernels.medoids.swap(distances, medoids, least_gain))

        def partition(n_clusters: int) -> tuple[Ints, Ints]:
            rng = np.random.default_rng(self.random_state)
            starts = [_spread_out(distances, n_clusters, rng) for _ in range(self.n_init)]
            totals = np.array(map_tasks(improved, starts, self.n_jobs))
            medoids = starts[int(np.argmax(totals <= totals.min() * (1 + ROUNDING)))]
            return _assigned(distances, medoids)

        return partition

    def _summarize(self, distances: Floats) -> None:
        self.inertia_ = float(distances[self.exemplars_].min(axis=0).sum())


def _spread_out(distances: Floats, n_clusters: int, rng: np.random.Generator) -> Ints:
    """Draw each medoid in proportion to its distance from those before, while any is distinct."""
    medoids = [int(rng.integers(len(distances)))]
    to_nearest = distances[medoids[0]]
    while len(medoids) < n_clusters and to_nearest.any():
        cumulative = np.cumsum(to_nearest)
        medoids.append(int(np.searchsorted(cumulative, rng.random() * cumulative[-1], "right")))
        to_nearest = np.minimum(to_nearest, distances[medoids[-1]])
    return np.array(medoids, np.int64)


def _assigned(distances: Floats, medoids: Ints) -> tuple[Ints, Ints]:
    """Labels and medoids. A tie goes to the cluster that appears first, as it will in `predict`."""
    to_medoids = distances[np.sort(medoids)]
    is_nearest = to_medoids == to_medoids.min(axis=0)
    order = np.argsort(is_nearest.argmax(axis=1), kind="stable")
    labels = is_nearest[order].argmax(axis=0)
    return labels, np.sort(medoids)[order][np.unique(labels)]
