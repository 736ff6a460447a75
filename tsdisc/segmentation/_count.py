"""The partition of least cost with a given number of segments.

A partition that is best under some penalty is also the best with its own count, so a search over
penalties usually ends the matter. Some counts are best under no penalty. For those the classic
programme adds one segment a layer, but visits only the states through which the penalised cost can
stay within a slack of its least value. The slack grows until the count is reached.
"""

from itertools import chain, pairwise

import numpy as np

from tsdisc._typing import Floats, Ints
from tsdisc.segmentation._costs import Costs
from tsdisc.segmentation._splitting import Splitter
from tsdisc.segmentation._sweep import Partition, check_work, penalised_partition, sweep

CROWD = 256  # the search over penalties need not be exact until its last step
MOST_PENALTIES, FEW_PENALTIES = 40, 8
FEW_LAYERS = 24  # so few near-linear layers cost less than narrowing them would
ANY_SLACK = 1e300
MOST_STATES = 5 * 10**8
ROUNDING = 1e-13  # as a share of the cost that breaks can save

Options = dict[int, tuple[float, list[int]]]  # count: the excess cost, and each stretch's count


def counted_partition(costs: Costs, count: int, size: int) -> Ints:
    if count <= len(costs.edges):  # no break to place, or one, which a single pass finds
        return Splitter(costs, size).grow(costs.edges, count=count)
    if costs.kind.n_parameters > 1:
        check_work(costs, unpruned_pairs(costs, count))
    has_cheap_layers = count <= FEW_LAYERS and costs.kind.n_parameters * len(costs.values) == 1
    n_tries = count // 2 if has_cheap_layers else MOST_PENALTIES
    penalty, (edges, is_exact), _ = _nearest_penalty(costs, count, size, n_tries)
    if has_cheap_layers and not is_exact:  # pruning fails here, and would in every layer
        has_cheap_layers = False
        penalty, (edges, is_exact), _ = _nearest_penalty(costs, count, size, MOST_PENALTIES)
    if not is_exact:
        edges = penalised_partition(costs, penalty, size).edges
    if len(edges) - 1 < count and penalty == 0:
        # Further breaks save nothing, so any will do.
        edges = Splitter(costs, size).grow(edges, count=count)
    if len(edges) - 1 == count:
        return edges
    backwards = costs.reversed()
    stretches = [
        _Stretch(costs, backwards, start, stop, penalty, size)
        for start, stop in pairwise(costs.edges.tolist())
    ]
    break_cost = penalty or abs(costs.total(edges)) / count or 1.0
    slack = ANY_SLACK if has_cheap_layers else break_cost * abs(len(edges) - 1 - count) / 32
    while True:
        options: Options = {0: (0.0, [])}
        for stretch in stretches:
            options = _combined(options, stretch.options(slack, count), slack)
        if count in options:
            ends = map(_Stretch.ends, stretches, options[count][1])
            return np.array([0, *chain.from_iterable(ends)], np.int64)
        slack *= 8


def unpruned_pairs(costs: Costs, count: int) -> int:
    """Of a start and an end, that PELT must try in `count` segments of equal length."""
    return costs.values.size * costs.values.shape[1] // (2 * count)


def near_linear_partition(costs: Costs, count: int, size: int) -> Ints:
    """From thinned searches, topped up by single splits. It may fall short of the count."""
    _, (edges, _), coarse = _nearest_penalty(costs, count, size, FEW_PENALTIES)
    splitter = Splitter(costs, size)
    return splitter.polish(splitter.grow(edges if len(edges) - 1 <= count else coarse, count=count))


