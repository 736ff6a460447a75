"""Centred windows over contiguous float64 values with no NaN. The ends are mirrored."""

from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats

# These kernels take time in proportion to the window; beyond such widths other ways are quicker.
WIDEST_MEDIAN_PER_LANE = 64
WIDEST_DIRECT_MEAN_PER_LANE = 3
HEAP_WORK = 256  # for a sample, whatever the window
WORK_PER_CALL = 1 << 28
LONGEST_COPIED = 1 << 14  # a longer series is mirrored only near its ends


def moving_average(values: Floats, window: int) -> Floats:
    half = min(window // 2, len(values) - 1)
    width = 2 * half + 1
    if width > WIDEST_DIRECT_MEAN_PER_LANE * _kernels.windows.N_LANES:
        return _mirrored(_kernels.windows.mean, values, half)
    return _mirrored(_kernels.windows.weighted_mean, values, half, np.full(width, 1 / width))


def running_median(values: Floats, window: int) -> Floats:
    half, n_lanes = min(window // 2, len(values) - 1), _kernels.windows.N_LANES
    if 2 * half < WIDEST_MEDIAN_PER_LANE * n_lanes:
        return _mirrored(_kernels.windows.median, values, half, np.empty((2 * half + 3) * n_lanes))
    return _mirrored(_wide_median, values, half)


def slide(kernel: Any, values: Floats, result: Floats, *more: Floats) -> None:
    """A kernel like those of `_ext/windows.pyx`, in calls that are brief enough to interrupt."""
    window = len(values) - len(result) + 1
    size = max(window, WORK_PER_CALL // (HEAP_WORK if kernel is _wide_median else window))
    for start in range(0, len(result), size):
        kernel(values[start : start + size + window - 1], result[start : start + size], *more)


def _wide_median(values: Floats, result: Floats) -> None:
    from scipy.ndimage import median_filter

    half = (len(values) - len(result)) // 2
    result[:] = median_filter(values, 2 * half + 1)[half:-half]


def _mirrored(kernel: Any, values: Floats, half: int, *more: Floats) -> Floats:
    n, result = len(values), np.empty(len(values))
    before, after = values[half:0:-1], values[-2 : -half - 2 : -1]
    if n <= max(LONGEST_COPIED, 2 * half):
        slide(kernel, np.concatenate([before, values, after]), result, *more)
    else:
        slide(kernel, np.concatenate([before, values[: 2 * half]]), result[:half], *more)
        slide(kernel, values, result[half : n - half], *more)
        slide(kernel, np.concatenate([values[n - 2 * half :], after]), result[n - half :], *more)
    return result
