"""Correlated Gaussian columns, with a covariance for each state or one tied across them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._emissions.base import Emissions
from tsdisc.hmm._emissions.gaussian import LOG_ROOT_TWO_PI
from tsdisc.hmm._emissions.spread import Spread, rounding_excess


@dataclass
class FullGaussian(Emissions):
    means: Floats  # (state, column)
    matrices: Floats  # (state, column, column): the covariances of the columns over their `units`
    units: Floats
    floors: Floats
    steps: Floats
    tied: bool

    by_state = ("means", "matrices")

    @classmethod
    def blank(cls, n_states: int, spread: Spread, tied: bool) -> "FullGaussian":
        matrices = np.tile(np.diag(spread.variances), (n_states, 1, 1))
        means = np.tile(spread.means, (n_states, 1))
        return cls(means, matrices, spread.units, spread.floors, spread.steps, tied)

    @cached_property
    def factors(self) -> Floats:
        return np.linalg.cholesky(self.matrices)

    @property
    def covariances(self) -> Floats:
        covariances = self.matrices * self.units * self.units[:, None]
        return covariances[0] if self.tied else covariances

    def kernel(self, first_column: int = 0) -> Any:
        whiteners = np.linalg.inv(self.factors)
        precisions = whiteners.swapaxes(1, 2) @ whiteners
        return _kernels.hmm.FullGaussian(
            first_column, self.means, 1 / self.units, whiteners, precisions, self.log_peaks().sum(1)
        )

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "FullGaussian":
        counts, shifts, matrices = self._moments_of(statistics)
        means = self.means
        if "means" not in fixed:
            means = means + shifts[..., 0] * self.units
            matrices -= shifts * shifts.swapaxes(1, 2)
        if self.tied:
            matrices[:] = (counts * matrices).sum(axis=0) / counts.sum()
        matrices = self.matrices if "covariances" in fixed else self._floored(matrices)
        return replace(self, means=means, matrices=matrices)

    def owed_to_rounding(self, statistics: Floats) -> float:
        excess = rounding_excess(self.matrices.diagonal(axis1=1, axis2=2), self.steps)
        return float(statistics.reshape(len(excess), -1)[:, 0] @ excess.sum(axis=1))

    def _moments_of(self, statistics: Floats) -> tuple[Floats, Floats, Floats]:
        """Each state's count, and its mean z and z z', as matrices. z is (x - mean) / unit."""
        n_states, width = self.means.shape
        sums = statistics.reshape(n_states, width + 1, width + 1)
        counts = sums[:, :1, :1] + 1e-30  # a state without samples keeps what it has
        lower = sums[:, 1:, 1:]
        products = lower + np.tril(lower, -1).swapaxes(1, 2) + 1e-30 * self.matrices
        return counts, sums[:, 1:, :1] / counts, products / counts

    def _floored(self, matrices: Floats) -> Floats:
        """The likeliest covariances that exceed the floors in every direction."""
        scales = np.outer(np.sqrt(self.floors), np.sqrt(self.floors))
        # A floor far below a variance would be lost to rounding when two columns are the same.
        diagonals = matrices.diagonal(axis1=1, axis2=2)
        roots = np.sqrt(np.maximum(1e-10 * diagonals / self.floors, 1))
        scales = scales * roots[:, :, None] * roots[:, None, :]
        sizes, directions = np.linalg.eigh(matrices / scales)
        least = np.maximum(1e-12 * np.abs(sizes).max(axis=1, keepdims=True), 1)
        lacking = directions * np.maximum(least - sizes, 0)[:, None, :]
        return matrices + scales * (lacking @ directions.swapaxes(1, 2))

    def moments(self) -> tuple[Floats, Floats]:
        return self.means, np.sqrt(self.matrices.diagonal(axis1=1, axis2=2)) * self.units

    def log_peaks(self) -> Floats:
        return -LOG_ROOT_TWO_PI - np.log(self.factors.diagonal(axis1=1, axis2=2) * self.units)

    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        noise = rng.standard_normal((len(states), len(self.units)))
        for state, factor in enumerate(self.factors):
            noise[states == state] = noise[states == state] @ factor.T
        return self.means[states] + noise * self.units

    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int:
        n_states, width = self.means.shape
        in_matrices = (1 if self.tied else n_states) * width * (width + 1) // 2
        return self.means.size * ("means" not in fixed) + in_matrices * ("covariances" not in fixed)

    def expected(self, values: Floats, posteriors: Floats) -> Floats:
        guesses = posteriors @ self.means
        patterns, pattern_of = np.unique(~np.isnan(values), axis=0, return_inverse=True)
        for i, seen in enumerate(patterns):
            rows = np.flatnonzero(pattern_of.ravel() == i)
            for state, matrix in enumerate(self.matrices):
                slopes = np.linalg.solve(matrix[np.ix_(seen, seen)], matrix[seen]) * self.units
                z = ((values[rows] - self.means[state]) / self.units)[:, seen]
                guesses[rows] += posteriors[rows, state, None] * (z @ slopes)
        return guesses
