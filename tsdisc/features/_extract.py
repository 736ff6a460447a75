"""Features of the values of whole series."""

from typing import Any, Self

import numpy as np

from tsdisc._checks import check_count
from tsdisc._series.collection import Collection
from tsdisc._series.values import is_pandas
from tsdisc._series_estimator import SeriesEstimator
from tsdisc._transformer import Transformer
from tsdisc._typing import Array, Floats
from tsdisc.features._batch import (
    autocorrelations,
    haar_energies,
    lagged_products,
    moments,
    power_shares,
    standardized,
    yule_walker,
)
from tsdisc.features._table import FeatureTable


def extract(X: Any, *, n_lags: int = 5, order: int = 4, n_scales: int = 6) -> FeatureTable:
    """Length, moments, autocorrelations, AR coefficients, spectrum, trend and Haar energies.

    `X` is (series, time[, variables]) or a list of series. With several variables, each name but
    "length" ends in the variable's position, as in "mean[1]".
    """
    n_lags = check_count("n_lags", n_lags, least=0)
    order = check_count("order", order, least=0)
    n_scales = check_count("n_scales", n_scales, least=0, most=62)
    seen = Collection.of(X).trimmed()
    positions, rows = [], []
    for (members, with_gaps), (_, batch) in zip(
        seen.batches(), seen.bridged().batches(), strict=True
    ):
        scores, _, deviations = standardized(batch)
        correlations = autocorrelations(scores, max(n_lags, order))
        columns = {
            **moments(with_gaps),
            **_numbered("acf", correlations[..., 1 : n_lags + 1]),
            **_numbered("ar", yule_walker(correlations[..., : order + 1])[0]),
            **_spectrum(scores),
            **_trend(scores, deviations),
            **_numbered("haar", haar_energies(scores, n_scales)),
        }
        positions.append(members)
        rows.append(np.stack(list(columns.values()), axis=-1).reshape(len(batch), -1))
    names = list(columns)
    if seen.n_variables > 1:
        names = [f"{name}[{variable}]" for variable in range(seen.n_variables) for name in names]
    values = np.concatenate(rows)[np.argsort(np.concatenate(positions))]
    return FeatureTable(np.column_stack([seen.lengths, values]), ["length", *names])


class SeriesFeatures(Transformer, SeriesEstimator):
    """`extract` as a step of a scikit-learn Pipeline."""

    def __init__(self, *, n_lags: int = 5, order: int = 4, n_scales: int = 6) -> None:
        self.n_lags = n_lags
        self.order = order
        self.n_scales = n_scales

    def fit(self, X: Any, y: Any = None) -> Self:
        series = Collection.of(X)
        self.names_ = extract(series[:1], **self.get_params()).names
        self._note_shape(series)
        return self

    def transform(self, X: Any) -> Any:
        table = extract(self._like_training(X), **self.get_params())
        return self._in_container(table.values, X.index if is_pandas(X) else None)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self._check_fitted()
        return np.array(self.names_, dtype=object)


def _numbered(name: str, values: Floats) -> dict[str, Floats]:
    return {f"{name}_{i + 1}": values[..., i] for i in range(values.shape[-1])}


def _spectrum(scores: Floats) -> dict[str, Floats]:
    """Frequencies are in cycles a sample. The entropy is 0 for a pure tone and 1 at most."""
    shares = power_shares(scores)
    frequencies = np.arange(shares.shape[-1]) / scores.shape[-1]
    strongest = shares.max(axis=-1)
    entropy = -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=-1)
    return {
        # The lowest of the lines that only rounding tells apart.
        "peak_frequency": frequencies[(shares >= strongest[..., None] * (1 - 1e-9)).argmax(-1)],
        "peak_share": strongest,
        "spectral_centroid": (shares * frequencies).sum(axis=-1),
        "spectral_entropy": entropy / np.log(max(len(frequencies) - 1, 2)),
    }


def _trend(scores: Floats, deviations: Floats) -> dict[str, Floats]:
    """The least-squares line: its rise in a sample, and the share of the variance it explains."""
    length = scores.shape[-1]
    time = np.broadcast_to(np.arange(length) - (length - 1) / 2, scores.shape)
    covariance = lagged_products(scores, time, 0)[..., 0] / length
    slope = covariance / max((length**2 - 1) / 12, 0.25)
    return {"slope": slope * deviations, "trend_share": slope * covariance}
