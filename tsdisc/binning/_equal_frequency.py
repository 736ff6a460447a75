"""Bins that hold equal shares of the samples, as far as ties allow."""

import numpy as np

from tsdisc._series import Series
from tsdisc._typing import Floats, Ints
from tsdisc.binning._base import Binning, sturges
from tsdisc.binning._kmeans import optimal_partitions
from tsdisc.binning._sorted import cuts_below, quantile_edges, sorted_around

MOST_CANDIDATES = 16384


class EqualFrequency(Binning):
    """Cuts at the quantiles, half way between neighbouring values. Equal values are never split.

    Where a quantile falls among ties, the bins are the most even that the ties allow: those with
    the least sum of cubed sizes. `n_levels=None` takes Sturges' rule.
    """

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats:
        values = series.values[:, column]
        values = values[~np.isnan(values)] if series.has_missing else values
        n_levels = n_levels or sturges(len(values))
        edges = np.arange(1, n_levels) * len(values) // n_levels
        ordered = sorted_around(values, edges)
        if n_levels > len(values) or (ordered[edges - 1] == ordered[edges]).any():
            ordered.sort()
            edges = _most_even_edges(ordered, n_levels)
        return cuts_below(ordered, edges)


def _most_even_edges(ordered: Floats, n_levels: int) -> Ints:
    candidates = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if len(candidates) > MOST_CANDIDATES:
        # Those at fine quantiles of the samples, and of the distinct values.
        spread = candidates[:: len(candidates) // (MOST_CANDIDATES // 2)]
        candidates = np.union1d(quantile_edges(ordered, MOST_CANDIDATES // 2)[1:-1], spread)
    edges = np.concatenate([[0], candidates, [len(ordered)]])
    # The squared error of m consecutive ranks is (m^3 - m) / 12, so this is k-means of the ranks.
    mean_ranks, sizes = (edges[:-1] + edges[1:]) / 2, np.diff(edges).astype(np.float64)
    return edges[optimal_partitions(mean_ranks, sizes, n_levels).edges[-1, 1:-1]]
