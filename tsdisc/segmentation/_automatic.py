"""The choice of a penalty and of a cost. docs/segmentation.md gives the reasoning.

Noise is what a partition leaves over. The penalty is the most that a break could save in such
noise by chance, so it depends on the partition, which depends on the penalty: start from the
lowest plausible noise and raise it until the two agree.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tsdisc._typing import Floats
from tsdisc.segmentation._costs import Costs
from tsdisc.segmentation._noise import short_run_variances
from tsdisc.segmentation._outliers import LONGEST_BURST, clipped
from tsdisc.segmentation._residuals import Noise, chance_saving, noise_left
from tsdisc.segmentation._sweep import Partition, penalised_partition

CROWD = 96  # of candidate starts; see `penalised_partition`
MOST_ROUNDS = 40
MARGIN = 0.5  # of the price of a break, by which a richer cost must win
SETTLED = 1.1  # the penalty may still grow by this factor


class Fit(NamedTuple):
    costs: Costs  # in the units that the penalty is for
    size: int
    penalty: float
    partition: Partition
    noise: Noise

    @property
    def n_segments(self) -> int:
        return len(self.partition.edges) - 1

    @property
    def has_breaks(self) -> bool:
        return len(self.partition.edges) > len(self.costs.edges)

    @property
    def price(self) -> float:
        """Of all its segments, in units of deviance."""
        return self.noise.threshold * self.n_segments


def best_fit(raw: Costs, min_duration: Any, count: int | None = None) -> Fit:
    """Steps in the mean, unless trends or changes of variance explain the series clearly better.

    `count` is the number of segments that the user says there are.
    """
    recording = raw.recording
    shortest_segment = recording.least_size(min_duration, LONGEST_BURST + 1)
    robust = clipped(raw, min(LONGEST_BURST, shortest_segment - 1))

    def fit(costs: Costs) -> Fit:
        return settled_fit(costs, recording.least_size(min_duration, costs.kind.least_size))

    steps = fit(robust)
    if robust.total(steps.partition.edges) == 0 and np.diff(steps.partition.edges).min() > 1:
        return steps  # there is no noise, and nothing left to explain
    trends, spreads = fit(robust.named("linear")), fit(robust.named("gaussian"))
    if spreads.has_breaks and _beats(spreads, steps) and _beats(spreads, trends):
        return spreads
    if count and steps.n_segments <= count and not trends.has_breaks:
        return steps  # one line may pass for a few steps, but the user has said that it is not one
    return trends if _beats(trends, steps) else steps


def settled_fit(costs: Costs, size: int) -> Fit:
    is_gaussian = costs.name == "gaussian"
    variances: Floats = np.ones(len(costs.values))
    threshold = chance_saving(costs, variances, costs.values.shape[1])
    if not is_gaussian:
        variances = np.maximum(short_run_variances(costs.values), costs.rounding_variances)
    for _ in range(MOST_ROUNDS):
        scaled = costs if is_gaussian else costs.rescaled(np.sqrt(variances))
        penalty = threshold * float(variances.mean()) if is_gaussian else threshold
        partition = penalised_partition(scaled, penalty, size, CROWD)
        noise = noise_left(costs, partition.edges)
        is_settled = noise.variances * noise.threshold <= SETTLED * variances * threshold
        if is_settled.all() or len(partition.edges) == len(costs.edges):
            break
        variances, threshold = np.maximum(variances, noise.variances), noise.threshold
    return Fit(scaled, size, penalty, partition, noise)


def _beats(rival: Fit, holder: Fit) -> bool:
    """By penalised deviance. The two disagree on how many samples are independent, so the rival
    must win by the shorter correlation time, and also by the square root of the longer."""
    gain = holder.noise.deviance - rival.noise.deviance
    price = rival.price - holder.price + MARGIN * holder.noise.threshold
    shorter, longer = sorted(fit.noise.correlation_time for fit in (rival, holder))
    return all(gain / time > price for time in (shorter, max(shorter, math.sqrt(longer))))
