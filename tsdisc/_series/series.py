"""One or several sequences laid end to end, with their time axis and the holes in it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from tsdisc._series.axis import Axis, as_axis, as_seconds, is_plain_number, own_axis
from tsdisc._series.values import (
    as_floats,
    check_finite,
    check_same_width,
    check_shape,
    is_frame,
    is_pandas,
    is_several,
)
from tsdisc._typing import Array, Bools, Floats, Ints

TYPICAL_STEPS_IN_A_HOLE = 50


@dataclass(frozen=True)
class Series:
    """Every position here counts along `values`; `to_user` goes back to the user's order."""

    values: Floats  # (time, variables), oldest first; float32 or float64, with any strides
    offsets: Ints  # sequence i is values[offsets[i]:offsets[i + 1]]
    axes: list[Axis] | None  # one a sequence
    has_missing: bool
    is_table: bool  # the input had a variables axis
    is_list: bool  # the input was a list of sequences
    names: list[Any] | None  # of the variables
    indexes: list[Any]  # the pandas index of each sequence, or None
    max_gap: Any = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_variables(self) -> int:
        return self.values.shape[1]

    @cached_property
    def missing(self) -> Bools:
        """The samples at which no variable was seen."""
        if not self.has_missing:
            return np.zeros(len(self), bool)
        return np.asarray(np.isnan(self.values).all(axis=1))

    @cached_property
    def stamps(self) -> Array:
        if self.axes is None:
            return np.arange(len(self))
        return _joined([axis.stamps for axis in self.axes])

    @cached_property
    def elapsed(self) -> Floats:
        """Time within each sequence: seconds, the units of a numeric axis, or samples."""
        if self.axes is None:
            return np.arange(len(self), dtype=np.float64)
        return _joined([axis.elapsed for axis in self.axes])

    @cached_property
    def step(self) -> float:
        """The typical time from one sample to the next, in the units of `elapsed`."""
        if self.axes is None:
            return 1.0
        return _typical(_joined([np.diff(axis.elapsed) for axis in self.axes]))

    @cached_property
    def spans(self) -> Ints:
        """(start, stop) of each unbroken stretch of recording. Samples between lie in long gaps."""
        if self.axes is None and not self.has_missing and self.max_gap is None:
            return np.column_stack([self.offsets[:-1], self.offsets[1:]])
        seen = np.flatnonzero(~self.missing)
        waits = np.diff(self.elapsed[seen] if self.has_missing else self.elapsed)
        if self.max_gap is None:
            longest = TYPICAL_STEPS_IN_A_HOLE * _typical(waits)
        else:
            longest = self._in_axis_units("max_gap", self.max_gap)
        spans = []
        for start, stop in pairwise(self.offsets):
            low, high = np.searchsorted(seen, (start, stop))
            if low == high:
                continue
            holes = low + np.flatnonzero(waits[low : high - 1] > longest * (1 + 1e-9))
            starts, stops = seen[np.append(low, holes + 1)], seen[np.append(holes, high - 1)] + 1
            # Missing samples at either end belong to the recording unless they are a long gap.
            if self.elapsed[starts[0]] - self.elapsed[start] <= longest:
                starts[0] = start
            if self.elapsed[stop - 1] - self.elapsed[stops[-1] - 1] <= longest:
                stops[-1] = stop
            spans.append(np.column_stack([starts, stops]))
        return np.concatenate(spans) if spans else np.empty((0, 2), np.int64)

    @property
    def gaps(self) -> Ints:
        """(start, stop) of each stretch of samples outside the spans."""
        edges = np.concatenate([[0], self.spans.ravel(), [len(self)]]).reshape(-1, 2)
        return edges[edges[:, 0] < edges[:, 1]]

    def samples_in(self, name: str, duration: Any) -> int:
        """A count of samples as it is; a timedelta or text such as "2h" in typical steps."""
        if is_plain_number(duration):
            if not 1 <= duration < math.inf or duration != int(duration):
                raise ValueError(f"{name} must be a whole number of samples, not {duration!r}")
            return int(duration)
        return max(1, math.ceil(self._in_axis_units(name, duration) / self.step - 1e-9))

    def _in_axis_units(self, name: str, duration: Any) -> float:
        """A plain number is in the units of a numeric axis, and otherwise in typical steps."""
        is_clock = self.axes is not None and self.axes[0].is_clock
        if is_plain_number(duration):
            length = float(duration) * (self.step if is_clock else 1)
        else:
            length = as_seconds(name, duration)
            if not is_clock:
                raise ValueError(f"{name}={duration!r} needs a time axis of dates; pass time=")
        if not length > 0:
            raise ValueError(f"{name} must be positive, not {duration!r}")
        return length

    def check_observed(self, name: str = "x") -> None:
        """Refuse a variable that is missing throughout: nothing can be learned from it."""
        if self.has_missing:
            for column in np.flatnonzero(np.isnan(np.fmax.reduce(self.values, axis=0))):
                label = self.names[column] if self.names else int(column)
                where = f"column {label!r} of {name}" if self.is_table else name
                raise ValueError(f"every sample of {where} is missing")

    def to_user(self, per_sample: Array) -> Any:
        """An array with a row a sample, in the order and the sequences that the user gave."""
        if not self.is_list:
            return per_sample[::-1] if self.axes and self.axes[0].newest_first else per_sample
        parts = [per_sample[start:stop] for start, stop in pairwise(self.offsets.tolist())]
        for i, axis in enumerate(self.axes or ()):
            if axis.newest_first:
                parts[i] = parts[i][::-1]
        return parts


