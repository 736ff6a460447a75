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


def misfit_limit(n_columns: int) -> float:
    """A shortfall of probability under exp(-LOG_ODDS), by the Laurent-Massart bound.

    For one column it is 6 deviations.
    """
    return n_columns / 2 + math.sqrt(n_columns * LOG_ODDS) + LOG_ODDS


def misfits(emissions: Emissions, values: Floats) -> Bools:
    """The rows of `values` that are beyond the limit in every state."""
    core = emissions.core()
    log_peaks = core.log_peaks()
    table = np.empty((len(values), len(log_peaks)))
    core.kernel().tabulate(as_samples(values), 0, table)
    shortfalls = ~np.isnan(values) @ log_peaks.T - table
    return np.asarray((shortfalls > misfit_limit(values.shape[1])).all(axis=1))
