"""The result of `discretize`."""

from typing import Any

import numpy as np

from tsdisc._series import Series, interval_table, intervals_to_pandas, run_starts
from tsdisc._series.pieces import pieces
from tsdisc._typing import Array, Bools, Floats, Ints


class Discretization:
    """Per-sample attributes are in the user's order, and are lists if the input was one.

    Attributes:
        labels: 0 is the lowest level, and -1 is "no label".
        confidence: The probability that each label is right; NaN where it is -1.
        outliers, missing: Masks of the samples that say nothing of the level.
        intervals: A structured array with a row for each run of a level.
        model: The fitted `Discretizer`.
    """

    def __init__(
        self,
        model: Any,
        series: Series,
        labels: Ints,
        confidence: Floats,
        outliers: Bools,
        n_misfit_stretches: int,
    ) -> None:
        self.model, self._series, self._labels = model, model.columns_.as_numbers(series), labels
        self.labels, self.confidence = series.to_user(labels), series.to_user(confidence)
        self.outliers, self.missing = series.to_user(outliers), series.to_user(series.missing)
        self.n_samples, self.n_missing = len(series), int(np.count_nonzero(series.missing))
        self.n_outliers = int(np.count_nonzero(outliers))
        self.n_misfit_stretches = n_misfit_stretches
        starts = run_starts(labels)
        self.intervals = interval_table(self._series, starts, labels[starts], ignored=outliers)

    @property
    def levels(self) -> Array:
        """(n_levels,), or (n_levels, variables) for a table. Of categories, the commonest."""
        return self.model.levels_

    @property
    def n_levels(self) -> int:
        return len(self.levels)

    @property
    def names(self) -> list[Any] | None:
        return self.model.names_

    @property
    def evidence(self) -> dict[int, float]:
        """The method's score for each count of levels that it weighed; higher is better."""
        return self.model.evidence_

    @property
    def runner_up(self) -> int | None:
        """The count with the most evidence, other than the one in use."""
        others = {count: score for count, score in self.evidence.items() if count != self.n_levels}
        return max(others, key=others.__getitem__, default=None)

    def reconstruct(self) -> Any:
        """Each sample's level; NaN where the label is -1."""
        levels = self.levels if self.levels.dtype.kind == "f" else self.levels.astype(object)
        padded = np.concatenate([levels, np.full_like(levels[:1], np.nan)])
        return self._series.to_user(padded[self._labels])

    def apply(self, x: Any, *, time: Any = None) -> "Discretization":
        """The same levels on new data."""
        return self.model.apply(x, time=time)

    def stream(self, **options: int) -> Any:
        """A live labeller with the same levels; see `tsdisc.hmm.Stream`."""
        return self.model.stream(**options)

    def pieces(self) -> list[Floats]:
        """The samples of each interval, as series to compare, cluster or classify."""
        return pieces(self._series, self.intervals)

    def to_pandas(self) -> Any:
        """The intervals as a DataFrame."""
        return intervals_to_pandas(self.intervals, self._series)
