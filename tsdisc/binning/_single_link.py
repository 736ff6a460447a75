"""Single-link binning with the entropy rule (Dimitrova et al. 2010)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tsdisc._checks import check_count
from tsdisc._series import Series
from tsdisc._typing import Floats
from tsdisc.binning._base import Binning
from tsdisc.binning._cuts import MAX_LEVELS, rounding_slack
from tsdisc.binning._sorted import cuts_below, distinct_values


class SingleLink(Binning):
    """Cuts in the widest gaps between the sorted values.

    With `n_levels=None`, a part is final if it is narrower than the gap that split it off. Any
    other is split again if its mean pairwise distance exceeds half that of the whole, or it spans
    half the range. Failing both, one that holds half the samples is halved at its median.

    Args:
        max_levels: Where that rule stops, widest gaps first. On a long noisy series it would
            otherwise peel thousands of levels off the tails.
    """

    def __init__(
        self, n_levels: int | None = None, *, max_levels: int = 64, inverse: str = "mean"
    ) -> None:
        super().__init__(n_levels, inverse=inverse)
        self.max_levels = max_levels

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats:
        most = n_levels or check_count("max_levels", self.max_levels, most=MAX_LEVELS)
        values, counts = distinct_values(series.values[:, column])
        edges = islice(_Splitter(values, counts).edges(by_rule=n_levels is None), most - 1)
        return cuts_below(values, np.array(sorted(edges), np.int64))


class _Splitter:
    """A part is the range start:stop of the distinct values."""

    def __init__(self, values: Floats, counts: Floats) -> None:
        self.values, self.gaps = values, np.diff(values)
        self.ranks = np.append(0, np.cumsum(counts))
        # Lengths closer than this are equal: they differ by the rounding of the user's units.
        self.slack = rounding_slack(values[0], values[-1])

    def edges(self, by_rule: bool) -> Iterator[int]:
        n = len(self.values)
        waiting = [(0.0, 0, n)] if n > 1 else []
        spread_limit = self.mean_distance(0, n) / 2 + self.slack if by_rule and n > 1 else 0
        width_limit = (self.values[-1] - self.values[0]) / 2 - self.slack
        while waiting:
            _, low, high = self.pop_widest(waiting)
            edge = self.widest_gap(low, high)
            yield edge
            for start, stop in ((low, edge), (edge, high)):
                width = self.values[stop - 1] - self.values[start]
                if stop - start == 1 or (by_rule and width < self.gaps[edge - 1] - self.slack):
                    continue
                if (
                    not by_rule
                    or width >= width_limit
                    or self.mean_distance(start, stop) > spread_limit
                ):
                    waiting.append((self.gaps[start : stop - 1].max(), start, stop))
                elif self.ranks[stop] - self.ranks[start] >= self.ranks[-1] / 2:
                    yield self.median_edge(start, stop)

    def pop_widest(self, waiting: list[tuple[float, int, int]]) -> tuple[float, int, int]:
        """Of the parts that tie for the widest gap, the one with the most values."""
        least = max(waiting)[0] - self.slack
        part = max((p for p in waiting if p[0] >= least), key=lambda p: (p[2] - p[1], p[1]))
        waiting.remove(part)
        return part

    def widest_gap(self, start: int, stop: int) -> int:
        """Of the gaps that tie, the one nearest the middle."""
        gaps = self.gaps[start : stop - 1]
        tied = start + 1 + np.flatnonzero(gaps >= gaps.max() - self.slack)
        return int(tied[np.argmin(np.abs(2 * tied - start - stop))])

    def mean_distance(self, start: int, stop: int) -> float:
        # The gap above the i lowest of m values lies between i (m - i) pairs.
        m, below = stop - start, np.arange(1.0, stop - start)
        return float(self.gaps[start : stop - 1] @ (below * (m - below))) / (m * (m - 1) / 2)

    def median_edge(self, start: int, stop: int) -> int:
        middle = (self.ranks[start] + self.ranks[stop]) / 2
        return start + 1 + int(np.argmin(np.abs(self.ranks[start + 1 : stop] - middle)))
