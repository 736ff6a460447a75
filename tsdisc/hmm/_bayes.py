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
from tsdisc.hmm._emissions import Categorical, FullGaussian, Gaussian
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


class Certain(Dirichlet):
    """Probabilities that the user has fixed, which `counts` holds."""

    def updated(self, counts: Floats) -> "Certain":
        return self

    def mean(self) -> Floats:
        return self.counts

    def weights(self) -> Floats:
        return self.counts

    def divergence(self) -> float:
        return 0.0


def _log_beta(counts: Floats) -> float:
    from scipy.special import gammaln

    return float(gammaln(counts[counts > 0]).sum() - gammaln(counts.sum(axis=-1)).sum())


class BayesChain(Chain):
    def __init__(self, starts: Dirichlet, rows: Dirichlet) -> None:
        super().__init__(starts.mean(), rows.mean())
        self.starts, self.rows = starts, rows

    @classmethod
    def prior(cls, chain: Chain, concentration: float, fixed: tuple[str, ...] = ()) -> "BayesChain":
        starts = concentration * (chain.startprob > 0)
        rows = (concentration + chain.sticky * np.eye(len(starts))) * (chain.transmat > 0)
        return cls(
            Certain(starts, chain.startprob) if "startprob" in fixed else Dirichlet(starts, starts),
            Certain(rows, chain.transmat) if "transmat" in fixed else Dirichlet(rows, rows),
        )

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
        return cls(
            means, rates / shape, blank.units, blank.floors, np.zeros_like(means),
            means, tau, shape, rates, steps=blank.steps,
        )  # fmt: skip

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


@dataclass
class BayesFullGaussian(FullGaussian):
    """precision ~ Wishart(freedom, inverse of `scatter`), and the mean as in `BayesGaussian`.

    The posterior has tau + counts, freedom + counts (all of them, if tied), and the scatter that
    makes `matrices` the inverse of the expected precision. One column gives `BayesGaussian`.
    """

    counts: Floats  # (state,)
    prior_means: Floats
    tau: float
    freedom: float
    scatter: Floats

    @classmethod
    def prior(
        cls, blank: FullGaussian, means: Floats, tau: float, shape: float, rate: float
    ) -> "BayesFullGaussian":
        freedom = 2 * shape + len(blank.units) - 1
        scatter = np.maximum(2 * rate * blank.matrices[0], freedom * np.diag(blank.floors))
        return cls(
            means, np.tile(scatter / freedom, (len(means), 1, 1)), blank.units, blank.floors,
            blank.steps, blank.tied, np.zeros(len(means)), means, tau, freedom, scatter,
        )  # fmt: skip

    def log_peaks(self) -> Floats:
        from scipy.special import digamma

        shapes = self._shapes(self.counts)
        doubt = digamma(shapes) - np.log(shapes[:, :1]) - 1 / (self.tau + self.counts[:, None])
        return super().log_peaks() + doubt / 2

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "BayesFullGaussian":
        counts, shifts, products = self._moments_of(statistics)
        offsets = ((self.means - self.prior_means) / self.units)[..., None] + shifts
        pull = counts / (self.tau + counts)
        scatters = counts * (products - shifts * shifts.swapaxes(1, 2))
        scatters += self.tau * pull * offsets * offsets.swapaxes(1, 2)
        if self.tied:
            scatters[:] = scatters.sum(axis=0)
        freedoms = 2 * self._shapes(counts.ravel())[:, :1, None]
        return replace(
            self,
            means=self.prior_means + (pull * offsets)[..., 0] * self.units,
            matrices=self._floored((self.scatter + scatters) / freedoms),
            counts=counts.ravel(),
        )

    def penalty(self) -> float:
        from scipy.special import digamma, gammaln

        shapes, before = self._shapes(self.counts), self._shapes(0 * self.counts)
        whiteners = np.linalg.inv(self.factors)
        ratios = np.einsum("kij,jj->kij", whiteners, np.sqrt(self.scatter)) ** 2
        ratios /= 2 * shapes[:, :1, None]
        of_precisions = (
            (shapes - before) * digamma(shapes) - gammaln(shapes) + gammaln(before)
            - before[:, :1] * np.log(ratios.diagonal(axis1=1, axis2=2))
            + shapes[:, :1] * (ratios.sum(axis=2) - 1)
        )  # fmt: skip
        z = np.einsum("kij,kj->ki", whiteners, (self.means - self.prior_means) / self.units)
        taus = self.tau + self.counts[:, None]
        of_means = (np.log(taus / self.tau) + self.tau / taus - 1 + self.tau * z * z) / 2
        return float(of_precisions[: 1 if self.tied else None].sum() + of_means.sum())

    def point_estimate(self) -> FullGaussian:
        return FullGaussian(
            self.means, self.matrices, self.units, self.floors, self.steps, self.tied
        )

    def _shapes(self, counts: Floats) -> Floats:
        """(state, column): a Wishart is a product of Gamma variables of these shapes."""
        seen = np.full_like(counts, counts.sum()) if self.tied else counts
        return (self.freedom + seen[:, None] - np.arange(len(self.units))) / 2
