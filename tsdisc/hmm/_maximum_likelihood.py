"""HMMs fitted by maximum likelihood. `HiddenMarkovModel` lists the options that they share."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsdisc._series import Series
from tsdisc.hmm._base import HiddenMarkovModel
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._families import blank_emissions, given_gaussian, given_poisson


@dataclass(repr=False, eq=False, kw_only=True)
class GaussianHMM(HiddenMarkovModel):
    """Gaussian emissions of one variable or several.

    Args:
        covariance_type: "diag", "full", or "tied" for one full matrix that all states share.
        min_variance: The floor on variances. By default it follows the resolution of the data.
        means, covariances: Starting values, shaped like `means_` and `covariances_`.
    """

    covariance_type: str = "diag"
    min_variance: float | None = None
    means: Any = None
    covariances: Any = None

    @classmethod
    def from_params(
        cls, startprob: Any, transmat: Any, means: Any, covariances: Any, **options: Any
    ) -> Self:
        """A model that is ready for use. Covariances of three axes are taken as full."""
        options.setdefault("covariance_type", "full" if np.ndim(covariances) == 3 else "diag")
        model = cls(
            startprob=startprob, transmat=transmat, means=means, covariances=covariances, **options
        )
        columns = Columns.like(means)
        return model._take_given(columns, given_gaussian(model, model._counts(None)[0], columns))


@dataclass(repr=False, eq=False, kw_only=True)
class CategoricalHMM(HiddenMarkovModel):
    """Emissions of symbols: text, numbers or any labels. None and NaN are missing.

    A symbol that the model does not know is an error that names it.

    Args:
        symbols: Every symbol, in the order of `emissionprob`. By default those seen, sorted.
        emissionprob: Starting values, (state, symbol).
    """

    symbols: Any = None
    emissionprob: Any = None

    @classmethod
    def from_params(cls, startprob: Any, transmat: Any, emissionprob: Any, **options: Any) -> Self:
        """A model that is ready for use. Without `symbols`, they are 0, 1, ..."""
        options.setdefault("symbols", list(range(np.atleast_1d(emissionprob).shape[-1])))
        model = cls(startprob=startprob, transmat=transmat, emissionprob=emissionprob, **options)
        columns = Columns(1, False, None, symbols=[(0, model._listed_symbols())])
        emissions = blank_emissions(model, model._counts(None)[0], columns, np.empty((0, 1)))
        return model._take_given(columns, emissions)

    def _learn_columns(self, X: Any, **options: Any) -> tuple[Columns, Series]:
        symbols = None if self.symbols is None else self._listed_symbols()
        return Columns.learn(X, "all", None, symbols, **options)

    def _listed_symbols(self) -> list[Any]:
        symbols = self.symbols.tolist() if hasattr(self.symbols, "tolist") else list(self.symbols)
        if len({*symbols}) < len(symbols):
            raise ValueError("symbols holds a symbol twice")
        return symbols


@dataclass(repr=False, eq=False, kw_only=True)
class PoissonHMM(HiddenMarkovModel):
    """Emissions of counts, in one column or several.

    Args:
        rates: Starting values, (state, column).
    """

    rates: Any = None

    @classmethod
    def from_params(cls, startprob: Any, transmat: Any, rates: Any, **options: Any) -> Self:
        """A model that is ready for use."""
        model = cls(startprob=startprob, transmat=transmat, rates=rates, **options)
        columns = Columns.like(rates)
        columns.counts = list(range(columns.width))
        return model._take_given(
            columns, given_poisson(rates, model._counts(None)[0], columns.width)
        )

    def _learn_columns(self, X: Any, **options: Any) -> tuple[Columns, Series]:
        return Columns.learn(X, None, "all", **options)


@dataclass(repr=False, eq=False, kw_only=True)
class MixedHMM(HiddenMarkovModel):
    """A table of Gaussian, count and categorical columns, which are independent given the state.

    Args:
        categorical: Names or positions. "auto" takes text and categoricals, and truth values that
            are one of several columns of a frame.
        counts: Names or positions of Poisson columns.
        covariance_type, min_variance, means, covariances: Of the Gaussian columns.
        rates, emissionprob: Starting values for the counts, and for one categorical column.
    """

    categorical: Any = "auto"
    counts: Any = None
    covariance_type: str = "diag"
    min_variance: float | None = None
    means: Any = None
    covariances: Any = None
    rates: Any = None
    emissionprob: Any = None

    @classmethod
    def from_params(cls, startprob: Any, transmat: Any, *, like: Any, **options: Any) -> Self:
        """A model that is ready for use. `like` is a table with its columns and every symbol."""
        model = cls(startprob=startprob, transmat=transmat, **options)
        columns, series = model._learn_columns(like, name="like")
        needed = ["means", "covariances"] * bool(columns.n_numbers)
        needed += ["rates"] * bool(columns.counts) + ["emissionprob"] * bool(columns.symbols)
        if lacking := [name for name in needed if name not in model._given]:
            raise ValueError(f"a model of this table also needs {' and '.join(lacking)}")
        values = series.values.astype(np.float64)
        return model._take_given(columns, blank_emissions(model, len(transmat), columns, values))

    def _learn_columns(self, X: Any, **options: Any) -> tuple[Columns, Series]:
        return Columns.learn(X, self.categorical, self.counts, **options)
