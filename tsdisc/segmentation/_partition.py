"""Segmenters that minimise a cost."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from tsdisc._checks import check_choice, check_number
from tsdisc._typing import Floats, Ints
from tsdisc.segmentation._automatic import Fit, best_fit, settled_fit
from tsdisc.segmentation._base import Recording, Segmenter
from tsdisc.segmentation._costs import KINDS, Costs
from tsdisc.segmentation._count import counted_partition, near_linear_partition, unpruned_pairs
from tsdisc.segmentation._outliers import clipped
from tsdisc.segmentation._splitting import Splitter
from tsdisc.segmentation._sweep import penalised_partition

PAIRS_WITH_NO_ARGUMENTS = 4 * 10**8  # of a start and an end, beyond which that search is thinned
MOST_PAIRS_FOR_A_CHOSEN_COST = 10**9  # and beyond which one for a count is
SMALLEST_CROWD = 256
GREATEST_STRENGTH = 1e12  # of a break in a series without noise
GREATEST_PENALTY = 1e200  # on values scaled to 1


@dataclass(eq=False, repr=False)
class CostSegmenter(Segmenter):
    """Settles the cost and the penalty. A subclass searches under them.

    Attributes:
        cost_: The name of the cost in use.
        scales_: What each variable was divided by. These are 1, unless there are several variables
            and the penalty or the cost was chosen, which weighs them by their noise.
        penalty_: The penalty in use, or None under a count.
        strengths_: The cost that each break saves, in units of the residual variance: twice the
            logarithm of a likelihood ratio. Noise alone seldom reaches 3 ln n unless correlated.
    """

    n_segments: int | None = None
    _: KW_ONLY
    cost: str = "auto"
    penalty: float | None = None
    min_duration: Any = None

    def _with_count(self, costs: Costs, count: int, size: int) -> Ints:
        raise NotImplementedError

    def _with_penalty(self, costs: Costs, penalty: float, size: int) -> Ints:
        raise NotImplementedError

    def _with_fit(self, fit: Fit) -> Ints:
        return self._with_penalty(fit.costs, fit.penalty, fit.size)

    def _cut(self, recording: Recording) -> tuple[Ints, Floats]:
        name = check_choice("cost", self.cost, ["auto", *KINDS])
        if self.n_segments is not None and self.penalty is not None:
            raise ValueError("give n_segments or penalty, not both")
        is_chosen = name == "auto" and self.penalty is None
        costs = Costs.of(recording, "mean" if name == "auto" else name)
        size = recording.least_size(self.min_duration, costs.kind.least_size)
        count = recording.check_n_segments(self.n_segments, size)
        costs = clipped(costs).costs if name == "robust" else costs

        penalty = None
        if count is not None:
            if is_chosen:
                costs, size = best_fit(costs, self.min_duration, count)[:2]
                while recording.room(size) < count:  # only a cost's own least size can be too long
                    size -= 1
            else:
                costs = costs.in_common_units()
            edges = self._with_count(costs, count, size)
        elif self.penalty is not None:
            costs = costs.in_common_units()
            penalty = check_number("penalty", self.penalty)
            scaled = min(penalty / costs.cost_unit / costs.cost_unit, GREATEST_PENALTY)
            edges = self._with_penalty(costs, scaled, size)
        else:
            fit = best_fit(costs, self.min_duration) if is_chosen else settled_fit(costs, size)
            costs, edges = fit.costs, self._with_fit(fit)
            penalty = fit.penalty * costs.cost_unit * costs.cost_unit
        self.cost_, self.penalty_ = costs.name, penalty
        is_scale_free = costs.name == "gaussian"
        self.scales_ = np.ones_like(costs.units) if is_scale_free else costs.units / costs.cost_unit
        return edges, _strengths(costs, edges)


class OptimalPartition(CostSegmenter):
    """The partition of least total cost, with a break possible at every sample.

    Args:
        n_segments: The number of segments. By default a penalty decides.
        cost: "mean" (summed squared error), "gaussian" (mean and variance), "linear" (squared error
            about a trend), "robust" ("mean" with outliers clipped), or "auto" to choose one.
            Given a penalty, "auto" is "mean".
        penalty: The price of a break, in the units of the cost. By default it suits the noise.
        min_duration: The shortest segment: samples, a timedelta or text such as "2h". By default
            1 sample, 3 for "linear" and 5 for "gaussian".

    Attributes:
        is_exact_: False only where neither cost nor penalty was given and segments are so long
            that the search gave up some starts to stay near linear.
    """

    def _with_count(self, costs: Costs, count: int, size: int) -> Ints:
        is_long = unpruned_pairs(costs, count) > MOST_PAIRS_FOR_A_CHOSEN_COST
        if self.cost == "auto" and is_long and costs.kind.n_parameters * len(costs.values) > 1:
            edges, self.is_exact_ = near_linear_partition(costs, count, size), False
            if len(edges) - 1 == count:
                return edges
        self.is_exact_ = True
        return counted_partition(costs, count, size)

    def _with_penalty(self, costs: Costs, penalty: float, size: int) -> Ints:
        edges, self.is_exact_ = penalised_partition(costs, penalty, size)
        return edges

    def _with_fit(self, fit: Fit) -> Ints:
        edges, self.is_exact_ = fit.partition
        if self.is_exact_:
            return edges
        crowd = max(SMALLEST_CROWD, PAIRS_WITH_NO_ARGUMENTS // fit.costs.values.size)
        edges, self.is_exact_ = penalised_partition(
            fit.costs, fit.penalty, fit.size, crowd if self.cost == "auto" else None
        )
        return edges if self.is_exact_ else Splitter(fit.costs, fit.size).polish(edges)


@dataclass(eq=False, repr=False, kw_only=True)
class RegressionTree(CostSegmenter):
    """Split the segment whose best split saves the most, and repeat.

    The arguments are those of `OptimalPartition`, but the cost is "mean" by default. Splitting
    stops at `n_segments`, or where no split saves more than the penalty.
    """

    cost: str = "mean"

    def _with_count(self, costs: Costs, count: int, size: int) -> Ints:
        edges = Splitter(costs, size).grow(costs.edges, count=count)
        if len(edges) - 1 < count:
            raise ValueError(
                f"n_segments is {count}, but after {len(edges) - 1} no segment is long enough to "
                f"split into two of {size} samples; use OptimalPartition or lower min_duration"
            )
        return edges

    def _with_penalty(self, costs: Costs, penalty: float, size: int) -> Ints:
        return Splitter(costs, size).grow(costs.edges, penalty=penalty)


def _strengths(costs: Costs, edges: Ints) -> Floats:
    apart = costs.of_ranges(edges[:-1], edges[1:])
    savings = np.maximum(costs.of_ranges(edges[:-2], edges[2:]) - apart[:, :-1] - apart[:, 1:], 0)
    if costs.name != "gaussian":
        floors = (savings / GREATEST_STRENGTH).max(axis=1, initial=np.finfo(float).tiny)
        savings /= np.maximum(apart.sum(axis=1) / costs.counts, floors)[:, None]
    return savings.sum(axis=0)
