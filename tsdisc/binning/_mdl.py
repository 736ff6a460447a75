"""The MDL histogram (Kontkanen and Myllymäki 2007)."""

import math

import numpy as np

from tsdisc._checks import check_count, check_number
from tsdisc._series import Series
from tsdisc._typing import Floats
from tsdisc.binning._base import Binning
from tsdisc.binning._cuts import MAX_LEVELS, rounding_slack
from tsdisc.binning._search import search_bins
from tsdisc.binning._sorted import quantile_edges, resolution, sorted_values

MOST_CANDIDATES = 1024


class MDLHistogram(Binning):
    """The histogram that describes the data in the fewest bits. Its bins may be empty.

    Values are rounded to cells of width `precision`, and the candidate cuts are the sides of the
    cells in use. Of more than 1,024, it keeps those at 384 quantiles and at the 128 widest gaps.

    Args:
        n_levels: The number of bins. None takes the shortest code, up to `max_levels` bins.
        precision: The step in which the values were recorded. None takes the first decile of the
            gaps between distinct values.
    """

    def __init__(
        self,
        n_levels: int | None = None,
        *,
        precision: float | None = None,
        max_levels: int = 256,
        inverse: str = "mean",
    ) -> None:
        super().__init__(n_levels, inverse=inverse)
        self.precision = precision
        self.max_levels = max_levels

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats:
        most = n_levels or check_count("max_levels", self.max_levels, most=MAX_LEVELS)
        ordered = sorted_values(series.values[:, column])
        low, high = ordered[0], ordered[-1]
        if self.precision is not None and not check_number("precision", self.precision):
            raise ValueError("precision must be positive")
        if low == high:
            return np.empty(0)
        # Cells much finer than a double can tell apart would have no width.
        step = max(self.precision or resolution(np.unique(ordered)), rounding_slack(low, high))
        # Cell c covers c - 1/2 to c + 1/2; a value within rounding of a side goes above it.
        cells = np.floor((ordered - low) / step + (0.5 + 1e-6))
        sides = _candidate_sides(cells)

        edges, likelihoods = search_bins(_bin_likelihoods(cells, sides), most, exact=True)
        chosen = len(edges) - 1
        if n_levels is None:
            # A cut is paid for as one among all sides of cells. Were it one among the candidates,
            # which lie at the data, a bin round each sample would cost next to nothing.
            taken = np.arange(len(edges) - 1)
            choices = np.append(0, np.cumsum(np.log((cells[-1] - taken) / (taken + 1))))
            chosen = int(np.argmin(log_regrets(len(cells), len(edges)) + choices - likelihoods))
        inner = sides[edges[chosen]]
        above = ordered[np.searchsorted(cells, inner)]
        return np.unique(np.minimum(low + (inner - 0.5) * step, above))


def _candidate_sides(cells: Floats) -> Floats:
    """The candidates and both ends, each named by the cell above it."""
    used = np.unique(cells)
    if len(used) <= MOST_CANDIDATES:
        sides = np.union1d(used, used + 1)
        if len(sides) - 2 <= MOST_CANDIDATES:
            return sides
    at_quantiles = cells[quantile_edges(cells, 384)[:-1]]
    widest = np.argsort(np.diff(used), kind="stable")[-128:]
    return np.unique(np.r_[at_quantiles, used[widest] + 1, used[widest + 1], used[-1] + 1])


def _bin_likelihoods(cells: Floats, sides: Floats) -> Floats:
    """h ln(h / (n L)) for the h samples in the L cells between each pair of sides."""
    ranks = np.searchsorted(cells, sides)
    low, high = np.triu_indices(len(sides), 1)
    counts, widths = ranks[high] - ranks[low], sides[high] - sides[low]
    scores = np.full((len(sides), len(sides)), -np.inf)
    scores[low, high] = counts * np.log(np.maximum(counts, 1) / (len(cells) * widths))
    return scores


def log_regrets(n: int, max_levels: int) -> Floats:
    """ln R(n, K) for K from 1 to `max_levels`: the normaliser of the multinomial's NML code."""
    # R(n, 2) is also the sum over k of n! / ((n - k)! n^k), whose terms soon vanish.
    k = np.arange(min(n, 10 * math.isqrt(n) + 10))
    regrets = [0.0, math.log(1 + np.cumprod(1 - k / n).sum())]
    for count in range(3, max_levels + 1):
        regrets.append(np.logaddexp(regrets[-1], regrets[-2] + math.log(n / (count - 2))))
    return np.array(regrets[:max_levels])
