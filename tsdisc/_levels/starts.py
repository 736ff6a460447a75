"""Models with too many states, from which the search begins."""

from collections.abc import Iterator

import numpy as np

from tsdisc import _kernels
from tsdisc._levels.survey import Survey
from tsdisc._typing import Floats
from tsdisc.hmm._em import Model
from tsdisc.hmm._starts import k_means, running_mean
from tsdisc.preprocess._windows import running_median

WINDOWS = (5, 31)


def steady_starts(survey: Survey, n_states: int, rng: np.random.Generator) -> Iterator[Model]:
    """Clusters of the smoothed series."""
    values = _filled(survey.numbers)
    brief, steady = _medians(values, 3), _medians(values, 5)
    for window in sorted({max(window, survey.duration) for window in WINDOWS}):
        yield _clustered(survey, running_mean(steady, window), brief, n_states, rng)


def fast_start(survey: Survey, n_states: int, rng: np.random.Generator) -> Model:
    """Clusters of the samples themselves."""
    values = np.clip(_filled(survey.numbers), -1, 1)
    return _clustered(survey, values, values, n_states, rng)


def _clustered(
    survey: Survey, points: Floats, values: Floats, n_states: int, rng: np.random.Generator
) -> Model:
    if points.shape[1] > 1:
        points = points / (points.std(axis=0) + survey.floors)
    labels = np.unique(k_means(points, n_states, rng), return_inverse=True)[1]
    return survey.model_of(labels, np.where(np.isnan(survey.numbers), np.nan, values))


def _filled(values: Floats) -> Floats:
    """Each missing value as the last one seen, or the first."""
    columns, filled = np.ascontiguousarray(values.T), np.empty(values.shape[::-1])
    for column, target in zip(columns, filled, strict=True):
        _kernels.gaps.carry(column, np.array([0]), np.array([len(column)]), 1, target)
    return filled.T


def _medians(values: Floats, window: int) -> Floats:
    return np.column_stack([running_median(column, window) for column in values.T])
