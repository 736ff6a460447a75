"""What a panel in time is made of. Each layer draws itself for the part that is in view."""

from typing import Any

import numpy as np

from tsdisc._typing import Floats
from tsdisc.plot import _style
from tsdisc.plot._timeline import COLUMNS, ROWS, Draw, Runs

MOST_BREAK_LINES = 60


def band(ax: Any, runs: Runs, colours: Floats, bottom: float, top: float) -> Draw:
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


def level_lines(ax: Any, runs: Runs, heights: Floats, colours: Floats) -> Draw:
    def draw(low: float, high: float) -> list[Any]:
        tiles, under, over = runs.tiles(low, high)
        shades = colours[tiles.label]
        shades[:, 3] = np.minimum(1, 0.15 + len(heights) * (over - under))
        return [_horizontals(ax, tiles, heights[tiles.label], shades)]

    return draw


def segment_lines(ax: Any, runs: Runs, means: Floats) -> Draw:
    from matplotlib.collections import LineCollection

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


def crosses(ax: Any, x: Floats, y: Floats) -> Draw:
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
