"""Labelling with a binning method."""

from bisect import bisect_right
from typing import Any

import numpy as np

from tsdisc._series import Series, as_series
from tsdisc._series.blocks import blocks
from tsdisc._typing import Bools, Floats, Ints
from tsdisc.binning import Binning
from tsdisc.binning._cuts import bin_labels


def check_one_variable(binning: Binning, series: Series) -> None:
    if series.n_variables > 1:
        raise ValueError(
            f"{type(binning).__name__} bins one variable at a time, and x has "
            f"{series.n_variables}: pick one column, or use the default method"
        )


def label_by_bins(series: Series, cuts: Floats, bounds: Floats) -> tuple[Ints, Floats, Bools]:
    """Labels, confidence and outliers. Bins are sure of every label."""
    values = series.values[:, 0]
    confidence, outliers = np.ones(len(values)), np.empty(len(values), bool)
    for rows in blocks(len(values)):
        np.logical_or(values[rows] < bounds[0], values[rows] > bounds[1], out=outliers[rows])
    if series.has_missing:
        np.copyto(confidence, np.nan, where=series.missing)
    return bin_labels(values, cuts), confidence, outliers


class BinStream:
    """The counterpart of `tsdisc.hmm.Stream`. Bins have no memory, so labels never wait."""

    def __init__(self, cuts: Floats, bounds: Floats) -> None:
        self._cuts, self._cut_list, (self._low, self._high) = cuts, cuts.tolist(), bounds.tolist()
        self.fits, self.n_seen, self.n_misfits = True, 0, 0

    def update(self, value: Any) -> Any:
        """One sample gives one label, and a block an array. It is -1 if missing or a misfit."""
        if isinstance(value, float) and self._low <= value <= self._high:
            self.fits, self.n_seen = True, self.n_seen + 1
            return bisect_right(self._cut_list, value)
        if np.size(value) == 0:
            return self.flush()
        series = as_series(value if np.ndim(value) else [value])
        if series.n_variables > 1:
            raise ValueError(f"the model has one variable, not {series.n_variables}")
        values = series.values[:, 0]
        misfits = (values < self._low) | (values > self._high)
        self.n_seen += len(values)
        self.n_misfits += int(misfits.sum())
        if not series.missing.all():
            self.fits = not misfits[~series.missing][-1]
        labels = np.where(misfits, -1, bin_labels(values, self._cuts))
        return labels if np.ndim(value) else int(labels[0])

    def flush(self) -> Ints:
        return np.empty(0, np.int64)
