"""Bins that hold equal shares of the samples, as far as ties allow."""

import numpy as np

from tsdisc._series import Series
from tsdisc._typing import Floats, Ints
from tsdisc.binning._base import Binning, sturges
from tsdisc.binning._kmeans import optimal_partitions
from tsdisc.binning._sorted import cuts_below, quantile_edges, sorted_values

MOST_CANDIDATES = 16384
# A few quantiles of a long series are quicker to select than to sort.
MOST_SELECTED, FEWEST_TO_SELECT_FROM = 12, 50_000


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
        if n_levels <= MOST_SELECTED and len(values) >= FEWEST_TO_SELECT_FROM:
            ordered: Floats = values.astype(np.float64)
            _sort_around(ordered, edges)
        else:
            ordered = sorted_values(values)
        if n_levels > len(values) or (ordered[edges - 1] == ordered[edges]).any():
            ordered.sort()
            edges = _most_even_edges(ordered, n_levels)
        return cuts_below(ordered, edges)


def _sort_around(values: Floats, edges: Ints) -> None:
    """Put in place just the two values at each edge. NumPy selects fastest one rank at a time."""
    if len(edges):
        middle = len(edges) // 2
        edge = edges[middle]
        values.partition(edge)
        _sort_around(values[:edge], edges[:middle])
        _sort_around(values[edge + 1 :], edges[middle + 1 :] - edge - 1)
        last = edges[middle - 1] + 1 if middle else 0
        top = last + np.argmax(values[last:edge])
        values[[top, edge - 1]] = values[[edge - 1, top]]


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