def _nearest_penalty(
    costs: Costs, count: int, size: int, n_tries: int
) -> tuple[float, Partition, Ints]:
    """Narrow a coarse and a fine partition, by trying the penalty at which the two tie.

    Returns the last penalty tried, its partition, and the finest that was too coarse.
    """
    coarse, coarse_cost = costs.edges, costs.total(costs.edges)
    # No partition saves more than this, so a share of it is a first guess at the penalty.
    most_saved = coarse_cost
    if costs.name == "gaussian":
        most_saved -= float(costs.counts @ np.log(costs.variance_floors))
    fine, penalty = None, most_saved / (8 * count)
    for _ in range(n_tries):
        penalty = penalty if penalty > ROUNDING * most_saved else 0.0
        tried = penalty
        edges, is_exact = penalised_partition(costs, penalty, size, CROWD)
        if len(edges) - 1 == count:
            break
        if fine is not None and not len(coarse) < len(edges) < len(fine):
            break
        if len(edges) - 1 > count:
            fine, fine_cost = edges, costs.total(edges)
        elif penalty > 0:
            coarse, coarse_cost = edges, costs.total(edges)
        else:
            break
        if fine is None:
            penalty /= 4
        else:
            penalty = (coarse_cost - fine_cost) / (len(fine) - len(coarse))
    return tried, Partition(edges, is_exact), coarse


def _combined(first: Options, second: Options, slack: float) -> Options:
    best: dict[int, tuple[float, int, int]] = {}
    for a, (excess, _) in first.items():
        for b, (more, _) in second.items():
            if excess + more <= best.get(a + b, (slack,))[0]:
                best[a + b] = excess + more, a, b
    return {count: (excess, first[a][1] + second[b][1]) for count, (excess, a, b) in best.items()}


class _Stretch:
    """The programme in layers, on one unbroken stretch. Positions count from its start."""

    def __init__(
        self, costs: Costs, backwards: Costs, start: int, stop: int, penalty: float, size: int
    ) -> None:
        self.costs, self.start, self.n, self.penalty = costs, start, stop - start, penalty
        self.size = min(size, self.n)
        self.layers: list[tuple[int, Ints]] = []  # the first end kept, and the start for each end
        end = int(costs.edges[-1])
        rest = sweep(backwards, end - stop, end - start, penalty, self.size).best[::-1]
        self.rest = rest - rest[0]  # added to the cost of reaching a position, gives its excess

    def options(self, slack: float, most: int) -> Options:
        """The best partition for each count, up to `most`, whose excess is within `slack`."""
        options: Options = {}
        layers = self.layers = []
        opening: Floats = np.zeros(1)
        low = n_states = 0
        reach = self.n if slack >= ANY_SLACK else self.n // most
        while len(layers) < most and low + self.size <= self.n:
            best, last, excess = self._add_segment(low, opening, slack, reach)
            alive = np.flatnonzero(excess <= slack)
            if not alive.size:
                break
            kept = slice(alive[0], alive[-1] + 1)
            layers.append((low + int(alive[0]), low + last[kept].astype(np.int64)))
            if low + alive[-1] == self.n:
                options[len(layers)] = float(excess[-1]), [len(layers)]
            low, opening = layers[-1][0], best[kept]
            n_states += len(opening)
            if n_states > MOST_STATES:
                raise ValueError(
                    f"an exact search for {most} segments of this series is above the limit of "
                    f"{MOST_STATES:.0e} states; give a penalty instead, or use method='tree'"
                )
        return options

    def _add_segment(
        self, low: int, opening: Floats, slack: float, reach: int
    ) -> tuple[Floats, Floats, Floats]:
        """Sweep until an end is a penalty over the slack: then no later one is within it."""
        settled = len(opening) + self.size
        while True:
            reach = 2 * (reach + self.size)
            high = min(self.n, low + settled + reach)
            best, last, _ = sweep(
                self.costs, self.start + low, self.start + high, self.penalty, self.size,
                opening=opening,
            )  # fmt: skip
            excess = best + self.rest[low : high + 1]
            if high == self.n or (excess[settled : -self.size] > slack + self.penalty).any():
                return best, last, excess

    def ends(self, count: int) -> list[int]:
        """Of the segments of one of the last options."""
        ends = [self.n]
        for low, last in self.layers[count - 1 : 0 : -1]:
            ends.append(last.item(ends[-1] - low))
        return [self.start + end for end in reversed(ends)]
