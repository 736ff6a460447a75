"""Series with their levels or segments, and strips of labels."""

from typing import Any, NamedTuple

import numpy as np

from tsdisc._series import Series, as_floats, as_series, interval_table, run_starts
from tsdisc._series.symbols import encode, find_symbols, split_columns
from tsdisc._series.values import is_several
from tsdisc._text import number_texts
from tsdisc._typing import Array, Bools, Floats, Ints
from tsdisc.plot import _style
from tsdisc.plot._style import add_legend, colours_of, plain, swatches
from tsdisc.plot._timeline import COLUMNS, ROWS, Draw, Runs, Timeline, keep_drawn, unit_for

MOST_PANELS = 12
MOST_BREAK_LINES = 150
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
        keep_drawn(panel, [_band(panel, timeline.runs(trace.labels), colours, 0, 1)])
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
        codes, greys = np.nan_to_num(values, nan=-1).astype(np.int64), _muted(len(symbols))
        layers = [_band(ax, timeline.runs(codes), greys, 3 * STRIP, 1)]
        entries = swatches([f"seen: {plain(symbol)}" for symbol in symbols], greys)
        _without_y_axis(ax)
    else:
        _set_range(ax, values, trace)
        layers = [timeline.trace(ax, values)]
        if trace.outliers is not None and trace.outliers.any():
            layers.append(_crosses(ax, timeline.x[trace.outliers], values[trace.outliers]))
            entries = [(layers[-1](0, 0)[0], "outlier")] * (variable == 0)
    if trace.levels is None:
        layers.append(_segment_means(ax, runs, trace, variable))
    else:
        colours = colours_of(len(trace.levels))
        layers.append(_band(ax, runs, colours, 0, 2.4 * STRIP if symbols else STRIP))
        if not symbols:
            layers.append(_level_lines(ax, runs, trace.levels[:, variable].astype(float), colours))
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


def _band(ax: Any, runs: Runs, colours: Floats, bottom: float, top: float) -> Draw:
    from matplotlib.collections import PolyCollection

    def draw(low: float, high: float) -> list[Any]:
        (left, right, label), under, over = runs.tiles(low, high)
        under, over = (bottom + (top - bottom) * share for share in (under, over))
        corners = np.transpose(
            [(left, under), (left, over), (right, over), (right, under)], (2, 0, 1)
        )
        style = {"linewidths": 0, "antialiaseds": False, "transform": ax.get_xaxis_transform()}
        return [
            ax.add_collection(
                PolyCollection(list(corners), facecolors=colours[label], **style), False
            )
        ]

    return draw


def _level_lines(ax: Any, runs: Runs, heights: Floats, colours: Floats) -> Draw:
    def draw(low: float, high: float) -> list[Any]:
        tiles, under, over = runs.tiles(low, high)
        shades = colours[tiles.label]
        shades[:, 3] = np.minimum(1, 0.15 + len(heights) * (over - under))
        return [_horizontals(ax, tiles, heights[tiles.label], shades)]

    return draw


def _segment_means(ax: Any, runs: Runs, trace: Trace, variable: int) -> Draw:
    from matplotlib.collections import LineCollection

    starts = run_starts(trace.labels)
    table = interval_table(trace.series, starts, trace.labels[starts])
    means = np.zeros(trace.labels.max() + 1)
    means[table["label"]] = table["mean"].reshape(len(table), -1)[:, variable]

    def draw(low: float, high: float) -> list[Any]:
        shown = runs.between(low, high)
        breaks = shown.left[shown.left > runs.left[:1]] if len(shown.left) else shown.left
        top = 1 if len(breaks) <= MOST_BREAK_LINES else 0.025
        lines = np.stack(np.broadcast_arrays(_thinned(breaks, low, high)[:, None], [0, top]), -1)
        style = {"colors": _style.ORANGE, "linewidths": 0.8, "transform": ax.get_xaxis_transform()}
        shown = shown.only(slice(None, None, len(shown.label) // (20 * COLUMNS) + 1))
        return [
            ax.add_collection(LineCollection(list(lines), **style), False),
            _horizontals(ax, shown, means[shown.label], _style.BLUE),
        ]

    return draw


def _horizontals(ax: Any, runs: Runs, heights: Floats, colours: Any) -> Any:
    from matplotlib.collections import LineCollection

    low, high = ax.get_xlim()
    right = np.maximum(runs.right, runs.left + abs(high - low) / COLUMNS)  # or it would vanish
    ends = np.transpose([(runs.left, heights), (right, heights)], (2, 0, 1))
    return ax.add_collection(
        LineCollection(list(ends), colors=colours, linewidths=2.2, zorder=3), False
    )


def _crosses(ax: Any, x: Floats, y: Floats) -> Draw:
    """One that is off the scale sits at the edge. Of those in one spot, one is drawn."""

    def draw(low: float, high: float) -> list[Any]:
        bottom, top = sorted(ax.get_ylim())
        rows = slice(*np.searchsorted(x, (low, high)))
        own_x, own_y = x[rows], np.clip(y[rows].astype(np.float64), bottom, top)
        column = np.floor((own_x - low) / (high - low or 1) * COLUMNS / 4)
        row = np.floor((own_y - bottom) / (top - bottom) * ROWS / 4)
        _, kept = np.unique(column * ROWS + row, return_index=True)
        style = {"color": "#b2182b", "markersize": 4, "markeredgewidth": 0.8, "clip_on": False}
        return ax.plot(
            own_x[kept],
            own_y[kept],
            "x",
            scalex=False,
            scaley=False,
            zorder=2,
            in_layout=False,
            **style,
        )

    return draw


def _thinned(x: Floats, low: float, high: float) -> Floats:
    return x[np.unique(np.floor((x - low) / (high - low) * COLUMNS), return_index=True)[1]]


def _muted(count: int) -> Floats:
    """For categories that were seen, which must not look like levels."""
    from matplotlib import colormaps

    return colormaps["Set3"](np.arange(count) % 12)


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
