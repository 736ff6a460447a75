"""What goes into inference, and what the E step gives back."""

from typing import Any, NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._series import Series
from tsdisc._typing import Floats, Ints

MOST_STATES = 256


class Problem(NamedTuple):
    samples: Any  # a kernel's Samples
    emission: Any  # a kernel's Emission
    startprob: Floats  # these two may sum to less than 1, as in variational Bayes
    transmat: Floats
    duration: int = 1  # the shortest run
    n_jobs: int = 1
    independent: bool = False  # every row of `transmat` is `startprob`, as in a mixture


class Counts(NamedTuple):
    starts: Floats
    transitions: Floats
    emissions: Floats  # each family lays out its own


def as_samples(values: Floats, offsets: Ints | None = None) -> Any:
    return _kernels.hmm.Samples(values, np.array([0, len(values)]) if offsets is None else offsets)


def samples_of(series: Series) -> Any:
    """A hole in the recording starts a new sequence: nothing is known of the state across it."""
    if series.axes is None and series.max_gap is None:
        return as_samples(series.values, series.offsets)
    return as_samples(series.values, np.union1d(series.offsets, series.spans))


def log(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)
