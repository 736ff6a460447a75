"""Columns of counts that are independent given the state."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._emissions.base import Emissions


@dataclass
class Poisson(Emissions):
    rates: Floats  # (state, column)

    by_state = ("rates",)

    @classmethod
    def blank(cls, n_states: int, values: Floats) -> "Poisson":
        return cls(np.tile(np.nanmean(values, axis=0), (n_states, 1)))

    def kernel(self, first_column: int = 0) -> Any:
        return _kernels.hmm.Poisson(first_column, self.rates)

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Poisson":
        if "rates" in fixed:
            return self
        sums = statistics.reshape(*self.rates.shape, 2)
        return Poisson((sums[..., 1] + 1e-30 * self.rates) / (sums[..., 0] + 1e-30))

    def started(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Poisson":
        rates = self.updated(statistics, fixed).rates
        return Poisson(np.maximum(rates, np.minimum(self.rates, 1) / 20))

    def moments(self) -> tuple[Floats, Floats]:
        return self.rates, np.sqrt(self.rates)

    def log_peaks(self) -> Floats:
        modes = np.floor(self.rates)
        log_factorials = np.vectorize(math.lgamma)(modes + 1)
        return modes * np.log(np.maximum(self.rates, 1)) - self.rates - log_factorials

    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        return rng.poisson(self.rates[states]).astype(np.float64)

    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int:
        return self.rates.size * ("rates" not in fixed)
