"""The distances that `pairwise` and `nearest` know by name.

A metric prepares each series alone and computes each pair alone, so a block of a matrix is the same
whether or not the rest is computed.
"""

import inspect
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_choice, check_count
from tsdisc._series.collection import Collection
from tsdisc._typing import Floats, Ints
from tsdisc.distance._dtw import as_band
from tsdisc.features._batch import (
    autocorrelations,
    cumulative_spectrum,
    standardized,
    yule_walker,
)
from tsdisc.symbolic import SAX, mindist

MOST_SYMBOLS = 256
NANOSECONDS_PER_CELL, NANOSECONDS_PER_TERM = 0.1, 0.025  # roughly: they size the tasks
MOST_CELLS_IN_A_LANE = 50_000_000  # of one pair, or a task could not be interrupted soon enough


class Metric:
    """By default, the Euclidean distance between what `describe` makes of two series."""

    needs_one_length = False
    is_squared = False

    def prepare(self, X: Collection, Y: Collection) -> tuple[Any, Any]:
        """Both collections as `block` takes them: anything with a length that can be sliced."""
        X.check_like(Y)
        if self.needs_one_length:
            shortest, longest = min(X.shortest, Y.shortest), max(X.longest, Y.longest)
            if shortest != longest:
                raise ValueError(
                    f"this metric needs series of one length, but they have from {shortest} to "
                    f"{longest} samples; use 'dtw', 'autocorrelation', 'ar' or 'spectral'"
                )
        x = self._prepare(X)
        return x, x if Y is X else self._prepare(Y)

    def _prepare(self, X: Collection) -> Any:
        rows = None
        for members, batch in (X if self.needs_one_length else X.trimmed()).bridged().batches():
            described = self.describe(batch).reshape(len(batch), -1)
            if rows is None:
                rows = np.empty((len(X), described.shape[1]), described.dtype)
            rows[members] = described
        return rows

    def describe(self, batch: Floats) -> Any:
        raise NotImplementedError

    def nanoseconds_per_pair(self, X: Any, Y: Any) -> float:
        return float(2 + NANOSECONDS_PER_TERM * X.shape[1])

    def block(self, X: Any, Y: Any, out: Floats) -> None:
        _kernels.euclidean.block(X, Y, self.is_squared, out)

    def improve(self, X: Any, Y: Any, offset: int, distances: Floats, indices: Ints) -> None:
        """Improve the sorted neighbours of X with the series of Y, counted from `offset`."""
        block = np.empty((len(X), len(Y)))
        self.block(X, Y, block)
        _kernels.neighbors.keep_nearest(block, offset, distances, indices)


class Euclidean(Metric):
    needs_one_length = True

    def _prepare(self, X: Collection) -> Floats:
        return X.bridged().stacked().reshape(len(X), -1)


class Correlation(Metric):
    """1 - r, which is half the squared distance between centred series of unit norm."""

    needs_one_length = is_squared = True

    def describe(self, batch: Floats) -> Floats:
        scores, _, deviations = standardized(batch)
        scores[deviations == 0] = 1  # a constant is at right angles to every centred series
        scores *= (2 * batch[0].size) ** -0.5
        return scores


@dataclass
class Autocorrelation(Metric):
    n_lags: int = 20

    def describe(self, batch: Floats) -> Floats:
        return autocorrelations(standardized(batch)[0], check_count("n_lags", self.n_lags))[..., 1:]


@dataclass
class Autoregression(Metric):
    order: int = 4

    def describe(self, batch: Floats) -> Floats:
        correlations = autocorrelations(standardized(batch)[0], check_count("order", self.order))
        return yule_walker(correlations)[0]


@dataclass
class Spectral(Metric):
    n_bands: int = 128

    def describe(self, batch: Floats) -> Floats:
        n_bands = check_count("n_bands", self.n_bands, least=2)
        return cumulative_spectrum(standardized(batch)[0], n_bands) / np.sqrt(n_bands)


