"""HMMs fitted by variational Bayes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_choice, check_number
from tsdisc._series import Series
from tsdisc._typing import Floats, Ints
from tsdisc.binning import Binning, Persist, SAXBinning
from tsdisc.binning._cuts import bin_labels
from tsdisc.hmm._base import HiddenMarkovModel
from tsdisc.hmm._bayes import BayesCategorical, BayesChain, BayesFullGaussian, BayesGaussian
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._em import Fit, Model
from tsdisc.hmm._emissions import Categorical, Emissions, FullGaussian, Gaussian, product_of
from tsdisc.hmm._maximum_likelihood import GaussianHMM
from tsdisc.hmm._training import Training

SMALLEST_PRIOR = 1e-10


@dataclass(repr=False, eq=False, kw_only=True)
class VariationalHMM(HiddenMarkovModel):
    """Gaussian and categorical emissions under conjugate priors.

    `free_energy_` is a lower bound on the log evidence, and picks the count of states if that is
    not given. The fitted parameters are the posterior's estimates. Priors are stated for
    standardised data, so that units do not matter.

    Args:
        categorical: "all", or names or positions of columns. "auto" takes those without numbers.
        covariance_type: "diag", "full" or "tied".
        tau: How many samples the prior mean, which is that of the data, counts for.
        shape, rate: Of the Gamma prior on precisions, or of the Wishart prior that extends it. A
            rate of None is 1 / n_states ** 2.
        concentration: The Dirichlet count of each start, transition and symbol.
    """

    categorical: Any = "auto"
    covariance_type: str = "diag"
    tau: float = 0.01
    shape: float = 1.0
    rate: float | None = 0.01
    concentration: float = 1.0

    @classmethod
    def from_params(
        cls, startprob: Any, transmat: Any, means: Any, covariances: Any, **options: Any
    ) -> Self:
        """A model that is ready for use, with these as its estimates. `fit` does not use them."""
        shared = {name: options[name] for name in options.keys() & GaussianHMM().get_params()}
        given = GaussianHMM.from_params(startprob, transmat, means, covariances, **shared)
        options["covariance_type"] = given.covariance_type
        model = cls(**options)
        model._keep(given._model, given.columns_, given.n_parameters_)
        return model

    @property
    def free_energy_(self) -> float:
        self._check_fitted()
        return float(self.history_[-1])

    def _learn_columns(self, X: Any, **options: Any) -> tuple[Columns, Series]:
        for name in self._given:
            if name not in self.fixed:
                raise ValueError(
                    f"a variational model takes priors, not a starting value for {name}; "
                    f"to keep it as it is, pass fixed=[{name!r}]"
                )
        return Columns.learn(X, self.categorical, None, **options)

    def _fit_count(self, blank: Model, training: Training, series: Series) -> Fit:
        return training.fit(self._prior(blank))

    def _evidence(self, fit: Fit, n_parameters: int, n_samples: int) -> float:
        return fit.merit

    def _prior(self, blank: Model, means: Floats | None = None) -> Model:
        default_rate = len(blank.chain.startprob) ** -2.0
        tau, shape, rate, concentration = (
            check_number(name, default_rate if value is None else value, least=SMALLEST_PRIOR)
            for name in ("tau", "shape", "rate", "concentration")
            for value in [getattr(self, name)]
        )
        parts: list[Emissions] = []
        for part in blank.emissions.families():
            if isinstance(part, Gaussian | FullGaussian):
                family: Any = BayesGaussian if isinstance(part, Gaussian) else BayesFullGaussian
                centres = part.means if means is None else means
                parts.append(family.prior(part, centres, tau, shape, rate))
            elif isinstance(part, Categorical):
                parts.append(BayesCategorical.prior(part, concentration))
        chain = BayesChain.prior(blank.chain, concentration, self._given)
        return Model(chain, product_of(parts), blank.duration)


@dataclass(repr=False, eq=False, kw_only=True)
class HybridHMM(VariationalHMM):
    """A variational HMM of one variable whose prior means come from bins (Kameya et al. 2010).

    The bins place the levels where outliers cannot pull them, and the HMM keeps noise from
    crossing between them.

    Args:
        cuts: "persist" or "sax".
        prior_mean: Each bin's "median" or "midpoint".
        tau: How many samples each prior mean counts for.
    """

    cuts: str = "persist"
    prior_mean: str = "median"
    tau: float = 10.0
    rate: float | None = None
    n_init: int = 1
    categorical: Any = None

    # Each count has its own bins, so the free energy may dip and rise again.
    _tries_every_count = True

    def _fit_count(self, blank: Model, training: Training, series: Series) -> Fit:
        if not isinstance(blank.emissions, Gaussian | FullGaussian) or series.n_variables > 1:
            raise ValueError("HybridHMM takes one numeric variable; use VariationalHMM for a table")
        n_states = len(blank.chain.startprob)
        if check_choice("cuts", self.cuts, ("persist", "sax")) == "persist":
            bins: Binning = Persist(n_states, min_share=min(0.05, 1 / n_states))
        else:
            bins = SAXBinning(n_states)
        cuts = np.ravel(bins.fit(series).cuts_) if n_states > 1 else np.empty(0)
        values = training.pilot.values[:, 0]
        labels = bin_labels(values, cuts)
        means = np.resize(self._bin_centres(values, labels, cuts), (n_states, 1))
        return training.fit(self._prior(blank, means), labels)

    def _bin_centres(self, values: Floats, labels: Ints, cuts: Floats) -> Floats:
        edges = np.concatenate([[np.nanmin(values)], cuts, [np.nanmax(values)]])
        centres = edges[:-1] / 2 + edges[1:] / 2
        if check_choice("prior_mean", self.prior_mean, ("median", "midpoint")) == "median":
            for label in np.unique(labels[labels >= 0]):
                centres[label] = np.median(values[labels == label])
        return centres