def as_series(
    x: Any,
    *,
    time: Any = None,
    max_gap: Any = None,
    name: str = "x",
    encode: Callable[[list[Any]], list[Any]] | None = None,
) -> Series:
    """Resolve the user's data. `time` is an axis, a column's name, or one axis a sequence.

    `encode` turns the sequences, less their time column, into numbers.
    """
    if isinstance(x, Series):
        return x
    is_list = is_several(x)
    parts = list(x) if is_list else [x]
    times = list(time) if is_list and isinstance(time, list | tuple) else [time] * len(parts)
    if len(times) != len(parts):
        raise ValueError(f"time has {len(times)} entries, but there are {len(parts)} series")
    for i, part in enumerate(parts):
        if times[i] is not None or not isinstance(part, np.ndarray):
            parts[i], times[i] = _split_time(part, times[i])

    labels = [f"{name}[{i}]" for i in range(len(parts))] if is_list else [name]
    arrays = list(map(as_floats, encode(parts) if encode else parts, labels))
    for values, label in zip(arrays, labels, strict=True):
        check_shape(values, label)
    tables = [values if values.ndim == 2 else values[:, None] for values in arrays]
    check_same_width(tables, name)

    axes = [as_axis(t, len(table)) for t, table in zip(times, tables, strict=True) if t is not None]
    if axes and (len(axes) < len(parts) or len({axis.is_clock for axis in axes}) > 1):
        raise ValueError(f"the series in {name} must all have the same kind of time axis, or none")
    for i, axis in enumerate(axes):
        tables[i] = tables[i][::-1] if axis.newest_first else tables[i]

    values = _joined(tables)
    return Series(
        values=values,
        offsets=np.array([0, *accumulate(map(len, tables))], np.int64),
        axes=axes or None,
        has_missing=_check_finite_parts(values, arrays, labels),
        is_table=arrays[0].ndim == 2,
        is_list=is_list,
        names=_names(parts[0]),
        indexes=[part.index if is_pandas(part) else None for part in parts],
        max_gap=max_gap,
    )


def _check_finite_parts(joined: Floats, parts: list[Floats], labels: list[str]) -> bool:
    """One pass over everything; only if that fails, part by part for the user's own position."""
    try:
        return check_finite(joined)
    except ValueError:
        pass
    return any(list(map(check_finite, parts, labels)))


def _split_time(x: Any, time: Any) -> tuple[Any, Any]:
    """The data and its axis: `time`, the column of that name, the index, or the date column."""
    if time is None:
        time = own_axis(x)
    if time is None and is_frame(x):
        time = next((name for name in x.columns if _holds_dates(x[name])), None)
    if time is None or np.ndim(time) > 0:
        return x, time
    if not is_frame(x) or time not in list(x.columns):
        raise ValueError(f"time={time!r} is neither an array nor a column of the data")
    return x[[name for name in x.columns if name != time]], x[time]


def _holds_dates(column: Any) -> bool:
    return str(getattr(column, "dtype", "")).lower().startswith("date")


def _names(x: Any) -> list[Any] | None:
    if is_frame(x):
        return list(x.columns)
    return None if getattr(x, "name", None) in (None, "") else [x.name]


def _joined(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _typical(steps: Floats) -> float:
    """The median of the steps that move forward."""
    forward = steps[steps > 0]
    return float(np.median(forward, overwrite_input=True)) if forward.size else 1.0
