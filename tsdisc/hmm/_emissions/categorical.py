"""One column of symbols, coded 0, 1, ..."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._chain import normalised
from tsdisc.hmm._emissions.base import Emissions
from tsdisc.hmm._problem import log

MOST_FEATURES = 16


@dataclass
class Categorical(Emissions):
    probabilities: Floats  # (state, symbol)

    by_state = ("probabilities",)

    @classmethod
    def blank(cls, n_states: int, codes: Floats, n_symbols: int) -> "Categorical":
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=n_symbols) + 0.5
        return cls(np.tile(counts / counts.sum(), (n_states, 1)))

    def kernel(self, first_column: int = 0) -> Any:
        table = np.zeros((self.probabilities.shape[1] + 1, len(self.probabilities)))
        table[:-1] = log(self.probabilities).T
        return _kernels.hmm.Categorical(first_column, table)

    def counts(self, statistics: Floats) -> Floats:
        return np.ascontiguousarray(statistics.reshape(-1, len(self.probabilities))[:-1].T)

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Categorical":
        if "emissionprob" in fixed:
            return self
        possible = self.probabilities > 0
        return Categorical(normalised(self.counts(statistics) * possible, self.probabilities))

    def started(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Categorical":
        counts = self.counts(statistics)
        blurred = counts + 0.1 * counts.sum(axis=1, keepdims=True) * self.probabilities
        return self.updated(np.append(blurred.T, np.zeros(len(counts))), fixed)

    def moments(self) -> tuple[Floats, Floats]:
        """The mean code, which orders the states. Symbols have no deviation."""
        means = self.probabilities @ np.arange(self.probabilities.shape[1])[:, None]
        return means, np.full_like(means, np.nan)

    def log_peaks(self) -> Floats:
        return np.log(self.probabilities.max(axis=1, keepdims=True))

    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        codes = np.empty((len(states), 1))
        for state, row in enumerate(self.probabilities):
            here = states == state
            codes[here, 0] = rng.choice(len(row), np.count_nonzero(here), p=row / row.sum())
        return codes

    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int:
        n_states, n_symbols = self.probabilities.shape
        return n_states * (n_symbols - 1) * ("emissionprob" not in fixed)

    def features(self, values: Floats) -> Floats:
        commonest = np.argsort(-self.probabilities[0], kind="stable")[:MOST_FEATURES]
        return 2.0 * (values == commonest)

    def expected(self, values: Floats, posteriors: Floats) -> Floats:
        return (posteriors @ self.probabilities).argmax(axis=1)[:, None].astype(np.float64)
