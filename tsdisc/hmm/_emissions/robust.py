"""Columns with heavy tails and outliers, independent given the state."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._emissions.base import Emissions
from tsdisc.hmm._emissions.gaussian import Gaussian

FREEDOM = 7
PEAK = 16 / (5 * math.pi * math.sqrt(FREEDOM))  # of the t density
DEVIATION = math.sqrt(FREEDOM / (FREEDOM - 2))
OUTLIER_SHARES = (1e-4, 0.3)
LEAST_OF_SPREAD = 0.6  # a level's floor, over the deviation of the samples it was made from
SLIGHT = 1 / 12  # of the range of the levels: a difference that hardly shows on a plot


@dataclass
class Robust(Emissions):
    """Student's t in each state, mixed with a wide Cauchy that all states share."""

    means: Floats  # (state, column)
    scales: Floats  # (state, column)
    floors: Floats  # (state, column): the least scales
    centres: Floats  # these three describe each column's outliers
    reaches: Floats
    shares: Floats
    powers: Floats  # how much of an independent sample each value counts for

    by_state = ("means", "scales", "floors")

    def kernel(self, first_column: int = 0) -> Any:
        heights = PEAK * (1 - self.shares) * self.reaches / self.scales
        return _kernels.hmm.Robust(
            first_column,
            np.array([self.means, 1 / self.scales, heights]),
            np.array([self.centres, 1 / self.reaches, self.shares / math.pi, self.powers]),
        )

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Robust":
        means, scales, shares = self.means.copy(), self.scales.copy(), self.shares.copy()
        sums = statistics.reshape(5, *means.shape)
        _kernels.hmm.maximise_robust(sums, self.floors, means, scales, shares, *OUTLIER_SHARES)
        return Robust(means, scales, self.floors, self.centres, self.reaches, shares, self.powers)

    def moments(self) -> tuple[Floats, Floats]:
        return self.means, DEVIATION * self.scales

    def log_peaks(self) -> Floats:
        return np.log(PEAK / self.scales)

    def core(self) -> Emissions:
        """An outlier lies some 6 deviations out. However exact a level, a slight offset is none."""
        least = SLIGHT * np.ptp(self.means / self.reaches, axis=0) / 6
        unseen = self.powers**-0.25  # a column that wanders has shown less of its range
        deviations = np.maximum(DEVIATION * self.scales, self.floors / LEAST_OF_SPREAD)
        variances = np.maximum(unseen * deviations / self.reaches, least) ** 2
        return Gaussian(self.means, variances, self.reaches, np.zeros_like(self.reaches))

    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        """Without outliers."""
        noise = rng.standard_t(FREEDOM, (len(states), len(self.shares)))
        return self.means[states] + self.scales[states] * noise

    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int:
        return 2 * self.means.size + len(self.shares)
