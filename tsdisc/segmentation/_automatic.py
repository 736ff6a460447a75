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
from tsdisc.segmentation._residuals import Noise, chance_saving, gliding, noise_left
from tsdisc.segmentation._splitting import Splitter
from tsdisc.segmentation._sweep import Partition, penalised_partition

CROWD = 96  # of candidate starts; see `penalised_partition`
MOST_ROUNDS = 40
MOST_COMPARED = 256  # segments, on which a count's two costs are compared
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
    def gliding(self) -> float:
        return gliding(self.costs, self.partition.edges)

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
    robust, spikes = clipped(raw, min(LONGEST_BURST, shortest_segment - 1))

    def fit(costs: Costs) -> Fit:
        size = recording.least_size(min_duration, costs.kind.least_size)
        # Clipping leaves a spike tall where the noise is loud, and it is still no segment.
        return settled_fit(costs, size, least_penalties=spikes**2)

    best = steps = fit(robust)
    if robust.total(steps.partition.edges) == 0 and np.diff(steps.partition.edges).min() > 1:
        return steps  # there is no noise, and nothing left to explain
    trends, spreads = fit(robust.named("linear")), fit(robust.named("gaussian"))
    if steps.gliding > 1:  # a staircase may fit a curve closely, but it is no account of one
        if spreads.gliding < -1:
            return spreads
        best = trends if trends.has_breaks else steps
    if spreads.has_breaks and _beats(spreads, best) and _beats(spreads, trends):
        return spreads
    # One line may pass for a few steps, unless the user has said that it is not one.
    is_told = count and steps.n_segments <= count and not trends.has_breaks
    if not is_told and _beats(trends, steps):
        best = trends
    if count and best.n_segments < count and _spreads_differ(spreads, best, count):
        return spreads
    return best


def settled_fit(costs: Costs, size: int, least_penalties: Floats | float = 0.0) -> Fit:
    is_gaussian = costs.name == "gaussian"
    variances: Floats = np.ones(len(costs.values))
    threshold = chance_saving(costs, variances, costs.values.shape[1])
    if not is_gaussian:
        variances = np.maximum(short_run_variances(costs.values), costs.rounding_variances)
        variances = np.maximum(variances, least_penalties / threshold)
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


def _spreads_differ(spreads: Fit, holder: Fit, count: int) -> bool:
    """Whether `count` segments, more than the noise alone would allow, earn a variance each by
    Schwarz's criterion. A quick search serves for both."""
    count = min(count, max(MOST_COMPARED, holder.n_segments, spreads.n_segments))
    rival, held = (
        noise_left(fit.costs, Splitter(fit.costs, fit.size).grow(fit.costs.edges, count=count))
        for fit in (spreads._replace(costs=holder.costs.named("gaussian")), holder)  # in one unit
    )
    n_variables, n = holder.costs.values.shape
    time = rival.correlation_time
    return (held.deviance - rival.deviance) / time > count * n_variables * math.log(n / time)
