"""Lags and differences. Neither reaches across a hole or into another sequence."""

from typing import Any

import numpy as np

from tsdisc._series import Series, as_floats
from tsdisc._transformer import SeriesTransformer, in_user_shape
from tsdisc._typing import Floats, Ints
from tsdisc.preprocess._pieces import flipped, newest_first


class Lag(SeriesTransformer):
    """The value `lags` samples earlier, or NaN if there is none.

    `lags` is a count or a duration, or a list of those for a column each; 0 is the value itself.
    """

    def __init__(self, lags: Any = 1) -> None:
        self.lags = lags

    def _fit(self, series: Series) -> None:
        lags = (
            self.lags if isinstance(self.lags, list | tuple | range | np.ndarray) else [self.lags]
        )
        if len(lags) == 0:
            raise ValueError("lags is empty")
        self.lags_ = [0 if lag == 0 else series.samples_in("lags", lag) for lag in lags]

    def _transform(self, series: Series) -> Floats:
        result = np.empty((len(self.lags_), *series.values.shape[::-1]))
        for lag, table in zip(self.lags_, result, strict=True):
            table.T[lag:] = series.values[: max(len(series) - lag, 0)]
            table.T[_without_past(series, lag)] = np.nan
        return result.reshape(-1, len(series)).T

    def _names_out(self, names: list[str]) -> list[str]:
        return [f"{name}_lag{lag}" for lag in self.lags_ for name in names]


class Difference(SeriesTransformer):
    """x[t] - x[t - lag], or NaN. A season's length as `lag` removes it; chain two for both.

    Attributes:
        lag_: The lag in samples.
        anchors_: The positions, columns and values of the training samples that had no
            difference: the first `lag`, and those after a gap.
    """

    def __init__(self, lag: Any = 1) -> None:
        self.lag = lag

    def inverse_transform(self, X: Any, *, initial: Any = None) -> Any:
        """Sum the differences up again, starting from the training series' own values.

        For another series, pass its first `lag` samples as `initial`. What follows a gap in it is
        then unknown, and NaN.
        """
        series = self._like_training(X)
        starts = np.full(series.values.shape, np.nan)
        if initial is None:
            rows, columns, values = self.anchors_
            inside = rows < len(series)
            starts[rows[inside], columns[inside]] = values[inside]
        else:
            head = starts[: self.lag_]
            if series.is_list or np.size(initial) != head.size:
                raise ValueError(f"initial must hold the first {len(head)} samples of one series")
            head[:] = as_floats(initial, "initial").reshape(head.shape)
        # Differences that come back as a bare array no longer say which way time runs.
        flips = (
            self.newest_first_ if series.axes is None and initial is None else np.empty((0, 2), int)
        )
        sums = _sum_up(flipped(series.values, flips), starts, min(self.lag_, len(series)))
        return in_user_shape(series, flipped(sums, flips))

    def _fit(self, series: Series) -> None:
        self.lag_ = series.samples_in("lag", self.lag)
        is_anchor = np.zeros(series.values.shape, bool)
        is_anchor[_without_past(series, self.lag_)] = True
        if series.has_missing:
            missing = np.isnan(series.values)
            is_anchor[self.lag_ :] |= missing[: -self.lag_]
            is_anchor &= ~missing
        rows, columns = np.divmod(np.flatnonzero(is_anchor), series.n_variables)
        self.anchors_ = (rows, columns, series.values[rows, columns])
        self.newest_first_ = newest_first(series)

    def _transform(self, series: Series) -> Floats:
        values, lag, result = series.values, self.lag_, np.empty(series.values.shape)
        np.subtract(values[lag:], values[:-lag], out=result[lag:], dtype=np.float64)
        result[_without_past(series, lag)] = np.nan
        return result


def _without_past(series: Series, lag: int) -> slice | Ints:
    """The rows that lie in a long gap, or less than `lag` samples into their stretch."""
    if len(series.spans) == 1 and series.spans[0, 1] == len(series):
        return slice(int(series.spans[0, 0]) + lag)
    starts, stops = series.spans.T
    firsts = np.append(0, stops)
    sizes = np.append(np.minimum(starts + min(lag, len(series)), stops), len(series)) - firsts
    return np.arange(sizes.sum()) + np.repeat(firsts - (sizes.cumsum() - sizes), sizes)


def _sum_up(differences: Floats, starts: Floats, lag: int) -> Floats:
    """x[t] = x[t - lag] + differences[t], or starts[t] where the difference is missing."""

    def by_phase(table: Floats) -> Floats:
        padded = np.pad(table.astype(np.float64), ((0, -len(table) % lag), (0, 0)))
        return padded.reshape(-1, lag * table.shape[1])

    steps = by_phase(differences)
    sums = np.nancumsum(steps, axis=0)
    restarts = np.maximum.accumulate(np.isnan(steps) * np.arange(len(steps))[:, None], axis=0)
    start, sum_at_start = (np.take_along_axis(t, restarts, 0) for t in (by_phase(starts), sums))
    return (start + (sums - sum_at_start)).reshape(-1, differences.shape[1])[: len(differences)]
