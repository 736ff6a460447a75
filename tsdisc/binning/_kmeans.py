"""Exact k-means in one dimension."""

import math
from typing import NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._series import Series
from tsdisc._typing import Floats, Ints
from tsdisc.binning._base import Binning
from tsdisc.binning._sorted import distinct_values, resolution
from tsdisc.binning._valleys import Density

MOST_CHOSEN = 10


class Partitions(NamedTuple):
    """Row k - 1 describes the best k bins."""

    edges: Ints  # bin c holds values[edges[k - 1, c]:edges[k - 1, c + 1]]
    cuts: Floats  # cuts[k - 1, :k - 1], each half way between the means on either side
    errors: Floats  # the sum of squared errors over the squared range of the values


def optimal_partitions(values: Floats, weights: Floats, max_levels: int) -> Partitions:
    """The bins of least squared error for each count up to `max_levels` or `len(values)`.

    Nothing is checked: `values` rise strictly, `weights` are positive, and both are contiguous
    float64 and not empty.
    """
    n, most = len(values), min(max_levels, len(values))
    found = Partitions(np.zeros((most, most + 1), np.int64), np.zeros((most, most)), np.empty(most))
    work, choice = np.empty((5, n + 1)), np.empty(n + 1 + most, np.int64)
    _kernels.kmeans.partition(values, weights, work, choice, *found)
    return found


def optimal_cuts(values: Floats, weights: Floats, max_levels: int) -> list[Floats]:
    """The cuts of `optimal_partitions`: entry k - 1 holds the k - 1 cuts of the best k bins."""
    return [row[:i] for i, row in enumerate(optimal_partitions(values, weights, max_levels).cuts)]


class KMeans1D(Binning):
    """The bins of least squared error about their means: the global optimum, with no seed.

    With `n_levels=None` the count, from 1 to 10, is that of the best BIC when the bins are taken
    for Gaussian clusters of one variance, among those counts whose every cut lies in a valley.
    """

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats:
        values, counts = distinct_values(series.values[:, column])
        found = optimal_partitions(values, counts, n_levels or MOST_CHOSEN)
        n_bins = len(found.errors)
        if n_levels is None and n_bins > 1:
            n_bins = _best_count(found, values, counts)
        return found.cuts[n_bins - 1, : n_bins - 1]


def _best_count(found: Partitions, values: Floats, counts: Floats) -> int:
    ranks = np.append(0, np.cumsum(counts))
    n = ranks[-1]
    # The floor keeps the likelihood finite when every bin holds one value.
    floor = max((resolution(values) / (values[-1] - values[0]) / 4) ** 2, 1e-300)

    def evidence(k: int) -> float:
        sizes = np.diff(ranks[found.edges[k - 1, : k + 1]])
        variance = found.errors[k - 1] / n + floor
        return float(sizes @ np.log(sizes / n)) - n / 2 * math.log(variance) - k * math.log(n)

    density = Density(values, counts)
    by_evidence = sorted(range(1, len(found.errors) + 1), key=evidence, reverse=True)
    return next(k for k in by_evidence if density.has_valleys_at(found.cuts[k - 1, : k - 1]))