@dataclass
class MinDist(Metric):
    word_length: int = 16
    alphabet_size: int = 8
    needs_one_length = True

    def prepare(self, X: Collection, Y: Collection) -> tuple[Ints, Ints]:
        size = check_count("alphabet_size", self.alphabet_size, most=MOST_SYMBOLS)
        words = super().prepare(X, Y)
        symbols = np.arange(size)[:, None]
        gaps = mindist(symbols[:, None], symbols, length=X.longest, alphabet_size=size)
        self.squares = gaps**2 / self.word_length
        return words

    def describe(self, batch: Floats) -> Any:
        sax = SAX(self.word_length, self.alphabet_size)
        return sax.transform(batch.reshape(-1, batch.shape[-1])).astype(np.uint8)

    def block(self, X: Ints, Y: Ints, out: Floats) -> None:
        _kernels.word_distance.block(X, Y, self.squares, out)


class DTW(Metric):
    def __init__(self, window: int | None = None) -> None:
        self.band = as_band(window)
        self.in_lanes = True

    def prepare(self, X: Collection, Y: Collection) -> tuple[Collection, Collection]:
        X, Y = super().prepare(X, Y)
        self.in_lanes = (
            self._most_cells(X, Y) <= MOST_CELLS_IN_A_LANE
            and _needs_no_scaling(X)
            and (Y is X or _needs_no_scaling(Y))
        )
        return X, Y

    def _prepare(self, X: Collection) -> Collection:
        return X.trimmed().bridged()

    def nanoseconds_per_pair(self, X: Collection, Y: Collection) -> float:
        return 10 + NANOSECONDS_PER_CELL * self._most_cells(X, Y)

    def block(self, X: Collection, Y: Collection, out: Floats) -> None:
        if len(X) > len(Y) < 8:  # Y goes in the lanes, so it should fill them
            self.block(Y, X, out.T)
        elif self.in_lanes and len(Y) > 2:
            _kernels.dtw_many.block(X, Y, np.argsort(Y.lengths), self.band, out)
        else:
            for i, x in enumerate(X):
                out[i] = [_kernels.dtw_pair.distance(x, y, self.band, np.inf) for y in Y]

    def improve(
        self, X: Collection, Y: Collection, offset: int, distances: Floats, indices: Ints
    ) -> None:
        if self.in_lanes:
            bounds = np.empty((len(X), len(Y)))
            _kernels.dtw_bound.lower_bounds(X, Y, self.band, bounds)
            order = np.argsort(bounds, axis=1)
            _kernels.dtw_many.nearest(X, Y, bounds, order, self.band, offset, distances, indices)
            return
        for i, x in enumerate(X):
            for j, y in enumerate(Y, offset):
                found = np.array([[_kernels.dtw_pair.distance(x, y, self.band, distances[i, -1])]])
                _kernels.neighbors.keep_nearest(found, j, distances[i : i + 1], indices[i : i + 1])

    def _most_cells(self, X: Collection, Y: Collection) -> int:
        width = min(X.longest, Y.longest)
        if self.band >= 0:
            stretch = max(X.longest - Y.shortest, Y.longest - X.shortest)
            width = min(width, 2 * self.band + 4 + stretch)
        return max(X.longest, Y.longest) * width * X.n_variables


def _needs_no_scaling(X: Collection) -> bool:
    smallest, largest = _kernels.dtw_pair.PLAIN_MAGNITUDES
    sizes = np.abs(X.values)
    if sizes.max() > largest:
        return False
    peaks = np.maximum.reduceat(sizes, np.sort(X.starts))
    return not np.any((peaks > 0) & (peaks < smallest))


METRICS: dict[str, type[Metric]] = {
    "dtw": DTW,
    "euclidean": Euclidean,
    "correlation": Correlation,
    "autocorrelation": Autocorrelation,
    "ar": Autoregression,
    "spectral": Spectral,
    "sax": MinDist,
}


def as_metric(name: str, window: int | None, options: dict[str, Any]) -> Metric:
    kind = METRICS[check_choice("metric", name, METRICS)]
    options = options if window is None else options | {"window": window}
    for option in options:
        if option not in (known := _options_of(name)):
            raise ValueError(
                f"metric={name!r} has no option {option!r}; it takes {', '.join(known) or 'none'}"
            )
    return kind(**options)


@cache
def _options_of(name: str) -> list[str]:
    return list(inspect.signature(METRICS[name]).parameters)
