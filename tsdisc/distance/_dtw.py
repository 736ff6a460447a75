"""Dynamic time warping of one pair: the distance and the path."""

import math
from typing import Any, NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count, check_number
from tsdisc._series.collection import Collection
from tsdisc._series.values import as_floats, check_finite, check_shape
from tsdisc._typing import Floats, Ints
from tsdisc.distance._memory import check_fits

FLOAT64 = np.dtype(np.float64)
NO_WINDOW = -1
WIDEST_WINDOW = 1 << 60


class Alignment(NamedTuple):
    path: Ints  # (steps, 2): a position in x and the position in y that it meets
    distance: float


def dtw(x: Any, y: Any, *, window: int | None = None, cutoff: float | None = None) -> float:
    """The root of the summed squared differences along the best warping path, in linear memory.

    `x` and `y` have the shape (time,) or (time, variables). `window` is the largest shift allowed,
    in samples, beyond the difference in length. A distance above `cutoff` is returned as infinity,
    and the work stops as soon as that is certain.
    """
    band, limit = NO_WINDOW, math.inf
    if not (window is cutoff is None):  # on a short pair even these two calls show
        band, limit = as_band(window), as_limit(cutoff)
    if not (type(x) is type(y) is np.ndarray and x.dtype is y.dtype is FLOAT64):
        x, y = _as_pair(x, y)
    found: float = _kernels.dtw_pair.distance(x, y, band, limit)
    if math.isnan(found):  # the kernel cannot take them as they are
        x, y = _as_pair(x, y)
        found = _kernels.dtw_pair.distance(mended(x, "x")[0], mended(y, "y")[0], band, limit)
    return found


def dtw_path(x: Any, y: Any, *, window: int | None = None) -> Alignment:
    """The best warping path and its distance. Among equally good steps it takes the diagonal."""
    band = as_band(window)
    x, y = _as_pair(x, y)
    (x, x_start), (y, y_start) = mended(x, "x"), mended(y, "y")
    size = _kernels.dtw_pair.path_size(len(x), len(y), band)
    check_fits(f"the path between {len(x):,} and {len(y):,} samples", size, "set a window")
    steps = np.empty((len(x) + len(y) - 1, 2), np.int64)
    found, n_steps = _kernels.dtw_pair.path(x, y, band, np.empty(size), steps)
    return Alignment(np.add(steps[:n_steps][::-1], (x_start, y_start)), found)


def as_band(window: int | None) -> int:
    """`window` as the kernels take it."""
    if window is None:
        return NO_WINDOW
    return min(check_count("window", window, least=0), WIDEST_WINDOW)


def as_limit(cutoff: float | None) -> float:
    return math.inf if cutoff is None or cutoff == math.inf else check_number("cutoff", cutoff)


def mended(table: Floats, name: str) -> tuple[Floats, int]:
    """The series with its missing ends cut off and its gaps bridged, and where it now starts."""
    table = np.ascontiguousarray(table, np.float64)
    if not check_finite(table[:, 0] if table.shape[1] == 1 else table, name):
        return table, 0
    one = Collection(table, np.array([0]), np.array([len(table)]), name).trimmed().bridged()
    return next(iter(one)), int(one.starts[0])


def _as_pair(x: Any, y: Any) -> tuple[Floats, Floats]:
    x, y = _as_table(x, "x"), _as_table(y, "y")
    if x.shape[1] != y.shape[1]:
        raise ValueError(f"x has {x.shape[1]} variables, but y has {y.shape[1]}")
    return x, y


def _as_table(x: Any, name: str) -> Floats:
    values = as_floats(x, name)
    check_shape(values, name)
    return np.ascontiguousarray(values, np.float64).reshape(len(values), -1)
