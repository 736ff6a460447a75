"""Summary statistics and correlations of one series."""

import math
from typing import Any, NamedTuple

import numpy as np

from tsdisc._checks import check_count
from tsdisc._series import as_series, check_finite
from tsdisc._series.collection import Collection
from tsdisc._typing import Floats, Ints
from tsdisc.binning._sorted import sorted_around
from tsdisc.features._batch import lagged_products, moments, standardized, yule_walker


class CrossCorrelation(NamedTuple):
    lags: Ints  # from -n_lags to n_lags
    values: Floats


def summary(x: Any) -> dict[str, Any]:
    """Counts, moments and quartiles of the samples present: numbers, or arrays for a table.

    The deviation divides by the count, and the kurtosis is the excess over a Gaussian's.
    """
    rows, is_table = _variables(x, "x")
    n_missing = np.count_nonzero(np.isnan(rows), axis=1)
    quartiles = np.transpose([_quartiles(row) for row in rows])
    found: dict[str, Any] = {"count": rows.shape[1] - n_missing, "missing": n_missing}
    found |= moments(rows)
    found |= zip(("lower_quartile", "median", "upper_quartile"), quartiles, strict=True)
    return found if is_table else {name: values.item() for name, values in found.items()}


def acf(x: Any, n_lags: int | None = None) -> Floats:
    """Autocorrelations at the lags 0 to `n_lags` (default: 10 log10 n), a column a variable."""
    rows, is_table = _variables(x, "x")
    values = _autocorrelations(rows, n_lags)
    return values.T if is_table else values[0]


def pacf(x: Any, n_lags: int | None = None) -> Floats:
    """Partial autocorrelations at the lags 0 to `n_lags`, from the Yule-Walker equations."""
    rows, is_table = _variables(x, "x")
    values = _autocorrelations(rows, n_lags)
    values[:, 1:] = yule_walker(values)[1]
    return values.T if is_table else values[0]


def cross_correlation(x: Any, y: Any, n_lags: int | None = None) -> CrossCorrelation:
    """The correlation of x[t + lag] with y[t]: a peak at a positive lag means that x follows y.

    Two tables are compared column by column.
    """
    (x_rows, is_table), (y_rows, _) = _variables(x, "x"), _variables(y, "y")
    if x_rows.shape != y_rows.shape:
        raise ValueError(
            f"x and y must have the same samples and variables, not {x_rows.T.shape} and "
            f"{y_rows.T.shape}"
        )
    n_lags = _count_of_lags(n_lags, x_rows.shape[1])
    x_scores, y_scores = standardized(x_rows)[0], standardized(y_rows)[0]
    behind = _correlations(y_scores, x_scores, n_lags)[:, :0:-1]
    values = np.hstack([behind, _correlations(x_scores, y_scores, n_lags)])
    return CrossCorrelation(np.arange(-n_lags, n_lags + 1), values.T if is_table else values[0])


def _quartiles(values: Floats) -> Floats:
    """Interpolated between neighbouring ranks, like NumPy's."""
    values = values[~np.isnan(values)] if check_finite(values) else values
    below, shares = np.divmod((len(values) - 1) * np.array([0.25, 0.5, 0.75]), 1)
    low, high = below.astype(np.int64), (below + (shares > 0)).astype(np.int64)
    ordered = sorted_around(values, low + 1)
    return ordered[low] + 2 * shares * (ordered[high] / 2 - ordered[low] / 2)


def _variables(x: Any, name: str) -> tuple[Floats, bool]:
    """(variables, time), and whether the input had a variables axis."""
    series = as_series(x, name=name)
    if series.is_list:
        raise ValueError(f"{name} must be one series; for a list, use tsdisc.features.extract")
    series.check_observed(name)
    return np.ascontiguousarray(series.values.T, np.float64), series.is_table


def _count_of_lags(n_lags: int | None, length: int) -> int:
    if n_lags is None:
        return min(int(10 * math.log10(length)), length - 1)
    if check_count("n_lags", n_lags, least=0) >= length:
        raise ValueError(f"n_lags is {n_lags}, but there are only {length} samples")
    return int(n_lags)


def _autocorrelations(rows: Floats, n_lags: int | None) -> Floats:
    scores = standardized(rows)[0]
    values = _correlations(scores, scores, _count_of_lags(n_lags, rows.shape[1]))
    values[:, 0] = 1
    return values


def _correlations(x: Floats, y: Floats, n_lags: int) -> Floats:
    """From z-scores.

    With gaps, it is the cosine between the samples that pair up, times the factor by which the
    usual estimate falls short of a cosine, since a lag leaves out one end of each series.
    """
    products = lagged_products(x, y, n_lags)
    if not np.isnan(products).any():
        return products / x.shape[1]
    everywhere = np.ones_like(x)
    taper = lagged_products(_energy_shares(x), everywhere, n_lags)
    taper *= lagged_products(everywhere, _energy_shares(y), n_lags)
    x_seen, y_seen = 1.0 - np.isnan(x), 1.0 - np.isnan(y)
    x, y = np.nan_to_num(x), np.nan_to_num(y)
    paired = lagged_products(x * x, y_seen, n_lags) * lagged_products(x_seen, y * y, n_lags)
    gain = np.sqrt(np.abs(taper) / np.where(paired > 1e-9, paired, np.inf))
    has_pairs = lagged_products(x_seen, y_seen, n_lags) > 0.5
    return np.where(has_pairs, lagged_products(x, y, n_lags) * gain, np.nan)


def _energy_shares(scores: Floats) -> Floats:
    """Each sample's share of the sum of squares, with the gaps bridged."""
    squares = Collection.of([scores.T**2]).bridged().values.T
    return np.asarray(squares / np.maximum(squares.sum(axis=1, keepdims=True), 1))
