"""Clusterings that build a tree, as a SciPy linkage matrix."""

import heapq
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tsdisc._checks import check_choice
from tsdisc._optional import require
from tsdisc._threads import detached
from tsdisc._typing import Bools, Floats, Ints
from tsdisc.cluster._clusterer import Clusterer, Partitioner

LINKAGES = ("average", "complete", "single", "ward", "weighted", "centroid", "median")
MOST_NAMED_LEAVES = 100
ROUNDING = 1e-11


class Hierarchy(Clusterer):
    def plot(self, *, names: Sequence[Any] | None = None, ax: Any = None) -> Any:
        """Draw the dendrogram, a colour a cluster, and return the matplotlib axes."""
        from scipy.cluster.hierarchy import dendrogram

        self._check_fitted()
        n = len(self.labels_)
        if n < 2:
            raise ValueError("a dendrogram needs at least 2 series")
        if names is not None and len(names) != n:
            raise ValueError(f"names has {len(names)} entries, but there are {n} series")
        if ax is None:
            pyplot = require("matplotlib.pyplot", "plot")
            width = max(6.4, 0.16 * min(n, MOST_NAMED_LEAVES))
            ax = pyplot.subplots(figsize=(width, 4.8), layout="constrained")[1]
        cluster = self.labels_.tolist()  # of each node; -1 above the cut
        for left, right in self.linkage_[:, :2].astype(int):
            cluster.append(cluster[left] if cluster[left] == cluster[right] else -1)
        colours = ["0.5" if label < 0 else f"C{label}" for label in cluster]
        leaves = list(range(n) if names is None else names)
        dendrogram(
            self.linkage_,
            p=MOST_NAMED_LEAVES,
            truncate_mode="lastp",
            link_color_func=colours.__getitem__,
            labels=[str(name).replace("$", r"\$") for name in leaves],
            leaf_rotation=90,
            leaf_font_size=8,
            ax=ax,
        )
        ax.set_ylabel(f"{self.metric} distance")
        ax.set_xlabel("series" if n <= MOST_NAMED_LEAVES else "series, or (size of a branch)")
        ax.spines[["top", "right"]].set_visible(False)
        return ax

    def _partitioner(self, distances: Floats) -> Partitioner:
        n = len(distances)
        self.linkage_ = self._link(distances) if n > 1 else np.empty((0, 4))
        children = self.linkage_[:, :2].astype(int).tolist()
        n_free_merges = int(np.sum(self.linkage_[:, 2] == 0))  # equal series never split

        def cut(n_clusters: int) -> tuple[Ints, Ints]:
            root = list(range(2 * n - 1))
            for merge in reversed(range(max(n - n_clusters, n_free_merges))):
                left, right = children[merge]
                root[left] = root[right] = root[n + merge]
            return np.array(root[:n]), np.arange(n)

        return cut

    def _link(self, distances: Floats) -> Floats:
        raise NotImplementedError


class Agglomerative(Hierarchy):
    """Merge the two nearest clusters until one is left, by any of SciPy's linkages.

    `n_clusters=None` cuts the tree at the count from 2 to 10 with the best silhouette. `metric` is
    one of `pairwise`'s, with its options in `metric_params`, or "precomputed".

    Attributes:
        labels_: The cluster of each series, numbered in order of first appearance.
        linkage_: The tree, for `scipy.cluster.hierarchy`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        linkage: str = "average",
        metric: str = "dtw",
        window: int | None = None,
        metric_params: dict[str, Any] | None = None,
        progress: bool = False,
        n_jobs: int = 1,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.window = window
        self.metric_params = metric_params
        self.progress = progress
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        check_choice("linkage", self.linkage, LINKAGES)

    def _link(self, distances: Floats) -> Floats:
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import squareform

        # Some linkages square the distances, so these go in at a size near 1.
        condensed = squareform(distances, checks=False)
        unit = 2.0 ** int(np.frexp(condensed.max())[1] - 1)
        condensed /= unit
        return np.asarray(linkage(condensed, self.linkage) * (1, 1, unit, 1))


class Divisive(Hierarchy):
    """Split the widest cluster until every series is alone (DIANA). Heights are diameters.

    The options and attributes are those of `Agglomerative`, without `linkage`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        metric: str = "dtw",
        window: int | None = None,
        metric_params: dict[str, Any] | None = None,
        progress: bool = False,
        n_jobs: int = 1,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.window = window
        self.metric_params = metric_params
        self.progress = progress
        self.n_jobs = n_jobs

    def _link(self, distances: Floats) -> Floats:
        n = len(distances)
        tree = np.empty((n - 1, 4))
        # The first split is the last merge. A waiting cluster knows where its number belongs.
        waiting: list[Any] = [(-distances.max(), 0, np.arange(n), distances, np.empty(1))]
        for row in reversed(range(n - 1)):
            negative_diameter, _, members, within, place = heapq.heappop(waiting)
            place[0] = n + row
            tree[row, 2:] = -negative_diameter, len(members)
            leaving = _splinter(within)
            for side, chosen in enumerate((~leaving, leaving)):
                part = members[chosen]
                tree[row, side] = part[0]
                if len(part) > 1:
                    inside = detached(partial(_among, within, chosen), within.size)
                    heapq.heappush(
                        waiting, (-inside.max(), part[0], part, inside, tree[row, side:])
                    )
        tree[:, :2].sort(axis=1)
        return tree


def _among(distances: Floats, chosen: Bools) -> Floats:
    return distances.compress(chosen, axis=0).compress(chosen, axis=1)


def _splinter(distances: Floats) -> Bools:
    """The most remote member leaves; then, one at a time, whoever most prefers the leavers."""
    n = len(distances)
    if not distances.any():
        return np.arange(n) >= n // 2
    leaving = np.zeros(n, bool)
    to_stayers, to_leavers = distances.sum(axis=1), np.zeros(n)
    rounding = ROUNDING * to_stayers.max() / n
    preference = to_stayers / (n - 1)
    for n_left in range(1, n):
        strongest = preference.max()
        if strongest <= rounding:
            break
        mover = (preference >= strongest - rounding).argmax()
        leaving[mover] = True
        to_stayers -= distances[mover]
        to_stayers[mover] = -np.inf
        to_leavers += distances[mover]
        preference = to_stayers / max(n - n_left - 1, 1) - to_leavers / n_left
    return leaving
