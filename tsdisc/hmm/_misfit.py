"""When a sample fits no state.

A sample's shortfall in a state is how far its log-likelihood lies below that of the state's
likeliest value. For Gaussian columns that is half a chi-squared variable.
"""

import math

import numpy as np

from tsdisc._typing import Bools, Floats
from tsdisc.hmm._emissions import Emissions
from tsdisc.hmm._problem import as_samples

LOG_ODDS = 14.0
ROWS_AT_ONCE = 2**13


def misfit_limit(n_columns: int) -> float:
    """A shortfall of probability under exp(-LOG_ODDS), by the Laurent-Massart bound.

    For one column it is 6 deviations.
    """
    return n_columns / 2 + math.sqrt(n_columns * LOG_ODDS) + LOG_ODDS


def misfits(emissions: Emissions, values: Floats) -> Bools:
    """The rows of `values` that are beyond the limit in every state."""
    core = emissions.core()
    kernel, samples, log_peaks = core.kernel(), as_samples(values), core.log_peaks()
    found = np.empty(len(values), bool)
    for start in range(0, len(values), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        table = np.empty((len(found[rows]), len(log_peaks)))
        kernel.tabulate(samples, start, table)
        shortfalls = np.einsum("tc,kc->kt", ~np.isnan(values[rows]), log_peaks) - table.T
        found[rows] = shortfalls.min(axis=0) > misfit_limit(values.shape[1])
    return found
