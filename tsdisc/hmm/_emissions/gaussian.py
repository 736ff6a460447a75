"""Gaussian columns that are independent given the state."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._emissions.base import Emissions
from tsdisc.hmm._emissions.spread import Spread, rounding_excess

LOG_ROOT_TWO_PI = 0.9189385332046727


@dataclass
class Gaussian(Emissions):
    means: Floats  # (state, column)
    variances: Floats  # (state, column), in squared `units`
    units: Floats
    floors: Floats
    steps: Floats | float = field(default=0.0, kw_only=True)  # of the rounding, in `units`

    by_state = ("means", "variances")

    @classmethod
    def blank(cls, n_states: int, spread: Spread) -> "Gaussian":
        """Every state like the data as a whole."""
        means, variances = (np.tile(row, (n_states, 1)) for row in (spread.means, spread.variances))
        return cls(means, variances, spread.units, spread.floors, steps=spread.steps)

    @property
    def deviations(self) -> Floats:
        return np.sqrt(self.variances) * self.units

    @property
    def covariances(self) -> Floats:
        return self.variances * self.units * self.units

    def kernel(self, first_column: int = 0) -> Any:
        return _kernels.hmm.Gaussian(first_column, self.means, self.variances, self.units)

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Gaussian":
        means, variances = self.means.copy(), self.variances.copy()
        moving = "means" not in fixed, "covariances" not in fixed
        _kernels.hmm.maximise_gaussian(
            statistics, self.units, self.floors, means, variances, *moving
        )
        return Gaussian(means, variances, self.units, self.floors, steps=self.steps)

    def owed_to_rounding(self, statistics: Floats) -> float:
        return float(statistics[::3] @ rounding_excess(self.variances, self.steps).ravel())

    def moments(self) -> tuple[Floats, Floats]:
        return self.means, self.deviations

    def log_peaks(self) -> Floats:
        return -LOG_ROOT_TWO_PI - np.log(self.deviations)

    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        return rng.normal(self.means[states], self.deviations[states])

    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int:
        return self.means.size * (("means" not in fixed) + ("covariances" not in fixed))
