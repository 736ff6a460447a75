"""Cuts that need no search: equal widths, SAX's Gaussian quantiles, and the user's own."""

import math
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._series import Series
from tsdisc._typing import Floats
from tsdisc.binning._base import Binning, RoundedCuts, sturges
from tsdisc.binning._cuts import check_cuts, check_magnitude, gaussian_cuts, rounding_slack

SAX_LEVELS = 4


class EqualWidth(Binning):
    """Bins of one width from the least value to the greatest. Empty bins are kept.

    A cut within rounding of a short decimal is that decimal. `n_levels=None` takes Sturges' rule.
    """

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> RoundedCuts:
        values = series.values[:, column]
        if series.has_missing:
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        else:
            low, high = float(values.min()), float(values.max())
        check_magnitude(low, high)
        n_levels = n_levels or sturges(int(np.count_nonzero(~np.isnan(values))))
        slack = rounding_slack(low, high)
        cuts = (low + (high - low) * j / n_levels for j in range(1, n_levels))
        rounded = sorted({_shortest_decimal(cut, slack) for cut in cuts} - {low})
        return RoundedCuts(np.array(rounded), min(2 * slack, (high - low) / n_levels / 100))


def _shortest_decimal(number: float, slack: float) -> float:
    if slack == 0:
        return number
    # No two multiples of this power of ten lie within the slack of one number.
    rounded = round(number, -math.ceil(math.log10(2 * slack))) + 0.0
    return rounded if abs(rounded - number) <= slack else number


class SAXBinning(Binning):
    """SAX's symbol for every sample: Gaussian quantiles about the training mean and deviation.

    `n_levels=None` takes 4, or 1 for a flat series, which otherwise gets the middle symbol. To
    average over frames first, put `tsdisc.preprocess.FrameMean` before it; for words, see
    `tsdisc.symbolic.SAX`.
    """

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> RoundedCuts:
        mean, deviation = np.empty((2, 1))
        _kernels.run_moments.run_moments(
            series.values[:, column], np.array([0]), np.array([len(series)]), mean, deviation
        )
        scale = deviation[0] or abs(mean[0]) or 1.0
        low, high = mean[0] - scale, mean[0] + scale
        check_magnitude(low, high)
        n_levels = n_levels or (SAX_LEVELS if deviation[0] else 1)
        cuts = np.unique(mean[0] + scale * gaussian_cuts(n_levels))
        return RoundedCuts(cuts, 2 * rounding_slack(low, high))


class FixedCuts(Binning):
    """The cuts that you give: one rising list for every column, or a list of them, one a column.

    `fit` learns only the level of each bin. `n_levels`, if given, must match the cuts.
    """

    def __init__(
        self, cuts: Any = (), *, n_levels: int | None = None, inverse: str = "mean"
    ) -> None:
        super().__init__(n_levels, inverse=inverse)
        self.cuts = cuts

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats:
        by_column = np.iterable(self.cuts) and any(map(np.iterable, self.cuts))
        if by_column and len(self.cuts) != series.n_variables:
            raise ValueError(
                f"cuts has {len(self.cuts)} lists, but X has {series.n_variables} columns"
            )
        cuts = check_cuts(self.cuts[column] if by_column else self.cuts)
        if n_levels not in (None, len(cuts) + 1):
            raise ValueError(f"n_levels is {n_levels}, but the cuts make {len(cuts) + 1} bins")
        return cuts
