"""Smoothers. Each keeps the length and the missing samples, and never reaches across a hole."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count
from tsdisc._series import Series
from tsdisc._transformer import SeriesTransformer
from tsdisc._typing import Bools, Floats
from tsdisc.preprocess._pieces import bridged, map_pieces, run_means

# The kernel takes time in proportion to the window; beyond this SciPy's heaps are quicker.
WIDEST_MEDIAN_PER_LANE = 64
HEAP_WORK = 256  # for a sample, whatever the window
WORK_PER_CALL = 1 << 28


class Smoother(SeriesTransformer):
    """`window` is a count of samples or, if the data have dates, a duration such as "15min"."""

    def __init__(self, window: Any = 5) -> None:
        self.window = window

    def _fit(self, series: Series) -> None:
        series.samples_in("window", self.window)

    def _transform(self, series: Series) -> Floats:
        window = series.samples_in("window", self.window)

        def smooth(values: Floats, rows: slice, column: int) -> Floats:
            seen = ~np.isnan(values)
            if seen.all():
                return self._smooth(values, seen, window)
            smoothed = np.full(len(values), np.nan)
            smoothed[seen] = self._smooth(values, seen, window)
            return smoothed

        return map_pieces(smooth, series, series.spans)

    def _smooth(self, values: Floats, seen: Bools, window: int) -> Floats:
        """The smoothed value of each sample that was seen."""
        raise NotImplementedError


class MovingAverage(Smoother):
    """The mean of a centred window, which is made odd and steps over missing samples.

    The series is mirrored at its ends.
    """

    def _smooth(self, values: Floats, seen: Bools, window: int) -> Floats:
        return _slide(_kernels.windows.mean, *_mirrored(_observed(values, seen), window))


class RunningMedian(Smoother):
    """The median of a window like that of `MovingAverage`. It removes spikes and keeps steps."""

    def _smooth(self, values: Floats, seen: Bools, window: int) -> Floats:
        padded, window = _mirrored(_observed(values, seen), window)
        n_lanes = _kernels.windows.N_LANES
        if window <= WIDEST_MEDIAN_PER_LANE * n_lanes:
            return _slide(_kernels.windows.median, padded, window, np.empty((window + 2) * n_lanes))
        return _slide(_wide_median, padded, window, work_per_sample=HEAP_WORK)


class SavitzkyGolay(Smoother):
    """A polynomial of `degree` fitted to a centred window, which is made odd. It keeps peaks.

    A straight line stands in for missing samples.
    """

    def __init__(self, window: Any = 11, *, degree: int = 2) -> None:
        super().__init__(window)
        self.degree = degree

    def _smooth(self, values: Floats, seen: Bools, window: int) -> Floats:
        degree = check_count("degree", self.degree, least=0, most=10)
        window = min(window | 1, (len(values) - 1) | 1)
        if window <= degree + 1:  # the polynomial passes through every sample
            return values[seen]
        values, half = bridged(values, seen), window // 2
        basis = _polynomials(window, degree)
        inner = _slide(_kernels.windows.weighted_mean, values, window, basis @ basis[half])
        # The first and the last window each give their own polynomial to the samples beyond.
        head, tail = (
            end[half] + basis @ ((end - end[half]) @ basis)
            for end in (values[:window], values[-window:])
        )
        return _observed(np.concatenate([head[:half], inner, tail[-half:]]), seen)


class FrameMean(Smoother):
    """PAA on the original time axis: each sample becomes the mean of its frame of `window`."""

    def _smooth(self, values: Floats, seen: Bools, window: int) -> Floats:
        sizes = np.add.reduceat(seen, np.arange(0, len(seen), min(window, len(seen))), dtype=int)
        sizes = sizes[sizes > 0]
        return np.repeat(run_means(_observed(values, seen), sizes), sizes)


class TreeSmoother(Smoother):
    """Each sample becomes the mean of its leaf in a regression tree on time. It keeps steps.

    Each unbroken stretch gets a leaf for every `window` samples, or `n_segments` if that is given.
    """

    def __init__(self, window: Any = 20, *, n_segments: int | None = None) -> None:
        super().__init__(window)
        self.n_segments = n_segments

    def _smooth(self, values: Floats, seen: Bools, window: int) -> Floats:
        from tsdisc.segmentation import RegressionTree

        values = _observed(values, seen)
        count = math.ceil(len(values) / window)
        if self.n_segments is not None:
            count = min(check_count("n_segments", self.n_segments), len(values))
        sizes = np.diff(RegressionTree(count).fit(values).starts_, append=len(values))
        return np.repeat(run_means(values, sizes), sizes)


@lru_cache(maxsize=1)
def _polynomials(window: int, degree: int) -> Floats:
    """An orthonormal basis, in columns. SciPy's filter spends far longer on each short stretch."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, window), degree + 1))[0]


def _mirrored(values: Floats, window: int) -> tuple[Floats, int]:
    """The values with half a window mirrored at each end, and the window, odd and within reach."""
    half = min(window // 2, len(values) - 1)
    return np.concatenate([values[half:0:-1], values, values[-2 : -half - 2 : -1]]), 2 * half + 1


def _wide_median(values: Floats, result: Floats) -> None:
    from scipy.ndimage import median_filter

    half = (len(values) - len(result)) // 2
    result[:] = median_filter(values, 2 * half + 1)[half:-half]


def _slide(
    kernel: Any, values: Floats, window: int, *more: Floats, work_per_sample: int | None = None
) -> Floats:
    """In calls short enough for Ctrl-C. By default the work on a sample is the window."""
    result = np.empty(len(values) - window + 1)
    size = max(window, WORK_PER_CALL // (work_per_sample or window))
    for start in range(0, len(result), size):
        kernel(values[start : start + size + window - 1], result[start : start + size], *more)
    return result


def _observed(values: Floats, seen: Bools) -> Floats:
    return values if seen.all() else values[seen]
