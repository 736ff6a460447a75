"""Apply a function of one 1-D array to every column and stretch of a series."""

from collections.abc import Callable

import numpy as np

from tsdisc import _kernels
from tsdisc._series import Series
from tsdisc._typing import Floats, Ints

# Takes float64 values that are not all missing, their rows in the series, and their column.
Step = Callable[[Floats, slice, int], Floats]


def map_pieces(step: Step, series: Series, stretches: Ints) -> Floats:
    """`step` of each column within each (start, stop). Everything else is NaN.

    `step` must return a new array.
    """
    is_whole = len(stretches) == 1 and stretches.tolist() == [[0, series.values.size]]
    if is_whole and not (series.has_missing and np.isnan(series.values).all()):
        return step(np.ascontiguousarray(series.values[:, 0], np.float64), slice(None), 0)[:, None]
    result = np.full(series.values.shape[::-1], np.nan)
    for start, stop in stretches.tolist():
        rows = slice(start, stop)
        for column, values in enumerate(series.values[rows].T):
            if not (series.has_missing and np.isnan(values).all()):
                result[column, rows] = step(np.ascontiguousarray(values, np.float64), rows, column)
    return result.T


def sequences(series: Series) -> Ints:
    return np.array([series.offsets[:-1], series.offsets[1:]]).T


def newest_first(series: Series) -> Ints:
    """(start, stop) of each sequence that the user gave with its newest sample first."""
    chosen = [i for i, axis in enumerate(series.axes or ()) if axis.newest_first]
    return sequences(series)[chosen] if chosen else np.empty((0, 2), np.int64)


def flipped(table: Floats, stretches: Ints) -> Floats:
    """`table` with the rows of each (start, stop) reversed."""
    result = table.copy() if len(stretches) else table
    for start, stop in stretches.tolist():
        result[start:stop] = table[start:stop][::-1]
    return result


def bridged(values: Floats) -> Floats:
    """`values` with a straight line across each gap, and the nearest value beyond the ends."""
    filled = values.copy()
    _kernels.gaps.interpolate(filled, np.array([0]), np.array([len(filled)]))
    return filled


def run_means(values: Floats, sizes: Ints) -> Floats:
    """The mean of each run of `sizes` samples, without the missing ones; NaN if there is none."""
    stops, means = sizes.cumsum(dtype=np.int64), np.empty(len(sizes))
    _kernels.run_moments.run_moments(values, stops - sizes, stops, means)
    return means


def centre_and_scale(values: Floats) -> tuple[float, float]:
    """A value of the series and its range, or 1: the units in which library routines are safe."""
    seen = values[~np.isnan(values)]
    return float(np.partition(seen, len(seen) // 2)[len(seen) // 2]), float(np.ptp(seen)) or 1.0
