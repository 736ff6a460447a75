"""What the estimators that compare series by a distance share."""

from typing import Any

import numpy as np

from tsdisc._series.collection import Collection
from tsdisc._series_estimator import SeriesEstimator
from tsdisc.distance._pairwise import Neighbors, nearest


class DistanceEstimator(SeriesEstimator):
    """Keeps some training series, end to end in `samples_`, to compare new ones with."""

    metric: str
    window: int | None
    metric_params: dict[str, Any] | None
    n_jobs: int

    def _distance_options(self) -> dict[str, Any]:
        common = {"metric": self.metric, "window": self.window, "n_jobs": self.n_jobs}
        return common | (self.metric_params or {})

    def _keep(self, series: Collection) -> None:
        self.samples_, self.lengths_ = np.concatenate(list(series)), series.lengths

    def _is_sound(self) -> bool:
        """For `tsdisc.load`: the kernels trust these positions."""
        if not hasattr(self, "samples_"):
            return True
        shape = sum(self.lengths_.tolist()), self.n_variables_
        return bool(self.samples_.shape == shape and self.lengths_.min() >= 1)

    def _nearest_kept(self, X: Any, n_neighbors: int) -> Neighbors:
        series = self._like_training(X)
        kept = Collection.end_to_end(self.samples_, self.lengths_, "the training set")
        return nearest(series, kept, n_neighbors, **self._distance_options())
