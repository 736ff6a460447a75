"""The intervals of a result as series of their own."""

import numpy as np

from tsdisc._series.series import Series
from tsdisc._typing import Array, Floats


def pieces(series: Series, intervals: Array) -> list[Floats]:
    """A copy of the samples of each row of an interval table, oldest first."""
    is_of_list = "series" in (intervals.dtype.names or ())
    sequence = intervals["series"] if is_of_list else np.zeros(len(intervals), int)
    starts = series.offsets[sequence] + intervals["start"]
    if series.axes is not None:
        flipped = np.array([axis.newest_first for axis in series.axes])[sequence]
        starts = np.where(flipped, series.offsets[sequence + 1] - intervals["stop"], starts)
    stops = starts + intervals["stop"] - intervals["start"]
    values = series.values if series.is_table else series.values[:, 0]
    return [values[start:stop].copy() for start, stop in zip(starts, stops, strict=True)]
