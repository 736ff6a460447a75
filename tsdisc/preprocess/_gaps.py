"""Gap filling."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_choice, check_count, check_number
from tsdisc._estimator import clone
from tsdisc._series import Series, check_finite
from tsdisc._transformer import SeriesTransformer
from tsdisc._typing import Floats, Ints
from tsdisc.binning._sorted import even_sample, sorted_values
from tsdisc.preprocess._pieces import (
    centre_and_scale,
    flipped,
    map_pieces,
    newest_first,
    run_means,
    sequences,
)

FROM_TRAINING = ("constant", "mean", "median", "random")
FROM_NEIGHBOURS = ("forward", "backward", "rolling", "linear", "spline")
MOST_DRAWN_FROM = 10_000


class FillGaps(SeriesTransformer):
    """Replaces NaN, and changes no other value. Nothing carries over between sequences.

    Args:
        method: From the training data: "constant", "mean", "median" or "random" (one of its
            values). From the neighbours: "forward", "backward", "rolling", "linear" or "spline"
            (cubic); the last two follow the time axis. Or an HMM, which is fitted if it is not.
            Where a method has no neighbour to go by it takes the nearest value, and in a sequence
            that is missing throughout, the training mean.
        value: What "constant" fills with.
        neighbours: How many observed samples "rolling" averages on each side of a gap.
        weights: Of a neighbour d samples away: "equal", "linear" for 1 / (d + 1), or
            "exponential" for 1 / 2^d.
        max_gap: Leave a gap unfilled if the samples on its two sides lie further apart than this:
            a count of steps, or a duration such as "2h". None fills every gap.

    Attributes:
        fills_: For each column, the training values that may fill a gap.
        model_: The fitted HMM, or None.
    """

    def __init__(
        self,
        method: Any = "linear",
        *,
        value: float = 0.0,
        neighbours: int = 4,
        weights: str = "equal",
        max_gap: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.value = value
        self.neighbours = neighbours
        self.weights = weights
        self.max_gap = max_gap
        self.random_state = random_state

    def _fit(self, series: Series) -> None:
        is_model = hasattr(self.method, "impute")
        if not is_model:
            check_choice("method", self.method, FROM_TRAINING + FROM_NEIGHBOURS)
        check_count("neighbours", self.neighbours)
        check_choice("weights", self.weights, ("equal", "linear", "exponential"))
        if self.method != "constant":
            series.check_observed("X")
        self.fills_ = [self._fills(column) for column in series.values.T]
        self.model_ = self.method if is_model else None
        if is_model and not self.method.__sklearn_is_fitted__():
            self.model_ = clone(self.method).fit(series)

    def _fills(self, values: Floats) -> Floats:
        if self.method == "constant":
            return np.array([check_number("value", self.value, least=-np.inf)])
        if self.method not in ("median", "random"):
            return run_means(values, np.array([len(values)]))
        ordered = sorted_values(values)
        if self.method == "random":
            return even_sample(ordered, MOST_DRAWN_FROM)
        return np.array([np.median(ordered)])

    def _transform(self, series: Series) -> Floats:
        filled = self._from_context(series) if series.has_missing else series.values.astype(float)
        # The neighbours fill either all of a sequence or none of it.
        rows = series.offsets[:-1] if self.method in FROM_NEIGHBOURS else slice(None)
        has_gaps = series.has_missing and check_finite(filled[rows])
        if has_gaps and self.method == "random":
            rng = np.random.default_rng(self.random_state)
            for column, fills in zip(filled.T, self.fills_, strict=True):
                gaps = np.flatnonzero(np.isnan(column))
                column[gaps] = rng.choice(fills, len(gaps))
        elif has_gaps:
            for column, fills in zip(filled.T, self.fills_, strict=True):
                _kernels.gaps.fill(column, fills[0])
        if self.max_gap is not None:
            for i in range(series.n_variables):
                alone = replace(series, values=series.values[:, [i]], max_gap=self.max_gap)
                for start, stop in alone.gaps.tolist():
                    filled[start:stop, i] = np.nan
        return filled

    def _from_context(self, series: Series) -> Floats:
        """A new table, with NaN wherever the training values have to serve."""
        if self.model_ is not None:
            imputed = self.model_.impute(series)
            table = np.concatenate(imputed if series.is_list else [imputed], dtype=np.float64)
            return flipped(table.reshape(series.values.shape), newest_first(series))
        if self.method in ("rolling", "spline"):
            return map_pieces(partial(self._from_neighbours, series), series, sequences(series))
        if self.method in ("forward", "backward"):
            return _carried(series, self.method == "forward")
        filled = series.values.astype(np.float64)
        if self.method == "linear":
            times = series.elapsed if series.axes else None
            for column in filled.T:
                _kernels.gaps.interpolate(column, series.offsets[:-1], series.offsets[1:], times)
        return filled

    def _from_neighbours(self, series: Series, values: Floats, rows: slice, _: int) -> Floats:
        filled = values.copy()
        if len(gaps := np.flatnonzero(np.isnan(values))):
            seen = np.flatnonzero(~np.isnan(values))
            if self.method == "rolling":
                filled[gaps] = self._rolling_means(values[seen], seen, gaps)
            else:
                elapsed = series.elapsed[rows]
                filled[gaps] = _spline(elapsed[gaps], elapsed[seen], values[seen])
        return filled

    def _rolling_means(self, known: Floats, seen: Ints, gaps: Ints) -> Floats:
        following = gaps - np.arange(len(gaps))  # the next observed sample's place in `seen`

        def neighbour(shift: int) -> tuple[Floats, Floats]:
            place = np.clip(following + shift, 0, len(seen) - 1)
            distance = np.where(place == following + shift, np.abs(seen[place] - gaps), np.inf)
            return known[place], distance

        origin, nearest = neighbour(0)[0], np.minimum(neighbour(-1)[1], neighbour(0)[1])
        sums, weights = np.zeros((2, len(gaps)))
        reach = min(self.neighbours, len(seen))
        for value, distance in map(neighbour, range(-reach, reach)):
            if self.weights == "exponential":
                weight = np.exp2(nearest - distance)  # relative, so a long gap cannot underflow
            else:
                weight = 1 / (distance + 1) if self.weights == "linear" else distance < np.inf
            sums += weight * (value - origin)
            weights += weight
        return origin + sums / weights


def _carried(series: Series, is_forward: bool) -> Floats:
    filled, way = np.empty(series.values.shape[::-1]), 1 if is_forward else -1
    for column, target in zip(series.values.T, filled, strict=True):
        values = np.ascontiguousarray(column, np.float64)
        _kernels.gaps.carry(values, series.offsets[:-1], series.offsets[1:], way, target)
    return filled.T


def _spline(at: Floats, times: Floats, values: Floats) -> Floats:
    from scipy.interpolate import CubicSpline

    times, firsts = np.unique(times, return_index=True)
    if len(times) == 1:
        return np.full(len(at), values[0])
    centre, scale = centre_and_scale(values)
    spline = CubicSpline(times, (values[firsts] - centre) / scale)
    return centre + scale * spline(np.clip(at, times[0], times[-1]))
