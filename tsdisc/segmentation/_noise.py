"""The size of the noise in a series, and how long it stays correlated."""

import math

import numpy as np

from tsdisc._typing import Floats

MEDIANS_IN_A_DEVIATION = 1.4826  # of the absolute value of Gaussian noise
SAMPLES_FOR_A_MEDIAN = 2**16
FEWEST_SUMS = 50  # from which a correlation is estimated


def short_run_variances(values: Floats) -> Floats:
    """Of each row, from second differences, which steps and trends hardly touch."""
    return np.array([(MEDIANS_IN_A_DEVIATION * _typical_bend(row)) ** 2 / 6 for row in values])


def _typical_bend(values: Floats) -> float:
    """Over all samples or, if most of the series is flat, from the part that keeps moving."""
    stride = len(values) // SAMPLES_FOR_A_MEDIAN + 1
    at = np.arange(0, len(values) - 3, stride)
    moves = np.diff([values[at], values[at + 1], values[at + 2], values[at + 3]], axis=0)
    moves = moves[:, ~np.isnan(moves).any(axis=0)]
    bends = np.abs(moves[1] - moves[0])
    is_moving = moves.all(axis=0)
    if 2 * np.count_nonzero(bends) > len(bends):
        return float(np.median(bends))
    return (
        float(np.median(bends[is_moving]) * np.sqrt(is_moving.mean())) if is_moving.any() else 0.0
    )


def correlation_time(residuals: Floats, n_fitted: int) -> float:
    """How many residuals of one variable are worth one independent sample.

    It is (1 + r) / (1 - r) for a lag-one correlation r. Fitting parameters lowers r by about
    (1 + 2 r) / n each, which is added back, with one standard error for safety. Slow noise can
    hide under fast noise, so the same is asked of sums of 4, 16, ... samples.
    """
    n, total = len(residuals), _dot(residuals, residuals)
    longest, squares = 1.0, total
    while squares > 0:
        r = _dot(residuals[1:], residuals[:-1]) / squares
        if len(residuals) == n:
            r += (1 + 2 * max(r, 0)) * n_fitted / n + 1 / math.sqrt(n)
        r = min(max(r, 0), 1 - 1 / n)
        longest = max(longest, squares / total * (1 + r) / (1 - r))
        if len(residuals) < 4 * FEWEST_SUMS:
            break
        end = len(residuals) // 4 * 4
        residuals = residuals[:end:4] + residuals[1:end:4] + residuals[2:end:4] + residuals[3:end:4]
        squares = _dot(residuals, residuals)
    return longest


def _dot(a: Floats, b: Floats) -> float:
    """Not by BLAS, whose sums depend on its number of threads."""
    return float(np.einsum("i,i", a, b))
