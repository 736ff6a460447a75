"""A sample of a long series, of bounded size, on which starts are found and compared."""

from typing import Any, NamedTuple

import numpy as np

from tsdisc._typing import Floats, Ints
from tsdisc.hmm._problem import as_samples

SIZE = 16384
N_STRETCHES = 32
STEPS_IN_A_DURATION = 8
EXAMPLES_OF_A_STATE = 16


class Pilot(NamedTuple):
    values: Floats
    offsets: Ints
    positions: Ints  # of its samples in the whole
    duration: int  # in its own steps

    @property
    def samples(self) -> Any:
        return as_samples(self.values, self.offsets)


def pilot_of(samples: Any, duration: int = 1, size: int = SIZE, stride: int = 1) -> Pilot:
    """The whole if it is short; else evenly spread stretches, thinned if runs must be long."""
    n = samples.n_samples
    if n <= size:
        return Pilot(samples.values.astype(np.float64), samples.offsets, np.arange(n), duration)
    stride = min(max(stride, duration // STEPS_IN_A_DURATION), n // size)
    length = size // N_STRETCHES
    firsts = np.linspace(0, n - stride * length, N_STRETCHES).astype(np.int64)
    positions = (firsts[:, None] + stride * np.arange(length)).ravel()
    values = samples.values[positions].astype(np.float64, copy=False)
    for column in np.flatnonzero(np.isnan(values).all(axis=0)):
        _borrow_values(samples.values[:, column], values[:, column])
    cuts = np.searchsorted(positions, samples.offsets)
    if n > 2 * stride * size:  # closer stretches may as well be joined
        cuts = np.append(cuts, np.arange(0, len(positions), length))
    return Pilot(values, np.unique(cuts), positions, -(-duration // stride))


def with_examples(pilot: Pilot, samples: Any, known: Ints | None) -> Pilot:
    """Stretches may miss the known states, so a few samples of each join as sequences of one."""
    if known is None or len(pilot.values) == samples.n_samples:
        return pilot
    places = (np.flatnonzero(known == state) for state in range(known.max() + 1))
    chosen = np.concatenate([own[:: 1 + len(own) // EXAMPLES_OF_A_STATE] for own in places])
    return Pilot(
        np.concatenate([pilot.values, samples.values[chosen]]),
        np.append(pilot.offsets, len(pilot.values) + 1 + np.arange(len(chosen))),
        np.append(pilot.positions, chosen),
        pilot.duration,
    )


def _borrow_values(whole: Floats, sample: Floats) -> None:
    """For a column so sparse that the stretches missed it."""
    seen = whole[~np.isnan(whole)][: len(sample)]
    sample[: len(seen)] = seen
