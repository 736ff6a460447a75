"""How much less correlated noise says than white noise would."""

import numpy as np

from tsdisc._levels.survey import numbers_of, with_numbers
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._em import Model

FEWEST_BLOCKS = 8


def tempered(model: Model, labels: Ints, inliers: Floats) -> Model:
    """In a table, a column that drifts must not outvote one that steps."""
    numbers = numbers_of(model)
    if numbers.width == 1:
        return model
    residuals = np.nan_to_num((inliers - numbers.means[labels]) / numbers.scales[labels])
    return with_numbers(model, powers=1 / correlation_times(residuals))


def correlation_times(residuals: Floats) -> Floats:
    """Samples per independent one, in each column: how much more than expected block sums vary."""
    variances = np.square(residuals).mean(axis=0) + 1e-300
    times, sums, length = np.ones(len(variances)), residuals, 1
    while len(sums) >= 2 * FEWEST_BLOCKS:
        sums, length = sums[:-1:2] + sums[1::2], 2 * length
        by_chance = 1 + 2 * np.sqrt(2 / len(sums))
        times = np.maximum(times, np.square(sums).mean(axis=0) / (length * variances * by_chance))
    return times
