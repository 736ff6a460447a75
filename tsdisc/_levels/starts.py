"""Models with too many states, from which the search begins."""

from collections.abc import Iterator

import numpy as np

from tsdisc._levels.scale import running_median
from tsdisc._levels.survey import Survey
from tsdisc._typing import Floats
from tsdisc.hmm._em import Model
from tsdisc.hmm._starts import k_means, running_mean

WINDOWS = (5, 31)


def steady_starts(survey: Survey, n_states: int, rng: np.random.Generator) -> Iterator[Model]:
    """Clusters of the smoothed series."""
    values = _filled(survey.numbers)
    brief, steady = running_median(values, 3), running_median(values, 5)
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
    seen = ~np.isnan(values)
    if seen.all():
        return values
    rows = np.where(seen, np.arange(len(values))[:, None], seen.argmax(axis=0))
    return np.take_along_axis(values, np.maximum.accumulate(rows, axis=0), axis=0)
