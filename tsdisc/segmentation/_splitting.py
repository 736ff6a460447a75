"""Searches made of best single splits."""

import heapq
from itertools import pairwise

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Ints
from tsdisc.segmentation._costs import Costs

DIGITS_OF_A_GAIN = 10  # gains that agree this far are tied, and the earlier split goes first


class Splitter:
    def __init__(self, costs: Costs, size: int) -> None:
        self.costs, self.size = costs, size
        self.work = np.empty(costs.padded.shape[1])

    def best_split(self, start: int, stop: int) -> tuple[float, int]:
        """The cost saved, and where."""
        kernel = _kernels.segment_ranges.best_split
        return kernel(*self.costs.arguments, start, stop, self.size, self.work)

    def grow(self, edges: Ints, *, count: int | None = None, penalty: float = -np.inf) -> Ints:
        """Split best first, up to `count` segments or while a split saves more than `penalty`."""
        splits: list[tuple[float, int, int, int]] = []

        def consider(start: int, stop: int) -> None:
            if stop - start >= 2 * self.size:
                gain, at = self.best_split(start, stop)
                if gain > penalty:
                    heapq.heappush(
                        splits, (-float(f"{gain:.{DIGITS_OF_A_GAIN}g}"), at, start, stop)
                    )

        found = edges.tolist()
        for start, stop in pairwise(found):
            consider(start, stop)
        while splits and len(found) - 1 != count:
            _, at, start, stop = heapq.heappop(splits)
            found.append(at)
            consider(start, at)
            consider(at, stop)
        return np.sort(np.array(found, np.int64))

    def polish(self, edges: Ints) -> Ints:
        """Move each break in turn to the best place between its neighbours."""
        found, fixed = edges.tolist(), set(self.costs.edges.tolist())
        for i in range(1, len(found) - 1):
            if found[i] not in fixed:
                found[i] = self.best_split(found[i - 1], found[i + 1])[1]
        return np.array(found, np.int64)
