"""Cuts as plain arrays. Bin j holds the values with cuts[j - 1] <= x < cuts[j]."""

from functools import cache
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count, check_output
from tsdisc._series import as_floats, check_finite
from tsdisc._typing import Floats, Ints

MAX_LEVELS = 1024
LARGEST_VALUE = 1e290


def apply_cuts(x: Any, cuts: Any, *, out: Ints | None = None) -> Ints:
    """The bin of each value of `x`, or -1 for NaN. A value on a cut belongs to the bin above.

    The bins are written to `out`, an int64 array of the same shape, if that is given.
    """
    values = as_floats(x)
    check_finite(values)
    check_output(out, values.shape, np.int64, values)
    labels = np.empty(values.shape, np.int64) if out is None else out
    _kernels.cuts.apply_cuts(values.reshape(-1), check_cuts(cuts), labels.reshape(-1))
    return labels


def gaussian_cuts(n_levels: int) -> Floats:
    """SAX's cuts: those that split the standard normal law into equally likely bins."""
    return np.array(_normal_quantiles(check_count("n_levels", n_levels, most=MAX_LEVELS)))


@cache
def _normal_quantiles(n_levels: int) -> tuple[float, ...]:
    from statistics import NormalDist

    return tuple(NormalDist().inv_cdf(j / n_levels) for j in range(1, n_levels))


def bin_labels(values: Floats, cuts: Floats) -> Ints:
    """`apply_cuts` with no checks: `values` is 1-D and `cuts` is rising, contiguous float64."""
    labels = np.empty(len(values), np.int64)
    _kernels.cuts.apply_cuts(values, cuts, labels)
    return labels


def check_cuts(cuts: Any) -> Floats:
    checked = np.array(as_floats(cuts, "cuts"), np.float64, ndmin=1)
    if checked.ndim != 1 or not np.isfinite(checked).all() or (np.diff(checked) <= 0).any():
        raise ValueError(f"cuts must be finite numbers that rise strictly, not {cuts!r}")
    return checked


def check_magnitude(low: float, high: float) -> None:
    if not -LARGEST_VALUE <= float(low) <= float(high) <= LARGEST_VALUE:
        raise ValueError(f"values beyond {LARGEST_VALUE:g} are too large to add up; rescale them")


def rounding_slack(low: float, high: float) -> float:
    """How far rounding may move a number that was computed from values in this range."""
    return min(4 * float(np.spacing(max(abs(low), abs(high)))), 1e-4 * (high - low))
