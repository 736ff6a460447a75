"""From the user's containers to a `Series`: which columns are data, time and keys."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from tsdisc._series.axis import Axis, as_axes, as_axis
from tsdisc._series.groups import Groups
from tsdisc._series.series import Series, joined
from tsdisc._series.stamps import as_stamps, holds_dates, holds_durations
from tsdisc._series.values import (
    as_floats,
    check_finite,
    check_same_width,
    check_shape,
    is_frame,
    is_pandas,
    is_several,
)
from tsdisc._typing import Floats


def as_series(
    x: Any,
    *,
    time: Any = None,
    by: Any = None,
    max_gap: Any = None,
    name: str = "x",
    encode: Callable[[list[Any]], list[Any]] | None = None,
) -> Series:
    """Resolve the user's data. `time` is an axis, a column's name, or one axis a sequence.

    `by` is a key for each row, or names the columns that hold them. `encode` turns the sequences,
    less their columns of time and keys, into numbers.
    """
    if isinstance(x, Series):
        return x
    if getattr(x, "_fields", None) == ("time", "values"):  # a recording of tsdisc.datasets
        x, time = x.values, x.time if time is None else time
    _check_container(x, name)
    is_list = is_several(x)
    if is_list and by is not None:
        raise ValueError(f"by= splits one table into series, but {name} is a list of them already")
    x, keys = (x, []) if by is None else _split_keys(x, by)
    parts = list(x) if is_list else [x]
    times = _time_of_each(time, len(parts)) if is_list else [time]
    for i, part in enumerate(parts):
        if times[i] is not None or not isinstance(part, np.ndarray):
            part, times[i] = _split_time(part, times[i], keys)
            parts[i] = _without_dates(part)
    if is_list and is_frame(parts[0]):
        parts = [_in_order_of(parts[0], part) for part in parts]

    labels = [f"{name}[{i}]" for i in range(len(parts))] if is_list else [name]
    arrays = list(map(as_floats, encode(parts) if encode else parts, labels))
    for values, label in zip(arrays, labels, strict=True):
        check_shape(values, label)
    tables = [values if values.ndim == 2 else values[:, None] for values in arrays]
    check_same_width(tables, name)

    groups = Groups.of(keys, len(tables[0])) if keys else None
    if groups:
        axes = [] if times[0] is None else _axes_of_groups(times[0], groups)
        tables = np.split(tables[0][groups.rows], groups.offsets[1:-1])
    else:
        axes = _axes(times, tables, name)
    for i, axis in enumerate(axes):
        tables[i] = tables[i][::-1] if axis.newest_first else tables[i]

    values = joined(tables)
    return Series(
        values=values,
        offsets=np.array([0, *accumulate(map(len, tables))], np.int64),
        axes=axes or None,
        has_missing=_check_finite_parts(values, arrays, labels),
        is_table=arrays[0].ndim == 2,
        is_list=is_list or groups is not None,
        names=_names(parts[0]),
        indexes=[part.index if is_pandas(part) else None for part in parts],
        max_gap=max_gap,
        groups=groups,
    )


def time_and_keys(x: Any, time: Any, by: Any) -> dict[str, Any]:
    """The options of `as_series`. In a MultiIndex, the dates are the time and the rest are keys."""
    if is_pandas(x) and x.index.nlevels > 1:
        levels = [x.index.get_level_values(i) for i in range(x.index.nlevels)]
        if time is None:
            time = next(filter(holds_dates, levels), None)
        elif isinstance(time, Hashable):
            time = next((level for level in levels if level.name == time), time)
        if by is None and any(level is time for level in levels):
            by = [level for level in levels if level is not time]
    return {"time": time, "by": by}


def _check_container(x: Any, name: str) -> None:
    if isinstance(x, np.ndarray) and not x.dtype.names:
        return
    if isinstance(x, str | os.PathLike):
        raise TypeError(f"{name} is the name of a file or other text; pass the data themselves")
    if type(x).__name__.endswith("GroupBy"):
        raise TypeError(f"{name} is grouped already; pass the table itself, and by=")
    is_lazy = isinstance(x, Iterator) or hasattr(type(x), "collect")
    has_fields = isinstance(x, np.ndarray) or hasattr(type(x), "column_names")
    if is_lazy or has_fields or (isinstance(x, Mapping) and not hasattr(x, "shape")):
        raise TypeError(
            f"{name} is a {'structured array' if isinstance(x, np.ndarray) else type(x).__name__}; "
            "pass a plain array, a pandas or polars Series or DataFrame, or a list of those"
        )
    if is_frame(x) and len({*x.columns}) < len(x.columns):
        raise ValueError(f"{name} has several columns of one name: {list(x.columns)}")
    is_nested = isinstance(x, list | tuple) and x and isinstance(x[0], list | tuple)
    if is_nested and any(len(row) != len(x[0]) for row in x if isinstance(row, list | tuple)):
        raise ValueError(
            f"{name} has rows of different lengths; for several series, pass a list of arrays"
        )


def _time_of_each(time: Any, n_series: int) -> list[Any]:
    """A list of axes or of column names is one for each series. A list of stamps is for all."""
    if not isinstance(time, list | tuple) or not time:
        return [time] * n_series
    if not (
        np.shape(time[0]) or time[0] is None or (type(time[0]) is str and len(time) == n_series)
    ):
        return [time] * n_series
    if len(time) != n_series:
        raise ValueError(f"time has {len(time)} entries, but there are {n_series} series")
    return list(time)


def _axes(times: list[Any], tables: list[Floats], name: str) -> list[Axis]:
    axes = [
        as_axis(*as_stamps(time, len(table)), getattr(time, "name", None))
        for time, table in zip(times, tables, strict=True)
        if time is not None
    ]
    kinds = {(axis.is_clock and axis.stamps.dtype.kind, axis.zone is None) for axis in axes}
    if axes and (len(axes) < len(tables) or len(kinds) > 1):
        raise ValueError(f"the series in {name} must all have the same kind of time axis, or none")
    return axes


def _axes_of_groups(time: Any, groups: Groups) -> list[Axis]:
    stamps, zone = as_stamps(time, len(groups.rows))
    name = getattr(time, "name", None)
    return as_axes(stamps[groups.rows], zone, name, groups.rows, groups.offsets)


def _check_finite_parts(values: Floats, parts: list[Floats], labels: list[str]) -> bool:
    """One pass over everything; only if that fails, part by part for the user's own position."""
    try:
        return check_finite(values)
    except ValueError:
        pass
    return any(list(map(check_finite, parts, labels)))


