"""Smoothers. Each keeps the length and the missing samples, and never reaches across a hole."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count
from tsdisc._series import Series, check_finite
from tsdisc._transformer import SeriesTransformer
from tsdisc._typing import Floats
from tsdisc.preprocess._pieces import bridged, map_pieces, run_means
from tsdisc.preprocess._windows import moving_average, running_median, slide


class Smoother(SeriesTransformer):
    """`window` is a count of samples or, if the data have dates, a duration such as "15min"."""

    def __init__(self, window: Any = 5) -> None:
        self.window = window

    _steps_over_gaps = True  # otherwise `_smooth` is given the NaN too

    def _fit(self, series: Series) -> None:
        series.samples_in("window", self.window)

    def _transform(self, series: Series) -> Floats:
        window = series.samples_in("window", self.window)

        def smooth(values: Floats, rows: slice, column: int) -> Floats:
            if not series.has_missing:
                return self._smooth(values, window)
            seen = ~np.isnan(values)
            if not self._steps_over_gaps:
                return np.where(seen, self._smooth(values, window), np.nan)
            smoothed, positions = values.copy(), np.flatnonzero(seen)
            smoothed[positions] = self._smooth(values[positions], window)
            return smoothed

        return map_pieces(smooth, series, series.spans)

    def _smooth(self, values: Floats, window: int) -> Floats:
        raise NotImplementedError


class MovingAverage(Smoother):
    """The mean of a centred window, which is made odd and steps over missing samples.

    The series is mirrored at its ends.
    """

    def _smooth(self, values: Floats, window: int) -> Floats:
        return moving_average(values, window)


class RunningMedian(Smoother):
    """The median of a window like that of `MovingAverage`. It removes spikes and keeps steps."""

    def _smooth(self, values: Floats, window: int) -> Floats:
        return running_median(values, window)


class SavitzkyGolay(Smoother):
    """A polynomial of `degree` fitted to a centred window, which is made odd. It keeps peaks.

    A straight line stands in for missing samples.
    """

    _steps_over_gaps = False

    def __init__(self, window: Any = 11, *, degree: int = 2) -> None:
        super().__init__(window)
        self.degree = degree

    def _smooth(self, values: Floats, window: int) -> Floats:
        degree = check_count("degree", self.degree, least=0, most=10)
        window = min(window | 1, (len(values) - 1) | 1)
        if window <= degree + 1:  # the polynomial passes through every sample
            return values.copy()
        values = bridged(values) if check_finite(values) else values
        basis, half, result = _polynomials(window, degree), window // 2, np.empty(len(values))
        slide(_kernels.windows.weighted_mean, values, result[half:-half], basis @ basis[half])
        # The first and the last window each give their own polynomial to the samples beyond.
        head, tail = (
            end[half] + basis @ ((end - end[half]) @ basis)
            for end in (values[:window], values[-window:])
        )
        result[:half], result[-half:] = head[:half], tail[-half:]
        return result


class FrameMean(Smoother):
    """PAA on the original time axis: each sample becomes the mean of its frame of `window`."""

    _steps_over_gaps = False

    def _smooth(self, values: Floats, window: int) -> Floats:
        window = min(window, len(values))
        sizes = np.minimum(np.arange(len(values), 0, -window), window)
        return np.repeat(run_means(values, sizes), sizes)


class TreeSmoother(Smoother):
    """Each sample becomes the mean of its leaf in a regression tree on time. It keeps steps.

    Each unbroken stretch gets a leaf for every `window` samples, or `n_segments` if that is given.
    """

    def __init__(self, window: Any = 20, *, n_segments: int | None = None) -> None:
        super().__init__(window)
        self.n_segments = n_segments

    def _smooth(self, values: Floats, window: int) -> Floats:
        from tsdisc.segmentation import RegressionTree

        count = math.ceil(len(values) / window)
        if self.n_segments is not None:
            count = min(check_count("n_segments", self.n_segments), len(values))
        sizes = np.diff(RegressionTree(count).fit(values).starts_, append=len(values))
        return np.repeat(run_means(values, sizes), sizes)


@lru_cache(maxsize=1)
def _polynomials(window: int, degree: int) -> Floats:
    """An orthonormal basis, in columns. SciPy's filter spends far longer on each short stretch."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, window), degree + 1))[0]
