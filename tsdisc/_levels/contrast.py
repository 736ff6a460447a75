"""Whether two states are two levels.

They are if, in some variable, the series steps between them by clearly more than it spreads within
them, and if two means explain that variable better than one by more than it costs to say which
sample has which.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._levels.correlation import correlation_times
from tsdisc._levels.survey import Survey
from tsdisc._typing import Bools, Floats, Ints
from tsdisc.hmm._emissions.robust import SLIGHT

# Halves of a Gaussian have a separation of 1.3, and halves of a uniform law 1.7.
LEAST_SEPARATION = 1.8
# Up to the first, wandering noise may explain the difference; from the second, it cannot.
WANDERING = (2.0, 3.6)
# A slight step makes a level only if it recurs, and fills this share of a plot's area or length.
FEWEST_VISITS = 3
LEAST_AREA, LEAST_LENGTH = 4e-4, 0.05
LEAST_DIVERGENCE = 0.05  # nats a sample, along each axis of a table


class Contrast(NamedTuple):
    support: float  # in nats; positive for two levels
    separation: float
    gain: float

    @property
    def rank(self) -> float:
        """The lowest is merged first."""
        if self.support > 0:
            return LEAST_SEPARATION + self.support
        return min(self.separation, LEAST_SEPARATION) + (math.tanh(self.gain / 40) - 1) / 2


class Contrasts:
    def __init__(self, survey: Survey, labels: Ints, inliers: Floats, means: Floats) -> None:
        self.survey, self.labels, self.inliers, self.means = survey, labels, inliers, means
        self.shares = np.bincount(labels, minlength=len(means)) / len(labels)
        self.ranges = np.ptp(means, axis=0) + 1e-300
        self.symbol_counts = survey.symbol_counts(labels, len(means))
        # Of one more mean, and of saying in which column.
        self.price = math.log(len(labels)) / 2 + math.log(survey.values.shape[1])
        self._work = np.empty(len(labels)), np.empty((2, len(labels)), np.uint8)

    def between(self, first: int, second: int) -> Contrast:
        return max(self._by_variable(first, second), key=lambda contrast: contrast.rank)

    def _by_variable(self, first: int, second: int) -> Iterator[Contrast]:
        gaps = self.means[second] - self.means[first]
        heights = np.abs(gaps) / self.ranges
        variables = list(zip(self.inliers.T, self.survey.floors, heights, strict=True))
        if len(gaps) > 1:
            rows = np.flatnonzero((self.labels == first) | (self.labels == second))
            means = self.means[self.labels[rows]]
            residuals = np.nan_to_num(self.inliers[rows] - means)
            variables.append((*self._combined(rows, means, residuals, gaps), heights.max()))
        for values, floor, height in variables:
            contrast, path_cost = self._in_mean(values, floor, height, first, second)
            yield contrast
        if len(gaps) > 1:
            gain = self._gain_in_law(means + residuals, self.labels[rows] == second) - path_cost
            yield Contrast(gain - self.price * len(gaps), 0, gain)
        for table in self.symbol_counts:
            counts = table[[first, second]]
            gain = _nats(counts.sum(axis=0)) - _nats(counts[0]) - _nats(counts[1]) - path_cost
            yield Contrast(gain - self.price * (counts.shape[1] - 1), 0, gain)

    def _in_mean(
        self, values: Floats, floor: float, height: float, first: int, second: int
    ) -> tuple[Contrast, float]:
        """Also the cost of the path. `height` is the step as a share of the range of the levels."""
        white, wandering, path_cost, separation, visits = _kernels.level_contrast.contrast(
            values, self.labels, self.survey.starts, first, second, floor, *self._work
        )
        trust = min(max((separation - WANDERING[0]) / (WANDERING[1] - WANDERING[0]), 0), 1)
        gain = trust * white + (1 - trust) * wandering - path_cost
        share = min(self.shares[first], self.shares[second])
        is_seen = height >= SLIGHT or (
            visits >= FEWEST_VISITS and (share * height >= LEAST_AREA or share >= LEAST_LENGTH)
        )
        support = gain if is_seen and separation > LEAST_SEPARATION else min(gain, 0)
        return Contrast(support - self.price, separation, gain), path_cost

    def _combined(
        self, rows: Ints, means: Floats, residuals: Floats, gaps: Floats
    ) -> tuple[Floats, float]:
        """Modes may differ a little in many variables: the sum that shows it, and its floor."""
        weights = gaps / (np.square(residuals).mean(axis=0) + self.survey.floors**2)
        combined = np.empty(len(self.labels))
        combined[rows] = np.einsum("tc,c->t", means + residuals, weights)
        return combined, float(np.linalg.norm(weights * self.survey.floors)) + 1e-9

    def _gain_in_law(self, values: Floats, is_second: Bools) -> float:
        """Modes may differ in liveliness: two Gaussians over one, on each principal axis."""
        sides = is_second.astype(np.intp)
        sizes = np.bincount(sides, minlength=2)
        if sizes.min() < 2:
            return 0.0
        spreads = np.hypot(values.std(axis=0), self.survey.floors)
        values = (values - values.mean(axis=0)) / spreads
        axes = np.linalg.eigh(values.T @ values)[1]
        values, floors = values @ axes, (self.survey.floors / spreads) ** 2 @ axes**2 + 1e-6
        halves = values[~is_second], values[is_second]
        means = np.array([half.mean(axis=0) for half in halves])
        variances = np.array([half.var(axis=0) for half in halves]) + floors
        gains = (len(values) * np.log(values.var(axis=0) + floors) - sizes @ np.log(variances)) / 2
        times = correlation_times((values - means[sides]) / np.sqrt(variances)[sides])
        return float((np.maximum(gains - LEAST_DIVERGENCE * len(values), 0) / times).sum())


def _nats(counts: Floats) -> float:
    counts = counts[counts > 0]
    return float(-(counts * np.log(counts / counts.sum())).sum())
