"""The interval table that every result shares."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._series.axis import HOUR, as_ticks, hours_hidden, month_of, ticks_per_unit
from tsdisc._series.blocks import ROWS_IN_A_BLOCK, blocks
from tsdisc._series.series import Series
from tsdisc._series.symbols import as_array
from tsdisc._typing import Array, Bools, Floats, Ints


def interval_table(
    series: Series, starts: Ints, labels: Ints, ignored: Bools | None = None, **extra: Array
) -> Array:
    """One row for each run, oldest first. Run i has `labels[i]` and begins at `starts[i]`.

    A run is cut where a hole or a new sequence interrupts it, and left out where its label is -1
    or it lies in a long gap. Means leave out the `ignored` samples. `extra` adds columns, with a
    value for each run.
    """
    layout = _Layout(series)
    runs = layout.cut(np.append(starts, len(series)))
    run = np.searchsorted(starts, runs.start, side="right") - 1
    runs, run = runs.where(labels[run] >= 0), run[labels[run] >= 0]
    columns = layout.describe(runs, {"label": labels[run].astype(np.int64)}, ignored)
    columns |= {name: values[run] for name, values in extra.items()}
    return as_table(columns)


def intervals_of_labels(series: Series, labels: Ints, ignored: Bools, names: Array | None) -> Array:
    """The same from a label for each sample. `names` is (sequences, levels), or one row for all."""
    layout, n_rows = _Layout(series), 0
    for edges in _edges_of_runs(labels):
        runs = layout.cut(edges)
        if (unlabelled := labels[runs.start] < 0).any():
            runs = runs.where(~unlabelled)
        identity = {"label": labels[runs.start]}
        if names is not None:
            identity["name"] = names[layout.sequence[runs.span] % len(names), identity["label"]]
        columns = layout.describe(runs, identity, ignored)
        for beside in (runs.start - 1, runs.stop):
            columns["cut_off"] |= labels.take(beside, mode="clip") < 0
        if edges[0] == 0 and edges[-1] == len(labels):
            return as_table(columns)
        if edges[0] == 0:
            most = sum(map(len, _edges_of_runs(labels))) + len(series.spans)
            table = np.empty(most, _row_type(columns))
        for name, column in columns.items():
            table[name][n_rows : n_rows + len(column)] = column
        n_rows += len(runs.start)
    table.resize(n_rows, refcheck=False)
    return table


def as_table(columns: dict[str, Array]) -> Array:
    table = np.empty(len(next(iter(columns.values()))), _row_type(columns))
    for name, column in columns.items():
        table[name] = column
    return table


def _row_type(columns: dict[str, Array]) -> np.dtype[np.void]:
    return np.dtype([(name, c.dtype, c.shape[1:]) for name, c in columns.items()])


def _edges_of_runs(labels: Ints) -> Iterator[Ints]:
    """From 0 to the end, a blockful at a time. Each block begins with the last edge before it."""
    later, earlier = labels[1:], labels[:-1]
    found, n_found = [np.zeros(1, np.int64)], 0
    for rows in blocks(len(later)):
        found.append(rows.start + 1 + np.flatnonzero(later[rows] != earlier[rows]))
        n_found += len(found[-1])
        if n_found >= ROWS_IN_A_BLOCK // 8:
            yield np.concatenate(found)
            found, n_found = [found[-1][-1:]], 0
    yield np.concatenate([*found, [len(labels)]])


class _Runs(NamedTuple):
    start: Ints
    stop: Ints
    span: Ints

    def where(self, kept: Bools) -> "_Runs":
        return _Runs(self.start[kept], self.stop[kept], self.span[kept])


class _Layout:
    """What the rows of a table need to know of the spans of a series."""

    def __init__(self, series: Series) -> None:
        self.series = series
        self.starts, self.stops = series.spans.T
        self.sequence = np.searchsorted(series.offsets, self.starts, side="right") - 1
        self.keys = as_array(series.keys) if series.groups else None
        axes = series.axes or []
        self.flipped = np.array([axis.newest_first for axis in axes], bool)
        if axes:
            self.last_steps = self._last_steps()
            placed = list(zip(series.offsets.tolist(), axes, strict=False))
            self.set_back = np.concatenate([first + axis.set_back for first, axis in placed])
            self.set_forward = np.concatenate([first + axis.set_forward for first, axis in placed])

    def cut(self, edges: Ints) -> _Runs:
        """The parts of the ranges between `edges` that lie within a span."""
        bounds = self.series.spans.ravel()
        inner = bounds[slice(*np.searchsorted(bounds, (edges[0] + 1, edges[-1])))]
        if len(inner):
            edges = np.sort(np.concatenate([edges, inner]), kind="stable")
        n_passed = np.searchsorted(bounds, edges[:-1], side="right")  # odd within a span
        runs = _Runs(edges[:-1], edges[1:], n_passed >> 1)
        kept = (n_passed & 1).astype(bool) & (runs.start < runs.stop)
        return runs if kept.all() else runs.where(kept)

    def describe(
        self, runs: _Runs, identity: dict[str, Array], ignored: Bools | None
    ) -> dict[str, Array]:
        series, sequence = self.series, self.sequence[runs.span]
        ends_span = runs.stop == self.stops[runs.span]
        columns: dict[str, Array] = {"series": sequence} if series.is_list else {}
        if self.keys is not None:
            columns["group"] = self.keys[sequence]
        columns["start"], columns["stop"] = self._user_positions(runs, sequence)
        columns |= identity
        columns["mean"], columns["deviation"] = _moments(series, runs, ignored)
        columns |= self._times(runs, ends_span)
        columns["cut_off"] = (runs.start == self.starts[runs.span]) | ends_span
        return columns

    def _user_positions(self, runs: _Runs, sequence: Ints) -> tuple[Ints, Ints]:
        first = self.series.offsets[sequence]
        start, stop = runs.start - first, runs.stop - first
        if not self.flipped.any():
            return start, stop
        flipped, length = self.flipped[sequence], self.series.offsets[sequence + 1] - first
        return np.where(flipped, length - stop, start), np.where(flipped, length - start, stop)

    def _times(self, runs: _Runs, ends_span: Bools) -> dict[str, Array]:
        """A sample lasts until the next one; the last before a hole lasts one typical step."""
        if self.series.axes is None:
            return {"duration": runs.stop - runs.start}
        stamps, last = self.series.stamps, runs.stop - ends_span
        start_time, stop_time = stamps[runs.start], stamps[last]
        stop_time[ends_span] += self.last_steps[runs.span[ends_span]]
        duration = stop_time - start_time
        if len(self.set_back) or len(self.set_forward):
            before, after = hours_hidden(
                self.set_back, self.set_forward, np.stack([runs.start, last])
            )
            duration += (after - before) * np.timedelta64(HOUR, "s")
        return {"start_time": start_time, "stop_time": stop_time, "duration": duration}

    def _last_steps(self) -> Array:
        """How long the last sample of each span lasts. Months keep their own lengths."""
        series, last = self.series, self.series.stamps[self.stops - 1]
        ticks = series.own_steps[self.sequence] * ticks_per_unit(last.dtype)
        if last.dtype.kind == "f":
            return ticks
        steps = np.rint(ticks).astype(as_ticks(last).dtype).view((last - last).dtype)
        months = np.array([axis.months_in_a_step for axis in series.axes or ()])[self.sequence]
        if months.any():
            month = month_of(last)
            calendar = (month + months).astype(last.dtype) - month.astype(last.dtype)
            steps = np.where(months > 0, calendar, steps)
        return steps


def _moments(series: Series, runs: _Runs, ignored: Bools | None) -> tuple[Floats, Floats]:
    means, deviations = np.empty((2, len(runs.start), series.n_variables))
    for i, values in enumerate(series.values.T):
        _kernels.run_moments.run_moments(
            values, runs.start, runs.stop, means[:, i], deviations[:, i], ignored
        )
    return (means, deviations) if series.is_table else (means[:, 0], deviations[:, 0])