def _split_keys(x: Any, by: Any) -> tuple[Any, list[Any]]:
    """The data and its columns of keys."""
    is_list = isinstance(by, list) and by and (len(by) != len(x) or hasattr(by[0], "__array__"))
    if is_list and not all(np.shape(entry) or is_name(x, entry) for entry in by):
        is_list = isinstance(by[0], str) and is_name(x, by[0])
    keys = []
    for entry in by if is_list else [by]:
        x, column = _split_column(x, entry, "by")
        keys.append(column)
    return x, keys


def _split_time(x: Any, time: Any, keys: list[Any]) -> tuple[Any, Any]:
    """The data and its axis: `time`, or else dates, durations or the numbers of an index."""
    if time is not None:
        return _split_column(x, time, "time")
    is_key = is_pandas(x) and any(_is_index(x, column) for column in keys)
    index = x.index if is_pandas(x) and x.index.nlevels == 1 and not is_key else None
    for holds_time in (holds_dates, holds_durations):
        if index is not None and holds_time(index):
            return x, index
        for name in x.columns if is_frame(x) and len(x.columns) > 1 else ():
            if holds_time(x[name]):
                return _split_column(x, name, "time")
    if index is None or index.dtype.kind not in ("f" if index.name is None else "fiu"):
        return x, None
    # Whole numbers with no name, or in no order, only identify the rows.
    is_ordered = index.is_monotonic_increasing or index.is_monotonic_decreasing
    return x, index if is_ordered or index.dtype.kind == "f" else None


def _without_dates(x: Any) -> Any:
    """Further columns of dates are not data."""
    kept = [name for name in x.columns if not holds_dates(x[name])] if is_frame(x) else []
    return x[kept] if kept and len(kept) < len(x.columns) else x


def _split_column(x: Any, column: Any, option: str) -> tuple[Any, Any]:
    """The data without a column, and that column, which may be given by name or as an array."""
    if isinstance(column, list) or (np.shape(column) and not is_name(x, column)):
        name = getattr(column, "name", None)
        is_own = is_frame(x) and is_name(x, name) and name in list(x.columns)
        if not (is_own and type(x[name]) is type(column) and x[name].equals(column)):
            return x, column
        column = name
    if not is_name(x, column):
        raise ValueError(f"{option}={column!r} is neither an array nor a column of the data")
    if is_frame(x) and column in list(x.columns):
        return x[[name for name in x.columns if name != column]], x[column]
    return x, x.index.get_level_values(column)


def is_name(x: Any, name: Any) -> bool:
    """Of a column, or of a level of the index."""
    names = [*(x.columns if is_frame(x) else ()), *(x.index.names if is_pandas(x) else ())]
    return isinstance(name, str | int | tuple) and name in names


def _is_index(x: Any, column: Any) -> bool:
    return hasattr(column, "nlevels") and x.index.equals(column)


def _in_order_of(first: Any, frame: Any) -> Any:
    """Frames with the same columns are matched by name."""
    if is_frame(frame) and list(frame.columns) != list(first.columns):
        return frame[list(first.columns)] if {*frame.columns} == {*first.columns} else frame
    return frame


def _names(x: Any) -> list[Any] | None:
    if is_frame(x):
        return list(x.columns)
    return None if getattr(x, "name", None) in (None, "") else [x.name]
