"""From an estimator's options to emissions, and from emissions back to its attributes."""

from dataclasses import replace
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_choice, check_count, check_number
from tsdisc._series.symbols import as_array
from tsdisc._typing import Floats
from tsdisc.hmm._chain import as_distribution, as_parameter
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._emissions import (
    Categorical,
    Emissions,
    FullGaussian,
    Gaussian,
    Poisson,
    product_of,
)
from tsdisc.hmm._emissions.spread import Spread, spread_of
from tsdisc.hmm._fitted import FittedModel


def blank_emissions(options: Any, n_states: int, columns: Columns, values: Floats) -> Emissions:
    """A family for each kind of column, with the starting values that `options` has."""
    parts: list[Emissions] = []
    n_numbers, n_counts = columns.n_numbers, len(columns.counts)
    if n_numbers:
        spread = spread_of(values[:, :n_numbers], n_states, options._has_memory)
        parts.append(blank_gaussian(options, n_states, spread))
    if n_counts and getattr(options, "rates", None) is not None:
        parts.append(given_poisson(options.rates, n_states, n_counts))
    elif n_counts:
        parts.append(Poisson.blank(n_states, values[:, n_numbers : n_numbers + n_counts]))
    given = getattr(options, "emissionprob", None)
    if given is not None and len(columns.symbols) > 1:
        raise ValueError("emissionprob can be given for one column only")
    for codes, (_, symbols) in zip(values.T[n_numbers + n_counts :], columns.symbols, strict=True):
        if given is None:
            parts.append(Categorical.blank(n_states, codes, len(symbols)))
        else:
            parts.append(
                Categorical(as_distribution("emissionprob", given, (n_states, len(symbols))))
            )
    return product_of(parts)


def blank_gaussian(options: Any, n_states: int, spread: Spread) -> Emissions:
    kind = getattr(options, "covariance_type", "diag")
    means, covariances, least = (
        getattr(options, name, None) for name in ("means", "covariances", "min_variance")
    )
    width, units = len(spread.units), spread.units
    if least is not None:
        floors = np.maximum(check_number("min_variance", least) / units / units, 1e-280)
        spread = spread._replace(floors=floors)
    changes = {} if means is None else {"means": as_parameter("means", means, (n_states, width))}
    if check_choice("covariance_type", kind, ("diag", "full", "tied")) == "diag":
        if covariances is not None:
            variances = as_parameter("covariances", covariances, (n_states, width))
            if variances.min() <= 0:
                raise ValueError(f"covariances must be positive, not {variances.min():g}")
            changes["variances"] = variances / units / units
        return replace(Gaussian.blank(n_states, spread), **changes)
    check_count("the count of correlated columns", width, most=_kernels.hmm.MOST_CORRELATED_COLUMNS)
    if covariances is not None:
        shape = (1 if kind == "tied" else n_states, width, width)
        matrices = _positive_definite(as_parameter("covariances", covariances, shape))
        changes["matrices"] = np.resize(matrices / units / units[:, None], (n_states, width, width))
    return replace(FullGaussian.blank(n_states, spread, kind == "tied"), **changes)  # type: ignore[arg-type]


def _positive_definite(matrices: Floats) -> Floats:
    for state, matrix in enumerate(matrices):
        roots = np.sqrt(np.abs(matrix.diagonal())) + 1e-300
        scaled = matrix / roots / roots[:, None]
        if not np.allclose(scaled, scaled.T) or np.linalg.eigvalsh(scaled)[0] <= 1e-14:
            raise ValueError(f"covariances[{state}] is not symmetric and positive definite")
    return matrices


def given_gaussian(options: Any, n_states: int, columns: Columns) -> Emissions:
    """With every parameter given, the data have nothing to add."""
    zeros, ones = np.zeros(columns.width), np.ones(columns.width)
    return blank_gaussian(options, n_states, Spread(zeros, ones, ones, zeros, zeros))


def given_poisson(rates: Any, n_states: int, width: int) -> Poisson:
    checked = as_parameter("rates", rates, (n_states, width))
    if checked.min() < 0:
        raise ValueError(f"rates must not be negative: {checked.min():g}")
    return Poisson(checked)


class FamilyAttributes(FittedModel):
    """Each is about the columns of its own kind, in their order."""

    @property
    def means_(self) -> Floats:
        """(state, column). A model of counts alone gives its rates."""
        return self._families("means_", Gaussian, FullGaussian, Poisson)[0].moments()[0]

    @property
    def covariances_(self) -> Floats:
        """(state, column) if diagonal, (state, column, column) if full, tied has no state."""
        return self._families("covariances_", Gaussian, FullGaussian)[0].covariances

    @property
    def rates_(self) -> Floats:
        """(state, column)"""
        return self._families("rates_", Poisson)[0].rates

    @property
    def emissionprob_(self) -> Any:
        """(state, symbol), or a list of those for several columns of categories."""
        tables = [family.probabilities for family in self._families("emissionprob_", Categorical)]
        return tables[0] if len(tables) == 1 else tables

    @property
    def symbols_(self) -> Any:
        """The symbols, in the order of `emissionprob_`."""
        self._families("symbols_", Categorical)
        arrays = [as_array(symbols) for _, symbols in self.columns_.symbols]
        return arrays[0] if len(arrays) == 1 else arrays

    def _families(self, attribute: str, *kinds: type) -> list[Any]:
        found = [part for part in self._model.emissions.families() if isinstance(part, kinds)]
        if not found:
            raise AttributeError(f"this model has no columns that {attribute} describes")
        return found
