"""Figures, colours and text, as all the pictures have them."""

from typing import Any

import numpy as np

from tsdisc._optional import require
from tsdisc._text import one_line
from tsdisc._typing import Floats

# Okabe and Ito's colours, which colour-blind readers can tell apart, from cool to warm.
PALETTE = ("#0072b2", "#56b4e9", "#009e73", "#d9c200", "#e69f00", "#d55e00", "#cc79a7")
CHOICES = ([0], [0, 5], [0, 2, 5], [0, 2, 4, 5], [0, 1, 2, 4, 5], [0, 1, 2, 4, 5, 6], range(7))
BLUE, ORANGE, GREY = PALETTE[0], PALETTE[5], "0.6"
MOST_IN_A_LEGEND = 12
LONGEST_TEXT = 40


def panels(ax: Any, count: int, size: tuple[float, float], **options: Any) -> list[Any]:
    """The user's Axes, or those of a new figure, one above the other."""
    if ax is not None:
        given = list(np.ravel(ax))
        if len(given) != count:
            raise ValueError(f"the picture has {count} panel(s), but ax has {len(given)}")
        return given
    pyplot = require("matplotlib.pyplot", "plot")
    _, axes = pyplot.subplots(count, figsize=size, layout="constrained", squeeze=False, **options)
    for panel in axes.flat:
        panel.spines[["top", "right"]].set_visible(False)
    return list(axes.flat)


def colours_of(n_levels: int) -> Floats:
    """A row of RGBA for each level."""
    matplotlib = require("matplotlib", "plot")
    if n_levels > len(PALETTE):
        return matplotlib.colormaps["turbo"](np.linspace(0.05, 0.95, n_levels))
    return matplotlib.colors.to_rgba_array([PALETTE[i] for i in CHOICES[max(n_levels, 1) - 1]])


def muted_colours(count: int) -> Floats:
    """For categories that were seen, which must not look like levels."""
    from matplotlib import colormaps

    if count <= 3:
        return colormaps["Greys"](np.linspace(0.15, 0.6, count))
    return colormaps["Set3"](np.arange(count) % 12)


def plain(text: Any) -> str:
    """Users' text, kept short and never read as mathematics."""
    shown = one_line(text)
    shown = shown if len(shown) <= LONGEST_TEXT else shown[: LONGEST_TEXT - 3] + "..."
    return shown.replace("$", r"\$")


def level_names(names: Any, n_levels: int) -> list[str]:
    if names is not None and len(names) < n_levels:
        raise ValueError(f"names has {len(names)} entries, but there are {n_levels} levels")
    return list(map(plain, range(n_levels) if names is None else names))


def swatches(names: list[str], colours: Floats) -> list[tuple[Any, str]]:
    """Entries for a legend, highest level first; of many levels, an even spread."""
    from matplotlib.patches import Patch

    shown = np.linspace(len(names) - 1, 0, min(len(names), MOST_IN_A_LEGEND)).round().astype(int)
    return [(Patch(color=tuple(colours[i])), names[i]) for i in shown]


def add_legend(ax: Any, entries: list[tuple[Any, str]], *, rows: int = 6) -> None:
    """Beside the panel, so that it hides no data."""
    if entries:
        legend = ax.legend(
            [handle for handle, _ in entries],
            [" "] * len(entries),  # matplotlib drops a name that begins with an underscore
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize="small",
            ncols=-(-len(entries) // rows),
        )
        for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
            text.set_text(name)
