"""The partition of least cost under a penalty for each break."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints
from tsdisc.segmentation._costs import Costs

BLOCK = 16  # as in segment_sweep.pyx
STARTS_IN_A_CALL = 8192
PAIRS_IN_A_CALL = 10**8  # of a candidate start and an end, for each variable
MOST_PAIRS = 3 * 10**11  # some minutes


class Sweep(NamedTuple):
    best: Floats  # the least cost up to each position, with one penalty for each segment
    last: Floats  # where the last of those segments starts
    is_exact: bool


class Partition(NamedTuple):
    edges: Ints
    is_exact: bool


def penalised_partition(
    costs: Costs, penalty: float, size: int, crowd: int | None = None
) -> Partition:
    """Once more than `crowd` starts are in the running, only the best of each age stay in it."""
    penalty = max(penalty, 1e-300)  # even a free break has to save something
    edges, is_exact = [costs.edges[:1]], True
    for start, stop in pairwise(costs.edges.tolist()):
        if stop - start < 2 * size:
            edges.append(np.array([stop]))
            continue
        swept = sweep(costs, start, stop, penalty, size, crowd=crowd)
        is_exact &= swept.is_exact
        ends = np.empty((stop - start) // size, np.int64)
        edges.append(start + ends[_kernels.segment_sweep.trace(swept.last, ends) :])
    return Partition(np.concatenate(edges), is_exact)


def sweep(
    costs: Costs,
    start: int,
    stop: int,
    penalty: float,
    size: int,
    *,
    opening: Floats | None = None,
    crowd: int | None = None,
) -> Sweep:
    """Positions count from `start`. With `opening`, the cost of reaching each position, the sweep
    adds exactly one segment; without, any number."""
    n, n_variables = stop - start, len(costs.padded)
    best, last = np.empty((2, n + BLOCK + 1))
    best[:size] = np.inf
    if opening is None:
        before, best[0] = best, 0
    else:
        before = np.full(len(best), np.inf)
        before[: len(opening)] = opening

    n_rows = n_variables * costs.kind.n_fields
    longest_call = _in_blocks(min(n, max(STARTS_IN_A_CALL // n_variables, size // 8)))
    windows, ahead = np.empty((n_rows, longest_call + BLOCK)), np.empty((n_rows, BLOCK))
    candidates = np.empty((4 + n_rows, 0))
    first, n_starts, n_candidates, is_exact = 0, _in_blocks(n - size + 1), 0, True
    while first < n_starts:
        pairs_per_start = (n_candidates + 1) * n_variables
        if crowd is None:
            check_work(costs, pairs_per_start * (n_starts - first))
        length = min(longest_call, n_starts - first, _in_blocks(PAIRS_IN_A_CALL // pairs_per_start))
        if n_candidates + length + BLOCK > candidates.shape[1]:
            # An odd number of blocks keeps the rows from sharing a few sets of the cache.
            larger = np.zeros((4 + n_rows, 2 * _in_blocks(n_candidates + length) + BLOCK))
            larger[:, :n_candidates] = candidates[:, :n_candidates]
            candidates = larger
        n_candidates, is_thinned = _kernels.segment_sweep.advance(
            *costs.arguments, costs.is_complete, start, size, penalty, crowd or 2 * len(best),
            before, best, last, candidates, windows, ahead, n_candidates, first, first + length,
        )  # fmt: skip
        first += length
        is_exact &= not is_thinned
    return Sweep(best[: n + 1], last[: n + 1], is_exact)


def _in_blocks(count: int) -> int:
    return max(1, -(-count // BLOCK)) * BLOCK


def check_work(costs: Costs, n_pairs: int) -> None:
    if n_pairs > MOST_PAIRS:
        raise ValueError(
            f"segments this long put an exact search with cost={costs.name!r} above the limit of "
            f"{MOST_PAIRS:.0e} trial segments; leave cost and penalty unset, use "
            "method='tree', or shorten the series with tsdisc.symbolic.paa"
        )
