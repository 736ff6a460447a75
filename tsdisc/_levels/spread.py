"""Modes of a table may differ in how their variables move, rather than in where they lie."""

import numpy as np

from tsdisc._levels.correlation import correlation_times
from tsdisc._typing import Bools, Floats

LEAST_DIVERGENCE = 0.1  # nats a sample, along each axis
SAMPLES_PER_COLUMN = 4


def gain_in_spread(residuals: Floats, is_second: Bools, floors: Floats, slight: Floats) -> float:
    """Of two covariances over one, in nats: for the values, or for their increments.

    A column is left out if its deviation is `slight` or less on both sides.
    """
    if is_second.all() or not is_second.any():
        return 0.0
    shown = np.maximum(residuals[is_second].std(axis=0), residuals[~is_second].std(axis=0)) > slight
    residuals, floors = residuals[:, shown], floors[shown]
    in_run = is_second[1:] == is_second[:-1]
    increments = np.diff(residuals, axis=0)[in_run] / np.sqrt(2)
    return max(
        _gain(residuals, is_second, floors), _gain(increments, is_second[1:][in_run], floors)
    )


def _gain(values: Floats, is_second: Bools, floors: Floats) -> float:
    halves = values[~is_second], values[is_second]
    sizes = np.array([len(half) for half in halves])
    if sizes.min() < 2:
        return 0.0
    first, second = (half.T @ half / len(half) + np.diag(floors**2) for half in halves)
    if sizes.min() < SAMPLES_PER_COLUMN * len(floors):  # too few to say how columns covary
        first, second = np.diag(first.diagonal()), np.diag(second.diagonal())
    pooled = (sizes[0] * first + sizes[1] * second) / len(values)
    # On these axes both covariances are diagonal, and the pooled one is the identity.
    whitening = np.linalg.inv(np.linalg.cholesky(pooled)).T
    axes = whitening @ np.linalg.eigh(whitening.T @ first @ whitening)[1]
    variances = np.array([((matrix @ axes) * axes).sum(axis=0) for matrix in (first, second)])
    gains = -sizes @ np.log(variances) / 2 - LEAST_DIVERGENCE * len(values)
    times = correlation_times(values @ axes / np.sqrt(variances)[is_second.astype(np.intp)])
    return float((np.maximum(gains, 0) / times).sum())
