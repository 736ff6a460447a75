"""What a model and its labels say apart from time: evidence, transitions and dwell times."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tsdisc._series import as_floats
from tsdisc._series.axis import DAY, HOUR, SECOND
from tsdisc._text import duration_text
from tsdisc._typing import Array
from tsdisc.plot import _style
from tsdisc.plot._timeline import COLUMNS

MOST_WRITTEN = 12
MOST_NAMED = 30
MOST_TICKS = 9
ROUND_SECONDS = np.concatenate(
    [
        np.outer(10.0 ** np.arange(-6, 0), [1, 2, 5]).ravel(),
        np.outer([1, 60], [1, 2, 5, 10, 30]).ravel(),
        HOUR * np.array([1, 2, 4, 6, 12]),
        DAY * np.array([1, 2, 4, 7, 14, 30, 90, 180, 365, 730, 1825, 3650, 36500]),
    ]
)


def evidence(scores: Mapping[int, float], *, chosen: int | None = None, ax: Any = None) -> Any:
    """How far the evidence for each count of levels, in nats, lies below the best."""
    if not scores:
        raise ValueError("there is no evidence to draw: the method weighed no counts of levels")
    [ax] = _style.panels(ax, 1, (5.5, 3.6))
    counts = sorted(scores)
    behind = np.array([scores[count] for count in counts]) - max(scores.values())
    ax.plot(counts, behind, "o-", color=_style.BLUE, linewidth=1)
    if chosen in counts:
        ring = {"markersize": 14, "fillstyle": "none", "color": _style.ORANGE}
        ax.plot(chosen, behind[counts.index(chosen)], "o", label="in use", **ring)
        ax.legend(frameon=False, loc="lower right")
    ax.set_yscale("symlog", linthresh=1)  # the worst counts would flatten the close ones
    ax.set_ylim(2 * np.min(behind, initial=-1, where=np.isfinite(behind)), 0.6)
    ax.set_xticks(counts[:: len(counts) // 16 + 1])
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel="number of levels", ylabel="evidence (nats below the best)")
    return ax


def transitions(transmat: Any, *, names: Any = None, ax: Any = None) -> Any:
    """A transition matrix. The shades are logarithmic, since switches are far rarer than stays."""
    matrix: Array = as_floats(transmat, "transmat")
    if matrix.ndim != 2 or not 0 < len(matrix) == matrix.shape[1] or (matrix < 0).any():
        raise ValueError("transmat must be a square matrix of probabilities")
    n_states = len(matrix)
    side = min(2.8 + 0.45 * n_states, 8)
    [ax] = _style.panels(ax, 1, (side + 1, side))
    from matplotlib.colors import LogNorm

    faintest = np.clip(np.min(matrix, initial=1, where=matrix > 0) / 3, 1e-9, 0.01)
    norm = LogNorm(faintest, np.nanmax(matrix, initial=1), clip=True)
    image = ax.imshow(np.maximum(matrix, faintest), cmap="Blues", norm=norm)
    if n_states > MOST_WRITTEN:
        ax.figure.colorbar(image, ax=ax, label="probability")
    for (row, column), value in np.ndenumerate(matrix) if n_states <= MOST_WRITTEN else ():
        colour = "white" if value > faintest**0.4 else "black"
        size = "medium" if n_states <= 5 else "x-small"
        ax.text(column, row, _probability(value), ha="center", va="center", c=colour, size=size)
    if n_states <= MOST_NAMED:
        texts = _style.level_names(names, n_states)[:n_states]
        slant = {"rotation": 45, "ha": "right"} if max(map(len, texts)) > 6 else {}
        ax.set_xticks(range(n_states), texts, **slant)
        ax.set_yticks(range(n_states), texts)
    ax.set(xlabel="to", ylabel="from")
    return ax


def dwell_times(
    durations: Any, labels: Any, *, names: Any = None, unit: Any = None, ax: Any = None
) -> Any:
    """For each level, the share of its intervals that last at least as long as each duration.

    Args:
        durations: Of the intervals, as numbers or timedeltas.
        labels: The level of each interval.
        unit: What durations that are numbers count.
    """
    lengths, codes = np.asarray(durations), as_floats(labels, "labels")
    is_clock = lengths.dtype.kind == "m"
    lengths = lengths / SECOND if is_clock else as_floats(lengths, "durations")
    if lengths.ndim != 1 or lengths.shape != codes.shape:
        raise ValueError("durations and labels must have an entry for each interval")
    n_levels = max(int(np.nanmax(codes, initial=0)) + 1, 0 if names is None else len(names))
    texts, colours = _style.level_names(names, n_levels), _style.colours_of(n_levels)
    [ax] = _style.panels(ax, 1, (7, 3.8))
    lasts = lengths > 0
    for level in range(n_levels):
        ordered = np.sort(lengths[(codes == level) & lasts])
        texts[level] += f" (n = {len(ordered):,})"
        if len(ordered):
            at = (
                np.geomspace(ordered[0], ordered[-1], COLUMNS)
                if len(ordered) > COLUMNS
                else ordered
            )
            shares = 1 - np.searchsorted(ordered, at) / len(ordered)
            start = lengths[lasts].min() / 1.5
            ax.step([start, *at, at[-1]], [1, *shares, 0], where="pre", color=colours[level])
    ax.set(xscale="log", ylim=(0, 1.03), ylabel="share that last this long")
    ax.set_xlabel("duration" + ("" if unit is None or is_clock else f" ({_style.plain(unit)})"))
    if is_clock:
        _name_durations(ax)
    _style.add_legend(ax, _style.swatches(texts, colours), rows=12)
    return ax


def _name_durations(ax: Any) -> None:
    low, high = ax.get_xlim()
    ticks = ROUND_SECONDS[slice(*np.searchsorted(ROUND_SECONDS, (low, high)))]
    ticks = ticks[:: len(ticks) // MOST_TICKS + 1]
    ax.set_xticks(ticks, list(map(duration_text, ticks)))
    ax.set_xticks([], minor=True)


def _probability(value: float) -> str:
    """Two digits of a rare switch, and enough of a stay to show that it is not certain."""
    if 0.9 < value < 1:
        return f"{value:.{min(1 - int(np.floor(np.log10(1 - value))), 6)}f}"
    return "-" if np.isnan(value) else f"{value:.2g}"
