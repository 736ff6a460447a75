"""A panel for each variable of each series, along a common x axis."""

from typing import Any, NamedTuple

import numpy as np

from tsdisc._series import Series, interval_table, run_starts
from tsdisc._text import number_texts
from tsdisc._typing import Array, Bools, Floats, Ints
from tsdisc.plot import _style
from tsdisc.plot._layers import band, crosses, level_lines, segment_lines
from tsdisc.plot._style import add_legend, colours_of, muted_colours, plain, swatches
from tsdisc.plot._timeline import Timeline, keep_drawn, unit_for

MOST_PANELS = 12
STRIP = 0.07  # of the height of a panel


class Trace(NamedTuple):
    """One sequence and what is known of it, oldest first."""

    series: Series
    labels: Ints
    levels: Array | None = None  # (levels, variables); None for segments
    names: Any = None
    outliers: Bools | None = None
    symbols: dict[int, list[Any]] | None = None  # of the variables that are coded categories
    title: Any = None


def draw_traces(traces: list[Trace], n_series: int, ax: Any) -> Any:
    """A panel for each variable of each trace. `n_series` counts those left out as well."""
    width = traces[0].series.n_variables
    cells = [(i, v) for i in range(len(traces)) for v in range(width)][:MOST_PANELS]
    size = (10, 3.4 if len(cells) == 1 else 0.8 + 1.5 * len(cells))
    axes = _style.panels(ax, len(cells), size, sharex=_overlap(traces))
    timelines = _dressed([traces[i].series for i, _ in cells], axes)
    for panel, timeline, (i, variable) in zip(axes, timelines, cells, strict=True):
        trace = traces[i]
        entries = _draw_variable(panel, timeline, trace, variable)
        is_known = (
            i > 0 and trace.levels is not None and np.shares_memory(trace.levels, traces[0].levels)
        )
        if trace.levels is not None and variable == 0 and not is_known:
            entries = swatches(_legend_names(trace), colours_of(len(trace.levels))) + entries
        add_legend(panel, entries, rows=13 if len(cells) == 1 else 7)
        if trace.series.names or width > 1:
            panel.set_ylabel(plain((trace.series.names or range(width))[variable]))
        if trace.title is not None and variable == 0:
            panel.set_title(plain(trace.title), loc="left", fontsize="medium")
    return _finished(axes, n_series * width)


def draw_strips(traces: list[Trace], n_series: int, ax: Any) -> Any:
    size = (10, 0.9 + 0.6 * len(traces))
    axes = _style.panels(ax, len(traces), size, sharex=_overlap(traces))
    timelines, shown = _dressed([trace.series for trace in traces], axes), None
    for panel, timeline, trace in zip(axes, timelines, traces, strict=True):
        names = list(map(plain, trace.names)) if trace.levels is None else _legend_names(trace)
        colours = colours_of(len(names))
        keep_drawn(panel, [band(panel, timeline.runs(trace.labels), colours, 0, 1)])
        _without_y_axis(panel)
        if names != shown:
            add_legend(panel, swatches(shown := names, colours), rows=4 if len(axes) == 1 else 2)
        if trace.title is not None:
            panel.set_ylabel(plain(trace.title), rotation=0, ha="right", va="center")
    return _finished(axes, n_series)


def _draw_variable(ax: Any, timeline: Timeline, trace: Trace, variable: int) -> list[Any]:
    """Returns the entries that the panel adds to a legend."""
    values, runs = trace.series.values[:, variable], timeline.runs(trace.labels)
    entries = []
    if symbols := (trace.symbols or {}).get(variable):
        codes, muted = np.nan_to_num(values, nan=-1).astype(np.int64), muted_colours(len(symbols))
        layers = [band(ax, timeline.runs(codes), muted, 3 * STRIP, 1)]
        entries = swatches([f"seen: {plain(symbol)}" for symbol in symbols], muted)
        _without_y_axis(ax)
    else:
        _set_range(ax, values, trace)
        layers = [timeline.trace(ax, values)]
        if trace.outliers is not None and trace.outliers.any():
            layers.append(crosses(ax, timeline.x[trace.outliers], values[trace.outliers]))
            entries = [(layers[-1](0, 0)[0], "outlier")] * (variable == 0)
    if trace.levels is None:
        layers.append(segment_lines(ax, runs, _segment_means(trace, variable)))
    else:
        colours = colours_of(len(trace.levels))
        layers.append(band(ax, runs, colours, 0, 2.4 * STRIP if symbols else STRIP))
        if not symbols:
            layers.append(level_lines(ax, runs, trace.levels[:, variable].astype(float), colours))
    keep_drawn(ax, layers)
    return entries


def _set_range(ax: Any, values: Floats, trace: Trace) -> None:
    """Outliers may double the range and no more, so that the levels stay readable."""
    usual = True if trace.outliers is None or trace.outliers.all() else ~trace.outliers
    low, high, least, most = (
        float(end.reduce(values, where=where, initial=np.nan))
        for where in (usual, True)
        for end in (np.fmin, np.fmax)
    )
    low, high = np.nan_to_num([least, most] if np.isnan(low) else [low, high])
    reach = high - low or abs(high) or 1
    low, high = np.fmax(least, low - reach / 2), np.fmin(most, high + reach / 2)
    margin = 0.05 * (high - low or reach)
    ax.set_ylim(low - margin * (1 if trace.levels is None else 3), high + margin)


def _segment_means(trace: Trace, variable: int) -> Floats:
    """A hole cuts a segment into several rows of the table, or leaves it none."""
    starts = run_starts(trace.labels)
    table = interval_table(trace.series, starts, trace.labels[starts])
    means, lengths = table["mean"].reshape(len(table), -1), table["stop"] - table["start"]
    sums, totals = (
        np.bincount(table["label"], weights, trace.labels.max() + 1)
        for weights in (means[:, variable] * lengths, lengths)
    )
    return sums / np.where(totals, totals, np.nan)


def _legend_names(trace: Trace) -> list[str]:
    assert trace.levels is not None
    names = _style.level_names(trace.names, len(trace.levels))
    if trace.levels.shape[1] > 1 or trace.symbols:
        return names
    texts = number_texts(trace.levels[:, 0])
    return [f"{name}: {text}" for name, text in zip(names, texts, strict=False)]


def _dressed(all_series: list[Series], axes: list[Any]) -> list[Timeline]:
    unit = unit_for(max(len(series) * series.step for series in all_series))
    known = {
        id(series): Timeline(series, unit) for series in {id(s): s for s in all_series}.values()
    }
    timelines = [known[id(series)] for series in all_series]
    for ax, timeline in zip(axes, timelines, strict=True):
        timeline.dress(ax, is_last=ax is axes[-1])
    return timelines


def _overlap(traces: list[Trace]) -> bool:
    """Series that were recorded at other times each get an x axis of their own."""
    ends = [(t.series.stamps[0], t.series.stamps[-1]) for t in traces if t.series.axes]
    return not ends or bool(max(first for first, _ in ends) <= min(last for _, last in ends))


def _without_y_axis(ax: Any) -> None:
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)


def _finished(axes: list[Any], n_wanted: int) -> Any:
    if n_wanted > len(axes):
        note = f"the first {len(axes)} of {n_wanted:,} panels"
        axes[0].set_title(note, loc="right", fontsize="small")
    return axes[0] if len(axes) == 1 else np.array(axes)
