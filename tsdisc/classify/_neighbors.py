"""k nearest neighbours."""

from typing import Any, Self

import numpy as np

from tsdisc._checks import check_choice, check_count
from tsdisc._typing import Array, Floats, Ints
from tsdisc.classify._classifier import Classifier
from tsdisc.distance import Neighbors
from tsdisc.distance._estimator import DistanceEstimator
from tsdisc.distance._metrics import as_metric


class KNeighbors(Classifier, DistanceEstimator):
    """The vote of the nearest training series. A tied vote goes to the class that is nearest.

    `weights` is "uniform", or "distance" for votes in inverse proportion to it. `metric` is one of
    `pairwise`'s, with its options in `metric_params`.
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        weights: str = "uniform",
        metric: str = "dtw",
        window: int | None = None,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.window = window
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        check_choice("weights", self.weights, ("uniform", "distance"))
        series, self.codes_ = self._training_set(X, y)
        check_count("n_neighbors", self.n_neighbors, most=len(series))
        # Whatever the metric refuses is refused now, and not at the first prediction.
        as_metric(self.metric, self.window, self.metric_params or {}).prepare(series, series)
        self._keep(series)
        return self

    def kneighbors(self, X: Any) -> Neighbors:
        """The distances and positions of each series' nearest in the training set."""
        return self._nearest_kept(X, self.n_neighbors)

    def predict_proba(self, X: Any) -> Floats:
        return self._vote(X)[0]

    def predict(self, X: Any) -> Array:
        shares, voters = self._vote(X)
        support = np.take_along_axis(shares, voters, axis=1)
        return self.classes_[voters[np.arange(len(voters)), support.argmax(axis=1)]]

    def _vote(self, X: Any) -> tuple[Floats, Ints]:
        """Each class's share of the votes, and the classes of the voters, nearest first."""
        distances, indices = self.kneighbors(X)
        votes, voters = np.ones(distances.shape), self.codes_[indices]
        if self.weights == "distance":  # exact matches, if there are any, take the whole vote
            np.divide(distances[:, :1], distances, out=votes, where=distances > 0)
        shares = np.zeros((len(voters), len(self.classes_)))
        np.add.at(shares, (np.arange(len(voters))[:, None], voters), votes)
        return shares / shares.sum(axis=1, keepdims=True), voters
