"""What the classifiers share: the classes, `predict` and `score`."""

import sys
from typing import Any

import numpy as np

from tsdisc._series.collection import Collection
from tsdisc._series_estimator import SeriesEstimator
from tsdisc._typing import Array, Floats, Ints
from tsdisc._warnings import warn


class Classifier(SeriesEstimator):
    def predict_proba(self, X: Any) -> Floats:
        """A row for each series and a column for each of `classes_`."""
        raise NotImplementedError

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any) -> float:
        """The share of the series that are classified correctly."""
        predicted = self.predict(X)
        return float(np.mean(predicted == _as_targets(y, len(predicted))))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags()
        tags.target_tags.required = True
        return tags

    def _training_set(self, X: Any, y: Any) -> tuple[Collection, Ints]:
        """The series, and the position of each one's class in `classes_`."""
        series = Collection.of(X)
        try:
            self.classes_, codes = np.unique(_as_targets(y, len(series)), return_inverse=True)
        except TypeError:
            raise ValueError("y has missing classes, or mixes text with numbers") from None
        self._note_shape(series)
        return series, codes


def _as_targets(y: Any, n_series: int) -> Array:
    if y is None:
        raise ValueError("a classifier requires y to be passed, but the target y is None")
    targets = np.asarray(y)
    if targets.shape == (n_series, 1):
        kind = getattr(sys.modules.get("sklearn.exceptions"), "DataConversionWarning", UserWarning)
        warn("A column-vector y was passed when a 1d array was expected", kind)
        targets = targets[:, 0]
    if targets.shape != (n_series,):
        raise ValueError(f"y has the shape {targets.shape}, but there are {n_series} series")
    if targets.dtype.kind == "f":
        if not np.isfinite(targets).all():
            raise ValueError(f"y[{np.isfinite(targets).argmin()}] is NaN or infinite")
        if np.any(targets != np.rint(targets)):
            raise ValueError("Unknown label type: y is continuous, but must name classes")
    return targets
