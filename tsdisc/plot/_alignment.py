"""Two series and the pairs of samples that DTW matches."""

from typing import Any

import numpy as np

from tsdisc._series import as_series
from tsdisc._typing import Floats
from tsdisc.plot import _style
from tsdisc.plot._timeline import COLUMNS

MOST_LINKS = 120
OFFSET = 1.35


def alignment(x: Any, y: Any, path: Any, *, variable: int = 0, ax: Any = None) -> Any:
    """`x` above `y`, on one scale, with a line for each matched pair or an even spread of them.

    Args:
        path: The pairs (i, j), as `tsdisc.distance.dtw_path` gives them.
        variable: The column that is drawn, for tables.
    """
    both = [as_series(np.asarray(own), name=name) for own, name in ((x, "x"), (y, "y"))]
    upper, lower = (series.values[:, variable].astype(np.float64) for series in both)
    pairs = np.asarray(getattr(path, "path", path))
    is_table = pairs.ndim == 2 and pairs.shape[1] == 2 and pairs.dtype.kind in "iu"
    if not is_table or (pairs < 0).any() or (pairs >= (len(upper), len(lower))).any():
        raise ValueError("path must be pairs (i, j) of a position in x and a position in y")
    low, high = (end.reduce(np.append(upper, lower)) for end in (np.fmin, np.fmax))
    upper, lower = ((own - low) / (high - low or 1) for own in (upper, lower))
    upper += OFFSET

    [ax] = _style.panels(ax, 1, (10, 3.8))
    i, j = pairs[:: len(pairs) // MOST_LINKS + 1].T
    ax.plot([i, j], [upper[i], lower[j]], color="0.75", linewidth=0.5)
    ax.plot(*_outline(upper), color=_style.BLUE, linewidth=1.2)
    ax.plot(*_outline(lower), color=_style.ORANGE, linewidth=1.2)
    names = [getattr(own, "name", None) or name for own, name in ((y, "y"), (x, "x"))]
    ax.set_yticks([np.nanmean(lower), np.nanmean(upper)], list(map(_style.plain, names)))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set_xlabel("sample")
    return ax


def _outline(values: Floats) -> tuple[Any, Floats]:
    """The least and the greatest value in each column of pixels."""
    if len(values) <= 4 * COLUMNS:
        return np.arange(len(values)), values
    starts = np.linspace(0, len(values), 2 * COLUMNS, endpoint=False).astype(np.intp)
    ends = [end.reduceat(values, starts) for end in (np.fmin, np.fmax)]
    return np.repeat(starts, 2), np.ravel(ends, "F")
