"""Persist (Mörchen and Ultsch 2005): the cuts whose bins a series is slowest to leave."""

import math

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_choice, check_number
from tsdisc._series import Series
from tsdisc._typing import Floats, Ints
from tsdisc.binning._base import Binning
from tsdisc.binning._cuts import bin_labels, rounding_slack
from tsdisc.binning._search import search_bins
from tsdisc.binning._sorted import cuts_below, quantile_edges, sorted_values

N_CELLS = 100
MOST_CHOSEN = 10


class Persist(Binning):
    """Cuts that make the chance of staying in a bin most exceed the bin's share of the samples.

    No step is counted across a missing sample, a hole in time, or from one sequence to the next.

    Args:
        n_levels: The number of bins. None takes the count of best score from 2 to 10.
        divergence: "kl" cuts at percentiles. "wasserstein" (Cornanguer et al. 2023) cuts at
            equally spaced values.
        search: "greedy" adds the best cut until there are enough. "exact" finds the best set.
        min_share: The least share of the samples in a bin, or under "wasserstein" of the range.
    """

    def __init__(
        self,
        n_levels: int | None = None,
        *,
        divergence: str = "kl",
        search: str = "greedy",
        min_share: float = 0.05,
        inverse: str = "mean",
    ) -> None:
        super().__init__(n_levels, inverse=inverse)
        self.divergence = divergence
        self.search = search
        self.min_share = min_share

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats:
        exact = check_choice("search", self.search, ("greedy", "exact")) == "exact"
        min_share = check_number("min_share", self.min_share, most=0.5)
        if n_levels and n_levels * max(min_share, 1 / N_CELLS) > 1 + 1e-9:
            raise ValueError(
                f"n_levels is {n_levels}, but Persist has at most {N_CELLS} levels, "
                f"and each needs min_share={min_share:g}"
            )
        candidates, scores = self._scored_candidates(series, column)
        edges, totals = search_bins(scores, n_levels or MOST_CHOSEN, exact=exact)
        if n_levels is None and len(edges) > 1:
            mean_scores = totals / np.arange(1, len(totals) + 1)
            return candidates[edges[1 + np.argmax(mean_scores[1:])] - 1]
        return candidates[edges[-1] - 1]

    def _scored_candidates(self, series: Series, column: int) -> tuple[Floats, Floats]:
        """The candidate cuts, and the score of the bin between any two of them or the ends."""
        wasserstein = check_choice("divergence", self.divergence, ("kl", "wasserstein")) != "kl"
        values = series.values[:, column]
        ordered = sorted_values(values)
        if wasserstein:
            ranks, positions = _equally_spaced_edges(ordered)
            least_width = self.min_share * N_CELLS - 1e-9
        else:
            ranks = quantile_edges(ordered, N_CELLS)
            positions = ranks.astype(np.float64)
            least_width = math.floor(self.min_share * len(ordered) + 1e-9)
        candidates = cuts_below(ordered, ranks[1:-1])

        steps = np.zeros((len(ranks), len(ranks)), np.int64)
        _kernels.persist.count_steps(bin_labels(values, candidates), _stretches(series), steps)
        steps[0] = steps[:, 0] = 0  # those from and to missing samples
        scores = np.empty(steps.shape)
        _kernels.persist.score_bins(
            steps.cumsum(0).cumsum(1), ranks, positions, least_width, wasserstein, scores
        )
        return candidates, scores


def _equally_spaced_edges(ordered: Floats) -> tuple[Ints, Floats]:
    """The rank of each point of an even grid over the range, and its number in the grid."""
    low, high = ordered[0], ordered[-1]
    grid = np.linspace(low, high, N_CELLS + 1) - rounding_slack(low, high)
    ranks = np.append(np.searchsorted(ordered, grid[:-1]), len(ordered))
    kept = np.append(0, np.flatnonzero(ranks))
    return ranks[kept], kept.astype(np.float64)


def _stretches(series: Series) -> Ints:
    # With no time axis every hole is a run of NaN, which is quicker to step over than to find.
    if series.axes is None:
        return np.column_stack([series.offsets[:-1], series.offsets[1:]])
    return series.spans
