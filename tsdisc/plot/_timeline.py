"""One sequence along the x axis. What is drawn is cut down to what the view can show."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tsdisc._series import Series, run_starts
from tsdisc._series.axis import DAY, as_ticks, ticks_per_unit
from tsdisc._series.blocks import blocks
from tsdisc._series.stamps import as_tzinfo
from tsdisc._text import UNITS
from tsdisc._typing import Floats, Ints
from tsdisc.plot._style import GREY, plain

COLUMNS = 800
ROWS = 160
MOST_ON_A_LINE = 20_000
MOST_DOTTED = 200

Draw = Callable[[float, float], list[Any]]


class Runs(NamedTuple):
    left: Floats
    right: Floats
    label: Ints

    def between(self, low: float, high: float) -> "Runs":
        return self.only(slice(np.searchsorted(self.right, low), np.searchsorted(self.left, high)))

    def only(self, rows: slice) -> "Runs":
        return Runs(self.left[rows], self.right[rows], self.label[rows])

    def tiles(self, low: float, high: float) -> tuple["Runs", Floats, Floats]:
        """The runs with a bottom of 0 and a top of 1; if they are too many, stacked shares."""
        runs = self.between(low, high)
        if len(runs.label) <= COLUMNS:
            return runs, np.zeros(len(runs.label)), np.ones(len(runs.label))
        edges = np.linspace(low, high, COLUMNS // 2 + 1)
        n_levels = int(runs.label.max()) + 1
        time = np.zeros((len(edges) - 1, n_levels))
        for column, own in enumerate(map(runs.between, edges[:-1], edges[1:])):
            lengths = np.minimum(own.right, edges[column + 1]) - np.maximum(own.left, edges[column])
            time[column] = np.bincount(own.label, lengths, n_levels)
        columns, labels = np.nonzero(time > 0)
        totals = time.sum(axis=1)[columns]
        tops = time.cumsum(axis=1)[columns, labels] / totals
        tiles = Runs(edges[columns], edges[columns + 1], labels)
        return tiles, tops - time[columns, labels] / totals, tops


class Timeline:
    """Sample t is at `x[t]`. Dates are in matplotlib's days."""

    def __init__(self, series: Series, unit: tuple[str, int] = ("s", 1)) -> None:
        """`unit` is for an axis of durations."""
        self.series, stamps = series, series.stamps
        self.kind, self.unit = stamps.dtype.kind, unit[0]
        seconds = {"M": DAY, "m": unit[1]}.get(self.kind, 1)
        self.x = as_ticks(stamps) / (ticks_per_unit(stamps.dtype) * seconds)
        self.step = series.step / seconds
        if self.kind == "M":
            from matplotlib.dates import date2num

            self.x += date2num(np.datetime64(0, "s"))
        if series.axes and series.axes[0].has_clock_changes:
            np.maximum.accumulate(self.x, out=self.x)

    def runs(self, labels: Ints) -> Runs:
        """Without those of -1, and cut at the holes."""
        starts, stops = self.series.spans.T
        edges = run_starts(labels)
        edges = np.append(np.insert(edges, np.searchsorted(edges, starts), starts), len(labels))
        start, stop = edges[:-1], edges[1:]
        kept = (start < stop) & (labels[start] >= 0)
        start, stop = start[kept], stop[kept]
        right = self.x.take(stop, mode="clip")
        ends_span = np.isin(stop, stops)
        right[ends_span] = self.x[stop[ends_span] - 1] + self.step
        return Runs(self.x[start], right, labels[start])

    def rows(self, low: float, high: float) -> slice:
        first, last = np.searchsorted(self.x, (low, high))
        return slice(max(first - 1, 0), min(last + 1, len(self.x)))

    def dress(self, ax: Any, *, is_last: bool) -> None:
        """Set the limits, ticks and name of the x axis. A shared one widens."""
        limits = [self.x[0], self.x[-1] + self.step]
        limits += ax.get_xlim() if not ax.get_autoscalex_on() else ()
        ax.set_xlim(min(limits), max(limits))
        axes = self.series.axes
        name = "sample" if axes is None else axes[0].name
        name = "" if name is None else plain(name)
        if self.kind == "M":
            from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

            zone = as_tzinfo(self.series.zone or "UTC")
            ax.xaxis_date(zone)
            ax.xaxis.set_major_locator(locator := AutoDateLocator(zone, minticks=4))
            ax.xaxis.set_major_formatter(ConciseDateFormatter(locator, zone))
            name = f"{name or 'time'} ({plain(zone)})" if self.series.zone else name
        elif self.kind == "m":
            name = f"{name or 'time'} ({self.unit})"
        if is_last:
            ax.set_xlabel(name)

    def trace(self, ax: Any, values: Floats) -> Draw:
        """A line that breaks at holes; for very many samples, their range and their density."""

        def draw(low: float, high: float) -> list[Any]:
            rows = self.rows(low, high)
            if rows.stop - rows.start > MOST_ON_A_LINE:
                return _density(ax, self.x[rows], values[rows], low, high)
            holes = self.series.spans[:, 0]
            holes = holes[(rows.start < holes) & (holes < rows.stop)] - rows.start
            x, y = (np.insert(own[rows], holes, np.nan) for own in (self.x, values))
            unseen = np.pad(np.isnan(y), 1, constant_values=True)
            dotted = (unseen[:-2] & unseen[2:]) | (len(x) <= MOST_DOTTED)
            style = {"color": GREY, "linewidth": 0.6, "marker": ".", "markersize": 3}
            return ax.plot(x, y, markevery=dotted, scalex=False, scaley=False, zorder=1, **style)

        return draw


def unit_for(seconds: float) -> tuple[str, int]:
    return next((unit for unit in UNITS if seconds >= 3 * unit[1]), UNITS[-1])


def keep_drawn(ax: Any, layers: list[Draw]) -> None:
    """Draw the layers for the view, and again whenever a zoom changes it."""
    artists: list[Any] = []

    def redraw(_: Any = None) -> None:
        while artists:
            artists.pop().remove()
        for draw in layers:
            artists.extend(draw(*sorted(ax.get_xlim())))

    redraw()
    ax.callbacks.connect("xlim_changed", redraw)


def _density(ax: Any, x: Floats, y: Floats, low: float, high: float) -> list[Any]:
    from matplotlib.image import AxesImage

    bottom, top = sorted(ax.get_ylim())
    counts = np.zeros(ROWS * COLUMNS)
    for rows in blocks(len(x)):
        column = np.floor((x[rows] - low) * (COLUMNS / (high - low)))
        row = np.floor((y[rows].astype(np.float64) - bottom) * (ROWS / (top - bottom)))
        shown = (row >= 0) & (row < ROWS) & (column >= 0) & (column < COLUMNS)
        cells = (row * COLUMNS + column)[shown].astype(np.intp)
        counts += np.bincount(cells, minlength=len(counts))
    table = counts.reshape(ROWS, COLUMNS)
    filled = table > 0
    within = np.maximum.accumulate(filled) & np.maximum.accumulate(filled[::-1])[::-1]
    shade = np.sqrt(table / np.maximum(table.max(axis=0), 1))
    image = np.zeros((ROWS, COLUMNS, 4))
    image[..., 3] = 0.07 * within + 0.08 * filled + 0.4 * shade
    extent = (low, high, bottom, top)
    artist = AxesImage(ax, origin="lower", extent=extent, interpolation="antialiased")
    artist.set_data(image)
    return [ax.add_image(artist)]
