"""What the estimators on whole series share."""

from typing import Any

from tsdisc._estimator import Estimator
from tsdisc._series.collection import Collection


class SeriesEstimator(Estimator):
    """A sample is a whole series, so scikit-learn's "features" are its steps in time."""

    def _note_shape(self, series: Collection) -> None:
        self.n_variables_ = series.n_variables
        self._note_length(series.longest if series.shortest == series.longest else None)

    def _note_length(self, length: int | None) -> None:
        vars(self).pop("n_features_in_", None)
        if length is not None:
            self.n_features_in_ = length

    def _like_training(self, X: Any) -> Collection:
        self._check_fitted()
        series = Collection.of(X)
        if series.n_variables != self.n_variables_:
            raise ValueError(
                f"X has {series.n_variables} variables, but {type(self).__name__} was fitted on "
                f"{self.n_variables_}"
            )
        self._check_length(X, series.longest)
        return series

    def _check_length(self, X: Any, length: int) -> None:
        """An array of another length is probably transposed; a list may hold any."""
        if hasattr(X, "shape") and hasattr(self, "n_features_in_"):
            try:
                self._check_width(length)
            except ValueError as error:
                raise ValueError(f"{error}; pass series of other lengths as a list") from None
