"""What every binning method shares. A method supplies `_cuts` and nothing else."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_choice, check_count
from tsdisc._series import Series, as_series
from tsdisc._transformer import SeriesTransformer, in_user_shape
from tsdisc._typing import Array, Floats, Ints
from tsdisc.binning._cuts import MAX_LEVELS, bin_labels


class RoundedCuts(NamedTuple):
    """Cuts from arithmetic. One that lies within `slack` above a value comes down to it."""

    cuts: Floats
    slack: float


class Binning(SeriesTransformer):
    """Labels each value by the bin it lies in, from 0 upward; NaN gets -1.

    Each column of a table is binned on its own. For one series the attributes are as below; for
    a table `cuts_` and `levels_` are lists with an entry a column, and `n_levels_` is an array.

    Attributes:
        cuts_: The strictly rising cuts. A value on a cut belongs to the bin above it.
        n_levels_: The number of bins, which is below `n_levels` if the data allow no more.
        levels_: What `inverse_transform` gives for each bin: the mean of its training values, or
            with `inverse="median"` their median. An empty bin has its midpoint.
    """

    cuts_: Any
    levels_: Any
    n_levels_: Any

    def __init__(self, n_levels: int | None = None, *, inverse: str = "mean") -> None:
        self.n_levels = n_levels
        self.inverse = inverse

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        series = as_series(X, name="X")
        labels = [np.empty(len(series), np.int64) for _ in range(series.n_variables)]
        self._fit_columns(series, labels)
        self._note_columns(series)
        return self._output(series, _as_table(labels))

    def inverse_transform(self, X: Any) -> Any:
        """The level of each label; NaN for -1."""
        series = self._like_training(X)
        columns = []
        for labels, levels in zip(series.values.T, self._by_column(self.levels_), strict=True):
            labels = np.nan_to_num(labels, nan=-1) if series.has_missing else labels
            wrong = (labels < -1) | (labels >= len(levels)) | (labels != np.floor(labels))
            if wrong.any():
                raise ValueError(
                    f"labels must be whole numbers from -1 to {len(levels) - 1}, "
                    f"not {labels[wrong][0]:g}"
                )
            columns.append(np.append(levels, np.nan)[labels.astype(np.intp)])
        return in_user_shape(series, _as_table(columns))

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats | RoundedCuts:
        raise NotImplementedError

    def _fit(self, series: Series) -> None:
        self._fit_columns(series, [None] * series.n_variables)

    def _transform(self, series: Series) -> Ints:
        return _as_table(list(map(bin_labels, series.values.T, self._by_column(self.cuts_))))

    def _fit_columns(self, series: Series, labels: Sequence[Ints | None]) -> None:
        """Fills the array of `labels` of each column that has one."""
        n_levels = self.n_levels
        if n_levels is not None:
            n_levels = check_count("n_levels", n_levels, most=MAX_LEVELS)
        check_choice("inverse", self.inverse, ("mean", "median"))
        series.check_observed("X")
        cuts, levels = zip(
            *(
                self._fill_bins(values, self._cuts(series, column, n_levels), labels[column])
                for column, values in enumerate(series.values.T)
            ),
            strict=True,
        )
        if series.is_table:
            self.cuts_, self.levels_ = list(cuts), list(levels)
            self.n_levels_ = np.array([len(column) for column in levels])
        else:
            self.cuts_, self.levels_, self.n_levels_ = cuts[0], levels[0], len(levels[0])

    def _fill_bins(
        self, values: Floats, found: Floats | RoundedCuts, labels: Ints | None
    ) -> tuple[Floats, Floats]:
        """The final cuts, and the level of each bin."""
        cuts, slack = found if isinstance(found, RoundedCuts) else (found, 0.0)
        bins = np.empty((len(cuts) + 1, 3))
        _kernels.cuts.apply_cuts(values, cuts - slack, labels, bins)
        counts, levels, least = bins.T.copy()
        filled = counts > 0
        cuts = np.minimum(cuts, least[1:])
        if self.inverse == "median":
            ordered, sizes = np.sort(values).astype(np.float64), counts[filled].astype(np.intp)
            starts = np.cumsum(sizes) - sizes
            levels[filled] = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
        if not filled.all():
            edges = np.concatenate([np.nextafter(cuts[:1], -np.inf), cuts, cuts[-1:]])
            levels = np.where(filled, levels, edges[:-1] / 2 + edges[1:] / 2)
        return cuts, levels

    @staticmethod
    def _by_column(fitted: Any) -> list[Floats]:
        return fitted if isinstance(fitted, list) else [fitted]


def sturges(n_samples: int) -> int:
    """Sturges' number of bins, 1 + ceil(log2 n)."""
    return 1 + (n_samples - 1).bit_length()


def _as_table(columns: list[Array]) -> Array:
    return columns[0][:, None] if len(columns) == 1 else np.stack(columns).T
