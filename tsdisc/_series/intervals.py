"""The interval table that every result shares."""

from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._optional import require
from tsdisc._series.series import Series
from tsdisc._typing import Array, Bools, Floats, Ints


def run_starts(labels: Ints) -> Ints:
    """The first position of each run of equal labels."""
    return np.append(0, np.flatnonzero(labels[1:] != labels[:-1]) + 1)


def interval_table(
    series: Series, starts: Ints, labels: Ints, ignored: Bools | None = None, **extra: Array
) -> Array:
    """One row for each run, oldest first. Run i has `labels[i]` and begins at `starts[i]`.

    A run is cut where a hole or a new sequence interrupts it, and left out where its label is -1
    or it lies in a long gap. Means leave out the `ignored` samples. `extra` adds columns, with a
    value for each run.
    """
    span_starts, span_stops = series.spans.T
    edges = np.union1d(starts, series.spans)
    start, stop = edges[:-1], edges[1:]
    run = np.searchsorted(starts, start, side="right") - 1
    span = np.searchsorted(span_starts, start, side="right") - 1
    kept = (labels[run] >= 0) & (start < np.append(span_stops, 0)[span])
    start, stop, run, span = start[kept], stop[kept], run[kept], span[kept]
    ends_span = stop == span_stops[span]

    sequence = np.searchsorted(series.offsets, start, side="right") - 1
    columns: dict[str, Array] = {"series": sequence} if series.is_list else {}
    columns["start"], columns["stop"] = _user_positions(series, sequence, start, stop)
    columns["label"] = labels[run].astype(np.int64)
    columns["mean"], columns["deviation"] = _moments(series, start, stop, ignored)
    columns |= _times(series, start, stop, ends_span)
    columns["cut_off"] = (start == span_starts[span]) | ends_span
    columns |= {name: values[run] for name, values in extra.items()}

    table = np.empty(len(start), [(name, c.dtype, c.shape[1:]) for name, c in columns.items()])
    for name, column in columns.items():
        table[name] = column
    return table


def _user_positions(series: Series, sequence: Ints, start: Ints, stop: Ints) -> tuple[Ints, Ints]:
    first, end = series.offsets[sequence], series.offsets[sequence + 1]
    flipped = series.axes is not None and np.array([a.newest_first for a in series.axes])[sequence]
    return np.where(flipped, end - stop, start - first), np.where(
        flipped, end - start, stop - first
    )


def _moments(
    series: Series, start: Ints, stop: Ints, ignored: Bools | None
) -> tuple[Floats, Floats]:
    means, deviations = np.empty((2, len(start), series.n_variables))
    for column in range(series.n_variables):
        _kernels.run_moments.run_moments(
            series.values[:, column], start, stop, means[:, column], deviations[:, column], ignored
        )
    return (means, deviations) if series.is_table else (means[:, 0], deviations[:, 0])


def _times(series: Series, start: Ints, stop: Ints, ends_span: Array) -> dict[str, Array]:
    """A sample lasts until the next one; the last before a hole lasts one typical step."""
    if series.axes is None:
        return {"duration": stop - start}
    last, overhang = stop - ends_span, series.step * ends_span
    duration = series.elapsed[last] - series.elapsed[start] + overhang
    if series.axes[0].is_clock:
        unit = np.datetime_data(series.stamps.dtype)[0]
        ticks_per_second = np.timedelta64(1, "s") / np.array(1, f"m8[{unit}]")
        duration, overhang = (
            np.rint(seconds * ticks_per_second).astype(f"m8[{unit}]")
            for seconds in (duration, overhang)
        )
    return {
        "start_time": series.stamps[start],
        "stop_time": series.stamps[last] + overhang,
        "duration": duration,
    }


def intervals_to_pandas(table: Array, series: Series) -> Any:
    """The table as a DataFrame, with the time zone restored and a column for each variable."""
    pandas = require("pandas", "cli")
    zone = series.axes[0].zone if series.axes else None
    columns: dict[str, Any] = {}
    for field in table.dtype.names or ():
        if table[field].ndim == 2:
            names = series.names or range(series.n_variables)
            columns |= {f"{field}_{name}": table[field][:, i] for i, name in enumerate(names)}
        elif zone is not None and table[field].dtype.kind == "M":
            columns[field] = pandas.DatetimeIndex(table[field], tz="UTC").tz_convert(zone)
        else:
            columns[field] = table[field]
    return pandas.DataFrame(columns)
