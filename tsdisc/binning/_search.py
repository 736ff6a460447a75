"""The best bins under any score that adds over bins."""

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints


def search_bins(scores: Floats, max_levels: int, *, exact: bool) -> tuple[list[Ints], Floats]:
    """The inner edges and the total score of 1, 2, ... bins, as far as the scores allow.

    `scores[i, j]` is the score of the bin from edge i to edge j, or -inf if it is forbidden.
    """
    most = min(max_levels, len(scores) - 1)
    edges, totals = np.empty((most, most + 1), np.int64), np.empty(most)
    if exact:
        reached = _kernels.bin_search.exact(scores, edges, totals, np.empty((most, len(scores))))
    else:
        reached = _kernels.bin_search.greedy(scores, edges, totals)
    return [edges[i, 1 : i + 1] for i in range(reached)], totals[:reached]
