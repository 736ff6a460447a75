"""Variational Bayes: the same statistics as maximum likelihood, and conjugate updates.

Each class stands for a posterior. Its weights for the E step are the exponentials of expected
logarithms, and its penalty is KL(posterior || prior), so the objective is the free energy.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats
from tsdisc.hmm._chain import Chain
from tsdisc.hmm._emissions import Categorical, Gaussian
from tsdisc.hmm._problem import Counts


@dataclass
class Dirichlet:
    """A distribution along the last axis. A prior count of zero is a structural zero."""

    prior: Floats
    counts: Floats

    def updated(self, counts: Floats) -> "Dirichlet":
        return Dirichlet(self.prior, self.prior + counts * (self.prior > 0))

    def mean(self) -> Floats:
        return self.counts / self.counts.sum(axis=-1, keepdims=True)

    def weights(self) -> Floats:
        return np.exp(self._expected_logs()) * (self.prior > 0)

    def divergence(self) -> float:
        gain = (self.counts - self.prior) * self._expected_logs()
        return float(gain.sum()) + _log_beta(self.prior) - _log_beta(self.counts)

    def _expected_logs(self) -> Floats:
        from scipy.special import digamma

        totals = self.counts.sum(axis=-1, keepdims=True)
        return digamma(np.where(self.prior > 0, self.counts, 1)) - digamma(totals)


def _log_beta(counts: Floats) -> float:
    from scipy.special import gammaln

    return float(gammaln(counts[counts > 0]).sum() - gammaln(counts.sum(axis=-1)).sum())


class BayesChain(Chain):
    def __init__(self, starts: Dirichlet, rows: Dirichlet) -> None:
        super().__init__(starts.mean(), rows.mean())
        self.starts, self.rows = starts, rows

    @classmethod
    def prior(cls, chain: Chain, concentration: float) -> "BayesChain":
        starts = concentration * (chain.startprob > 0)
        rows = (concentration + chain.sticky * np.eye(len(starts))) * (chain.transmat > 0)
        return cls(Dirichlet(starts, starts), Dirichlet(rows, rows))

    def weights(self) -> tuple[Floats, Floats]:
        return self.starts.weights(), self.rows.weights()

    def penalty(self) -> float:
        return self.starts.divergence() + self.rows.divergence()

    def from_anywhere(self) -> "BayesChain":
        flat = np.ones(len(self.startprob))
        return BayesChain(Dirichlet(flat, flat), self.rows)

    def updated(self, counts: Counts, fixed: tuple[str, ...] = ()) -> "BayesChain":
        return BayesChain(self.starts.updated(counts.starts), self.rows.updated(counts.transitions))


class BayesCategorical(Categorical):
    def __init__(self, symbols: Dirichlet) -> None:
        super().__init__(symbols.mean())
        self.symbols = symbols

    @classmethod
    def prior(cls, blank: Categorical, concentration: float) -> "BayesCategorical":
        counts = np.full_like(blank.probabilities, concentration)
        return cls(Dirichlet(counts, counts))

    def kernel(self, first_column: int = 0) -> Any:
        return Categorical(self.symbols.weights()).kernel(first_column)

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "BayesCategorical":
        return BayesCategorical(self.symbols.updated(self.counts(statistics)))

    def penalty(self) -> float:
        return self.symbols.divergence()

    def point_estimate(self) -> Categorical:
        return Categorical(self.probabilities)


@dataclass
class BayesGaussian(Gaussian):
    """precision ~ Gamma(shape, rate) and mean ~ N(prior mean, 1 / (tau * precision)).

    The posterior has tau + counts, shape + counts / 2, and the rate that makes `variances` the
    inverse of the expected precision. Rates are in squared `units`.
    """

    counts: Floats
    prior_means: Floats
    tau: float
    shape: float
    rates: Floats

    @classmethod
    def prior(
        cls, blank: Gaussian, means: Floats, tau: float, shape: float, rate: float
    ) -> "BayesGaussian":
        """`rate` is in units of the variance of the data."""
        rates = np.maximum(rate * blank.variances, shape * blank.floors)
        counts = np.zeros_like(means)
        return cls(
            means, rates / shape, blank.units, blank.floors, counts, means, tau, shape, rates
        )

    def kernel(self, first_column: int = 0) -> Any:
        from scipy.special import digamma

        shapes = self.shape + self.counts / 2
        doubt = (digamma(shapes) - np.log(shapes) - 1 / (self.tau + self.counts)) / 2
        return _kernels.hmm.Gaussian(first_column, self.means, self.variances, self.units, doubt)

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "BayesGaussian":
        counts, totals, squares = np.moveaxis(statistics.reshape(*self.means.shape, 3), 2, 0).copy()
        shifts = totals / (counts + 1e-30)
        scatters = self.variances * np.maximum(squares - shifts * totals, 0)
        offsets = (self.means - self.prior_means + shifts * self.deviations) / self.units
        pull = counts / (self.tau + counts)
        rates = self.rates + (scatters + self.tau * pull * offsets * offsets) / 2
        return replace(
            self,
            means=self.prior_means + pull * offsets * self.units,
            variances=np.maximum(rates / (self.shape + counts / 2), self.floors),
            counts=counts,
        )

    def penalty(self) -> float:
        from scipy.special import digamma, gammaln

        shapes, taus = self.shape + self.counts / 2, self.tau + self.counts
        rate_ratios = self.rates / (self.variances * shapes)
        of_precisions = (
            self.counts / 2 * digamma(shapes) - gammaln(shapes) + gammaln(self.shape)
            - self.shape * np.log(rate_ratios) + shapes * (rate_ratios - 1)
        )  # fmt: skip
        z = (self.means - self.prior_means) / self.deviations
        of_means = (np.log(taus / self.tau) + self.tau / taus - 1 + self.tau * z * z) / 2
        return float((of_precisions + of_means).sum())

    def point_estimate(self) -> Gaussian:
        return Gaussian(self.means, self.variances, self.units, self.floors)
