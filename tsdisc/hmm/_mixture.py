"""A mixture: an HMM whose state does not depend on the one before."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from tsdisc._estimator import Estimator
from tsdisc._typing import Array, Floats, Ints
from tsdisc.hmm._chain import Chain, as_distribution
from tsdisc.hmm._maximum_likelihood import GaussianHMM
from tsdisc.hmm._problem import log


class MemorylessHMM(GaussianHMM):
    """`startprob` holds the weights, and every row of the transition matrix equals it."""

    _has_memory = False

    def _blank_chain(self, n_states: int) -> Chain:
        weights = np.full(n_states, 1 / n_states)
        if self.startprob is not None:
            weights = as_distribution("weights", self.startprob, (n_states,))
        return Chain(weights, np.tile(weights, (n_states, 1)), independent=True)


def _of_the_hmm(name: str) -> Any:
    return property(lambda self: getattr(self._hmm, name))


@dataclass(repr=False, eq=False)
class GaussianMixture(Estimator):
    """A Gaussian mixture by maximum likelihood, with components ordered by mean.

    The options are those of `GaussianHMM`. A missing value leaves the rest of its row in use.
    """

    n_components: int | None = None
    _: KW_ONLY
    covariance_type: str = "diag"
    min_variance: float | None = None
    n_init: int = 10
    max_iter: int = 1000
    tol: float | str | None = "auto"
    weights: Any = None
    means: Any = None
    covariances: Any = None
    fixed: Any = ()
    random_state: Any = 0
    n_jobs: int = 1

    weights_ = _of_the_hmm("startprob_")
    means_ = _of_the_hmm("means_")
    covariances_ = _of_the_hmm("covariances_")
    n_components_ = _of_the_hmm("n_states_")
    n_features_in_ = _of_the_hmm("n_features_in_")
    n_iter_ = _of_the_hmm("n_iter_")
    converged_ = _of_the_hmm("converged_")
    evidence_ = _of_the_hmm("evidence_")

    @classmethod
    def from_params(cls, weights: Any, means: Any, covariances: Any, **options: Any) -> Self:
        """A mixture that is ready for use. Covariances of three axes are taken as full."""
        options.setdefault("covariance_type", "full" if np.ndim(covariances) == 3 else "diag")
        mixture = cls(weights=weights, means=means, covariances=covariances, **options)
        mixture.hmm_ = MemorylessHMM.from_params(transmat=None, **mixture._options())
        return mixture

    def fit(self, X: Any, y: Any = None) -> Self:
        self.hmm_ = MemorylessHMM(**self._options()).fit(X)
        return self

    def predict(self, X: Any) -> Any:
        return self._hmm.predict(X)

    def fit_predict(self, X: Any, y: Any = None) -> Any:
        return self.fit(X).predict(X)

    def predict_proba(self, X: Any) -> Any:
        return self._hmm.filter(X)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of a sample."""
        series = self._hmm._read(X)
        return self._hmm.score(series) / len(series)

    def score_samples(self, X: Any) -> Floats:
        """The log-likelihood of each sample."""
        series = self._hmm._read(X)
        problem = self._hmm._problem(series)
        table = np.empty((len(series), self.n_components_))
        problem.emission.tabulate(problem.samples, 0, table)
        table += log(self.weights_)
        peaks = table.max(axis=1)
        return series.to_user(peaks + np.log(np.exp(table - peaks[:, None]).sum(axis=1)))

    def aic(self, X: Any) -> float:
        return self._hmm.aic(X)

    def bic(self, X: Any) -> float:
        return self._hmm.bic(X)

    def sample(self, n_samples: int = 1, *, random_state: Any = 0) -> tuple[Array, Ints]:
        """Values drawn from the mixture, and their components."""
        return self._hmm.sample(n_samples, random_state=random_state)

    @property
    def _hmm(self) -> MemorylessHMM:
        self._check_fitted()
        return self.hmm_

    def _options(self) -> dict[str, Any]:
        options = self.get_params(deep=False)
        fixed = [self.fixed] if isinstance(self.fixed, str) else self.fixed
        options["fixed"] = ["startprob" if name == "weights" else name for name in fixed]
        options["n_states"], options["startprob"] = (
            options.pop("n_components"),
            options.pop("weights"),
        )
        return options
