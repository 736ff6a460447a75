"""The partition tree of a segmentation."""

from typing import Any

import numpy as np

from tsdisc._series import as_floats
from tsdisc._typing import Ints
from tsdisc.plot import _style

LEAST_DEPTH = 6  # shown, however few the breaks


def partition_tree(nodes: Any, scores: Any, *, breaks: Any = (), ax: Any = None) -> Any:
    """Each node as a bar over its range, below its parent, and darker the less alike its halves.

    Args:
        nodes: Rows of (start, split, stop), parents first, as `bin_edges_[tree_]` of `OptMerg`.
        scores: The similarity at each node's split, from 0 to 1.
        breaks: The splits in use. They are marked, and the tree is drawn to just below the last.
    """
    table, similarity = np.asarray(nodes), as_floats(scores, "scores")
    if table.dtype.kind not in "iuf" or table.shape != (*similarity.shape, 3) or not len(table):
        raise ValueError("nodes must be rows of (start, split, stop), with a score for each")
    [ax] = _style.panels(ax, 1, (10, 3.8))
    from matplotlib.collections import PolyCollection
    from matplotlib.ticker import MaxNLocator

    depth, in_use = _depths(table), np.isin(table[:, 1], breaks)
    shown = depth <= max(LEAST_DEPTH, depth[in_use].max(initial=0) + 2)
    (start, split, stop), depth, in_use = table[shown].T, depth[shown], in_use[shown]
    top, bottom = depth - 0.42, depth + 0.42
    corners = np.transpose([(start, top), (stop, top), (stop, bottom), (start, bottom)], (2, 0, 1))
    bars = PolyCollection(list(corners), array=similarity[shown], cmap="Blues_r", clim=(0, 1.25))
    ax.add_collection(bars)
    ax.vlines(split, top, bottom, color="white", linewidth=0.8)
    ax.vlines(split[in_use], top[in_use], depth.max() + 0.5, color=_style.ORANGE, linewidth=1.2)
    ax.set(xlim=(start.min(), stop.max()), ylim=(depth.max() + 0.5, -0.5))
    ax.set(xlabel="sample", ylabel="depth")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.figure.colorbar(bars, ax=ax, label="similarity at the split", pad=0.01).ax.set_ylim(0, 1)
    return ax


def _depths(nodes: Ints) -> Ints:
    known: dict[tuple[float, float], int] = {}
    depths = []
    for start, split, stop in nodes.tolist():
        depths.append(known.get((start, stop), 0))
        known[start, split] = known[split, stop] = depths[-1] + 1
    return np.array(depths)
