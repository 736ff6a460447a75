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
from tsdisc._levels.spread import gain_in_spread
from tsdisc._levels.survey import Survey
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._emissions.robust import SLIGHT, Robust

# Halves of a Gaussian have a separation of 1.3, and halves of a uniform law 1.7.
LEAST_SEPARATION = 1.8
# Up to the first, wandering noise may explain the difference; from the second, it cannot.
WANDERING = (2.0, 3.6)
# A slight step makes a level only if it recurs or is sharp, and fills this share of the area or
# the length of a plot.
FEWEST_SWITCHES, SHARP = 6, 7.0
LEAST_AREA, LEAST_LENGTH = 4e-4, 0.05
STEPS_IN_A_RANGE = 5
MANY_SWITCHES, SOME_TRUST = 500, 0.125  # so many make a gap clear at a lower separation
SELDOM_PRICE = 2  # in parameters, for not recurring and again for being rare: chance does that


class Contrast(NamedTuple):
    support: float  # in nats; positive for two levels
    separation: float
    gain: float
    is_clear: bool = False  # stepped over again and again, and beyond what noise can do

    @property
    def rank(self) -> float:
        """The lowest is merged first: by separation, and among close ones by gain."""
        if self.support > 0:
            return LEAST_SEPARATION + self.support
        return min(self.separation, LEAST_SEPARATION) + (math.tanh(self.gain / 40) - 1) / 2


class Variable(NamedTuple):
    values: Floats
    floor: float
    power: float  # how much of an independent sample each value counts for
    height: float  # of the step, as a share of the range of the levels


class Contrasts:
    def __init__(self, survey: Survey, labels: Ints, inliers: Floats, numbers: Robust) -> None:
        self.survey, self.labels, self.inliers = survey, labels, inliers
        self.means, self.powers = numbers.means, numbers.powers
        self.shares = np.bincount(labels, minlength=len(self.means)) / len(labels)
        self.symbol_counts = survey.symbol_counts(labels, len(self.means))
        # However many even steps a staircase has, none of them is slight.
        gaps = np.diff(np.sort(self.means, axis=0), axis=0)
        self.ranges = np.minimum(gaps.sum(axis=0), STEPS_IN_A_RANGE * gaps.max(axis=0)) + 1e-300
        self.price = math.log(len(labels)) / 2  # of one more parameter
        self._work = np.empty(len(labels)), np.empty((2, len(labels)), np.uint8)

    def between(self, first: int, second: int) -> Contrast:
        return max(self._by_variable(first, second), key=lambda contrast: contrast.rank)

    def _by_variable(self, first: int, second: int) -> Iterator[Contrast]:
        gaps, floors = self.means[second] - self.means[first], self.survey.floors
        heights = abs(gaps) / self.ranges
        for column in zip(self.inliers.T, floors, self.powers, heights, strict=True):
            contrast, path_cost = self._in_mean(Variable(*column), first, second)
            yield contrast
        if len(gaps) > 1:
            rows = np.flatnonzero((self.labels == first) | (self.labels == second))
            residuals = np.nan_to_num(self.inliers[rows] - self.means[self.labels[rows]])
            combined = self._combined(rows, residuals, gaps)
            contrast, path_cost = self._in_mean(combined, first, second)
            yield contrast._replace(support=contrast.support - self.price * (len(gaps) - 1))
            is_second = self.labels[rows] == second
            gain = gain_in_spread(residuals, is_second, floors, SLIGHT * self.ranges) - path_cost
            yield Contrast(gain - self.price * len(gaps), 0, gain)
        for table in self.symbol_counts:
            counts = table[[first, second]]
            gain = _nats(counts.sum(axis=0)) - _nats(counts[0]) - _nats(counts[1]) - path_cost
            yield Contrast(gain - self.price * (counts.shape[1] - 1), 0, gain)

    def _in_mean(self, variable: Variable, first: int, second: int) -> tuple[Contrast, float]:
        """Also the cost of saying which sample has which state."""
        values, floor, power, height = variable
        white, wandering, path_cost, separation, n_switches = _kernels.level_contrast.contrast(
            values, self.labels, self.survey.starts, first, second, floor, *self._work
        )
        trust = min(max((separation - WANDERING[0]) / (WANDERING[1] - WANDERING[0]), 0), 1)
        gain = trust * power * white + (1 - trust) * wandering - path_cost
        share = float(min(self.shares[first], self.shares[second]))
        is_large = share * height >= LEAST_AREA or share >= LEAST_LENGTH
        recurs = n_switches >= FEWEST_SWITCHES
        is_seen = height >= SLIGHT or (is_large and (recurs or separation > SHARP))
        support = gain if is_seen and separation > LEAST_SEPARATION else min(gain, 0)
        support -= self.price * (1 + SELDOM_PRICE * ((not recurs) + (share < LEAST_LENGTH)))
        is_tested = (recurs and trust == 1) or (n_switches >= MANY_SWITCHES and trust > SOME_TRUST)
        is_clear = support > 0 and is_tested and share >= LEAST_LENGTH
        return Contrast(support, separation, gain, is_clear), path_cost

    def _combined(self, rows: Ints, residuals: Floats, gaps: Floats) -> Variable:
        """Modes may differ a little in many variables. This sum of them shows it best."""
        floors = self.survey.floors
        variances = np.square(residuals).sum(axis=0) / (len(rows) or 1) + floors**2
        weights = self.powers * gaps / variances
        values = np.empty(len(self.labels))
        values[rows] = np.einsum("tc,c->t", self.means[self.labels[rows]] + residuals, weights)
        return Variable(
            values,
            floor=float(np.linalg.norm(weights * floors)) + 1e-9,
            power=float(np.average(self.powers, weights=weights * gaps + 1e-300)),
            height=(abs(gaps) / self.ranges).max(),
        )


def _nats(counts: Floats) -> float:
    counts = counts[counts > 0]
    return float(-(counts * np.log(counts / counts.sum())).sum())
