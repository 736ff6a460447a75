"""What the clusterings share: the distances, the choice of a count, and `predict`."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_count
from tsdisc._series.collection import Collection
from tsdisc._typing import Floats, Ints
from tsdisc.cluster._distances import PRECOMPUTED, as_distances, square_distances
from tsdisc.cluster._scores import mean_silhouette
from tsdisc.distance._estimator import DistanceEstimator

MOST_CLUSTERS_TRIED = 10

# For a count of clusters: a label for each series, and the series that stand for the clusters.
Partitioner = Callable[[int], tuple[Ints, Ints]]


class Clusterer(DistanceEstimator):
    n_clusters: int | None
    progress: bool

    def fit(self, X: Any, y: Any = None) -> Self:
        self._check_options()
        wanted = None if self.n_clusters is None else check_count("n_clusters", self.n_clusters)
        series = None if self.metric == PRECOMPUTED else Collection.of(X)
        distances = square_distances(
            X if series is None else series, progress=self.progress, **self._distance_options()
        )
        n = len(distances)
        if wanted is not None and wanted > n:
            raise ValueError(
                f"n_clusters is {wanted}, but there are only {n} series (n_samples={n})"
            )
        partition = self._partitioner(distances)
        counts = [wanted] if wanted else range(2, min(MOST_CLUSTERS_TRIED, n - 1) + 1) or [n]
        found = [partition(count) for count in counts]
        found = [(_by_first_appearance(labels), exemplars) for labels, exemplars in found]
        self.labels_, exemplars = found[0] if len(found) == 1 else _best_of(found, distances)
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.exemplars_ = exemplars[np.argsort(self.labels_[exemplars], kind="stable")]
        self._summarize(distances)
        if series is not None:
            self._note_shape(series)
            self._keep(series[self.exemplars_])
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return self.fit(X).labels_

    def predict(self, X: Any) -> Ints:
        """The cluster of the nearest of `exemplars_`. Precomputed `X` is (new, training)."""
        self._check_fitted()
        if self.metric != PRECOMPUTED:
            return self.labels_[self.exemplars_[self._nearest_kept(X, 1).indices[:, 0]]]
        distances = as_distances(X)
        if distances.shape[1:] != self.labels_.shape:
            raise ValueError(
                f"X must hold the distances to the {len(self.labels_)} training series, a row for "
                f"each new one, not have the shape {distances.shape}"
            )
        return self.labels_[self.exemplars_[distances[:, self.exemplars_].argmin(axis=1)]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        tags.input_tags.pairwise = self.metric == PRECOMPUTED
        return tags

    def _check_options(self) -> None:
        """Refuse bad options before the distances are computed."""

    def _partitioner(self, distances: Floats) -> Partitioner:
        raise NotImplementedError

    def _summarize(self, distances: Floats) -> None:
        """Finish the fit, once `labels_` and `exemplars_` are chosen."""


def _by_first_appearance(labels: Ints) -> Ints:
    _, firsts, codes = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes]


def _best_of(found: list[tuple[Ints, Ints]], distances: Floats) -> tuple[Ints, Ints]:
    """The highest silhouette, and the fewest clusters among equals."""
    scores = [mean_silhouette(distances, labels) if labels.any() else -1 for labels, _ in found]
    return found[int(np.argmax(np.array(scores) >= max(scores) - 1e-9))]
