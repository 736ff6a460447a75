"""When a sample fits no state.

A sample's shortfall in a state is how far its log-likelihood lies below that of the state's
likeliest value. For Gaussian columns that is half a chi-squared variable.
"""

import math

import numpy as np

from tsdisc._series.blocks import blocks
from tsdisc._typing import Bools, Floats
from tsdisc.hmm._emissions import Emissions
from tsdisc.hmm._problem import as_samples

LOG_ODDS = 14.0


def misfit_limit(n_columns: int) -> float:
    """A shortfall of probability under exp(-LOG_ODDS), by the Laurent-Massart bound.

    For one column it is 6 deviations.
    """
    return n_columns / 2 + math.sqrt(n_columns * LOG_ODDS) + LOG_ODDS


def misfits(emissions: Emissions, values: Floats) -> Bools:
    """The rows of `values` that are beyond the limit in every state."""
    core, limit = emissions.core(), misfit_limit(values.shape[1])
    kernel, log_peaks = core.kernel(), core.log_peaks()
    found = np.empty(len(values), np.uint8)
    for rows in blocks(len(values)):
        kernel.find_misfits(as_samples(values[rows]), log_peaks, limit, found[rows])
    return found.view(bool)
