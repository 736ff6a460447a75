"""Series with their levels or segments, and strips of labels, from plain arrays."""

from typing import Any

import numpy as np

from tsdisc._series import Series, as_floats, as_series
from tsdisc._series.symbols import encode, find_symbols, split_columns
from tsdisc._series.values import is_several
from tsdisc._typing import Floats, Ints
from tsdisc.plot._panels import Trace, draw_strips, draw_traces


def levels(
    x: Any,
    labels: Any,
    *,
    levels: Any = None,
    names: Any = None,
    outliers: Any = None,
    time: Any = None,
    ax: Any = None,
) -> Any:
    """A series or a table in grey, each level in a colour, and the outliers crossed.

    Args:
        labels: The level of each sample, or -1.
        levels: The value of each level. By default, the mean of its samples.
        names: Of the levels.
        outliers: A mask.
    """
    series = _one_series(x, time)
    codes = _as_labels(series, labels)
    if levels is None:
        levels = [_mean(series.values[codes == level]) for level in range(max(codes.max(), 0) + 1)]
    table = as_floats(levels, "levels").reshape(-1, series.n_variables)
    if codes.max() >= len(table):
        raise ValueError(f"labels holds {codes.max()}, but levels has {len(table)} entries")
    mask = None if outliers is None else _per_sample(series, outliers, "outliers") > 0
    return draw_traces([Trace(series, codes, table, names, mask)], 1, ax)


def segments(x: Any, breaks: Any, *, time: Any = None, ax: Any = None) -> Any:
    """A series or a table, with a line at each break and the mean of each segment."""
    series, at = _one_series(x, time), np.sort(as_floats(breaks, "breaks").ravel())
    if ((at < 1) | (at >= len(series)) | (at != np.floor(at))).any():
        raise ValueError(f"breaks must be whole numbers from 1 to {len(series) - 1}")
    labels = series.to_user(np.searchsorted(at, np.arange(len(series)), side="right"))
    return draw_traces([Trace(series, labels)], 1, ax)


def strip(labels: Any, *, names: Any = None, time: Any = None, ax: Any = None) -> Any:
    """A band with a colour for each category. Missing labels, and -1, are left blank.

    Args:
        labels: Whole numbers, text or a categorical.
        names: In place of the labels 0, 1 and so on.
    """
    symbols: list[Any] = []

    def coded(parts: list[Any]) -> list[Any]:
        column, *others = split_columns(parts[0])
        if others or len(parts) > 1:
            raise ValueError("labels must be one series of labels")
        found = [symbol for symbol in find_symbols(column) if symbol != -1]
        symbols.extend(found if names is None else range(len(names)))
        return [encode(column, [-1, *symbols]) - 1]

    series = as_series(labels, time=time, name="labels", encode=coded)
    codes = np.nan_to_num(series.values[:, 0], nan=-1).astype(np.int64)
    return draw_strips([Trace(series, codes, names=symbols if names is None else names)], 1, ax)


def _one_series(x: Any, time: Any) -> Series:
    if is_several(x):
        raise ValueError("x must be one series or table, not a list of them")
    return as_series(x, time=time)


def _per_sample(series: Series, values: Any, name: str) -> Floats:
    found = as_floats(values, name)
    if found.shape != (len(series),):
        raise ValueError(f"{name} has the shape {found.shape}, but there are {len(series)} samples")
    return series.to_user(found)  # for one series, the way there is the way back


def _as_labels(series: Series, labels: Any) -> Ints:
    codes = np.nan_to_num(_per_sample(series, labels, "labels"), nan=-1)
    if ((codes < -1) | (codes != np.floor(codes))).any():
        raise ValueError("labels must be whole numbers from 0, or -1 for no label")
    return codes.astype(np.int64)


def _mean(table: Floats) -> Floats:
    seen = ~np.isnan(table)
    with np.errstate(invalid="ignore"):
        return table.sum(axis=0, where=seen, dtype=np.float64) / seen.sum(axis=0)
