"""Irregular time stamps onto an even grid."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_choice
from tsdisc._series import Series, as_series
from tsdisc._series.axis import SECOND, Axis, as_ticks, ticks_per_unit
from tsdisc._series.collection import Collection
from tsdisc._transformer import SeriesTransformer
from tsdisc._typing import Array, Floats, Ints
from tsdisc.datasets import Recording
from tsdisc.preprocess._pieces import run_means, sequences

METHODS = ("mean", "median", "last", "previous", "linear")
MOST_POINTS = 10**8


class _Grid(NamedTuple):
    time: Array
    step: float
    lead: float  # the first sample's place along the grid, in steps
    slack: float  # the rounding in a place


def resample(
    x: Any, step: Any = None, *, how: str = "mean", time: Any = None, max_gap: Any = None
) -> Any:
    """`(time, values)` on an even grid, oldest first; a list of those for a list of series.

    The grid lies on whole multiples of `step`, which for dates count from 1970 in UTC.

    Args:
        step: A duration such as "15min", or a number in the units of a numeric axis. None takes
            the typical step.
        how: "mean", "median" or "last" of the samples from each grid point up to the next, and
            NaN if there is none. Or the value at the point itself: "previous" holds the last
            sample and "linear" interpolates, neither across a hole longer than `max_gap`.
    """
    series = as_series(x, time=time, max_gap=max_gap)
    parts = _resample(series, _grid_step(series, step), how)
    return parts if series.is_list else parts[0]


class Resample(SeriesTransformer):
    """The values of `resample`, for a Pipeline. Under `set_output` the grid is the index.

    Attributes:
        step_: The step of the grid, in seconds or the units of a numeric axis.
    """

    def __init__(self, step: Any = None, *, how: str = "mean", max_gap: Any = None) -> None:
        self.step = step
        self.how = how
        self.max_gap = max_gap

    def transform(self, X: Any) -> Any:
        series = replace(self._like_training(X), max_gap=self.max_gap)
        parts = [
            self._in_container(values, _as_index(time, index))
            for (time, values), index in zip(
                _resample(series, self.step_, self.how), series.indexes, strict=True
            )
        ]
        return parts if series.is_list else parts[0]

    def _fit(self, series: Series) -> None:
        check_choice("how", self.how, METHODS)
        self.step_ = _grid_step(series, self.step)


def _as_index(time: Array, old_index: Any) -> Any:
    if getattr(old_index, "tz", None) is None:
        return time
    return type(old_index)(time, tz="UTC").tz_convert(old_index.tz)


def _grid_step(series: Series, step: Any) -> float:
    if step is not None:
        return series._in_axis_units("step", step)
    if series.axes is None or series.axes[0].stamps.dtype.kind != "f":
        return series.step
    # One difference of floats is rounded, and a grid of that step would drift off the samples.
    steps = np.diff(series.elapsed)
    usual = steps[np.abs(steps / series.step - 1) < 1e-3]
    return float(usual.mean()) if len(usual) else series.step


def _resample(series: Series, step: float, how: str) -> list[Recording]:
    check_choice("how", how, METHODS)
    parts = []
    for i, (start, stop) in enumerate(sequences(series)):
        axis = series.axes[i] if series.axes else None
        if axis and axis.is_clock and not axis.has_clock_changes:  # spares a copy of the axis
            ticks, per_unit = as_ticks(axis.stamps), ticks_per_unit(axis.stamps.dtype)
        else:
            ticks, per_unit = series.elapsed[start:stop], 1.0
        grid = _grid(axis, float(ticks[-1] - ticks[0]) / per_unit, step)
        rate = 1 / (per_unit * grid.step)
        columns = []
        for column in series.values[start:stop].T.astype(np.float64, copy=False):
            seen = ~np.isnan(column) if series.has_missing and how != "mean" else slice(None)
            values, times = column[seen], ticks[seen]
            if len(values) == 0:
                columns.append(np.full(len(grid.time), np.nan))
            elif how in ("previous", "linear"):
                max_gap = series.max_gap and series._in_axis_units("max_gap", series.max_gap) / step
                places = _snap((times - ticks[0]) * rate + grid.lead, grid.slack)
                columns.append(_sample(values, places, len(grid.time), how, max_gap))
            else:
                stops = np.empty(len(grid.time), np.int64)
                _kernels.grid.cell_stops(
                    times, ticks[0].item(), rate, grid.lead + grid.slack, stops
                )
                columns.append(_gather(values, stops, how))
        table = np.column_stack(columns) if series.is_table else columns[0]
        parts.append(Recording(grid.time, table))
    return parts


def _grid(axis: Axis | None, duration: float, step: float) -> _Grid:
    if duration / step > MOST_POINTS:
        raise ValueError(f"a step of {step:g} makes a grid of over {MOST_POINTS:,} points")
    first: Any = axis.stamps[0] if axis else np.int64(0)
    unit: Any
    slack = 1e-6
    if first.dtype.kind in "mM":
        unit = np.timedelta64(int(step), "s") if step == int(step) else _nanoseconds(step)
        lead = (first - np.zeros((), first.dtype)) % unit
        origin, step, lead = first - lead, unit / SECOND, lead / unit
    elif first.dtype.kind == "i" and step == int(step):
        unit = int(step)
        origin, lead = first - first % unit, first % unit / step
    else:
        unit, slack = step, min(slack + 4 * np.spacing(abs(float(first))) / step, 0.01)
        lead = _snap(first / step, slack) % 1
        origin = first - lead * step
    n_points = int(duration / step + (lead + slack)) + 1
    return _Grid(origin + unit * np.arange(n_points), step, float(lead), slack)


def _nanoseconds(seconds: float) -> Any:
    return np.timedelta64(max(round(seconds * 1e9), 1), "ns")


def _snap(places: Any, slack: float) -> Any:
    """A sample within rounding of a grid point is on it."""
    nearest = np.rint(places)
    return np.where(np.abs(places - nearest) < slack, nearest, places)


def _gather(values: Floats, stops: Ints, how: str) -> Floats:
    """Sum up the values of each cell of the grid; cell i ends before `stops[i]`."""
    sizes = stops.copy()
    sizes[1:] -= stops[:-1]
    if how == "mean":
        return run_means(values, sizes)
    if how == "last":
        return np.where(sizes > 0, values[stops - 1], np.nan)
    medians = np.full(len(sizes), np.nan)
    filled = np.flatnonzero(sizes)
    cells = Collection.end_to_end(values[:, None], sizes[filled], "x")
    for members, batch in cells.batches():
        batch.sort()
        size = batch.shape[-1]
        low, high = batch[:, 0, (size - 1) // 2], batch[:, 0, size // 2]
        medians[filled[members]] = low + (high - low) / 2
    return medians


def _sample(values: Floats, at: Floats, n_points: int, how: str, max_gap: float | None) -> Floats:
    result = np.full(n_points, np.nan)
    for start, stop in as_series(values, time=at, max_gap=max_gap).spans:
        points = np.arange(np.ceil(at[start]), np.floor(at[stop - 1]) + 1).astype(np.int64)
        if how == "linear":
            result[points] = np.interp(points, at[start:stop], values[start:stop])
        else:
            result[points] = values[np.searchsorted(at, points, side="right") - 1]
    return result
