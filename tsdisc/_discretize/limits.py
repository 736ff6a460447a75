"""Data that no method of `discretize` takes."""

from typing import Any

import numpy as np

from tsdisc._series import Series
from tsdisc._series.blocks import blocks
from tsdisc._typing import Floats
from tsdisc.binning._cuts import LARGEST_VALUE

MOST_VARIABLES = 10_000


def check_width(x: Any) -> None:
    shape: tuple[int, ...] = getattr(x, "shape", ())
    if len(shape) == 2 and shape[1] > MOST_VARIABLES:
        raise ValueError(
            f"x has {shape[1]:,} variables, above the limit of {MOST_VARIABLES:,}; each sample "
            "must be a row, and several series a list"
        )


def checked_ranges(series: Series) -> Floats:
    """The least and the greatest value of each variable, if sums and ratios of them are safe."""
    ends = [[end.reduce(column) for end in (np.fmin, np.fmax)] for column in series.values.T]
    ranges = np.array(ends, np.float64)
    for size in np.abs(ranges).max(axis=1).tolist():
        if size and not 1 / LARGEST_VALUE <= size <= LARGEST_VALUE:
            raise ValueError(
                f"x reaches a size of {size:g}, outside the limits of {1 / LARGEST_VALUE:g} and "
                f"{LARGEST_VALUE:g}; rescale it, or use NaN if that is a code for no value"
            )
    return ranges


def count_distinct(values: Floats, most: int) -> int:
    """Of the values that are not missing, but no more than `most`."""
    found = np.empty(0)
    for rows in blocks(len(values)):
        found = np.union1d(found, values[rows][~np.isnan(values[rows])])
        if len(found) >= most:
            return most
    return len(found)
