"""Which samples of a long series the search sees."""

from typing import Any

import numpy as np

from tsdisc._levels.survey import FARTHEST, numbers_of
from tsdisc._series.blocks import blocks
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._em import Model
from tsdisc.hmm._emissions.robust import SLIGHT
from tsdisc.hmm._pilot import Pilot, pilot_of

PILOT_SIZE = 2**15
N_PROBES, PROBE_LENGTH = 1024, 16
STEPS_IN_A_LAG = 8
MOST_CHANGE = 0.25  # over a lag, as a share of the change between any two times
DOUBT = 0.05  # of the noise: so that faint levels are not thinned by chance
N_PARTS, CONTEXT = 64, 128
LEAST_DISTANCE = 2.5  # in deviations
FAR = 5  # from the median distance of a window, in steps from there to the ninth decile


def stride_for(values: Floats) -> int:
    """The longest step at which runs still last many samples, read off the variogram.

    Stretches at full rate would show a slow series without its steps, and drift as many levels.
    """
    longest = len(values) // PILOT_SIZE
    if longest < 2:
        return 1
    lags = [PROBE_LENGTH << i for i in range(longest.bit_length() - 1)]
    firsts = np.linspace(0, len(values) - 2 * lags[-1] - PROBE_LENGTH, N_PROBES).astype(np.intp)
    here = _probes(values, firsts)
    anywhere = _change(here, here[np.random.default_rng(0).permutation(N_PROBES)])
    noise = _change(here, _probes(values, firsts + PROBE_LENGTH))
    stride = 1
    for lag in lags:
        change = _change(here, _probes(values, firsts + 2 * lag))
        if (change - noise).sum() > MOST_CHANGE * (anywhere - noise).sum() - DOUBT * noise.sum():
            break
        stride = lag // STEPS_IN_A_LAG
    return longest if 2 * stride > longest else stride


def _probes(values: Floats, firsts: Ints) -> Floats:
    """The median of a few samples from each position on."""
    windows = np.sort(values[firsts[:, None] + np.arange(PROBE_LENGTH)], axis=1)  # NaN goes last
    middles = np.count_nonzero(windows == windows, axis=1, keepdims=True) // 2
    return np.take_along_axis(windows, middles, axis=1)[:, 0]


def _change(here: Floats, there: Floats) -> Floats:
    """By column, the mean difference in rank."""
    changes = []
    for first, second in zip(here.T, there.T, strict=True):
        seen, ordered = ~np.isnan(first + second), np.sort(first)
        steps = np.searchsorted(ordered, first[seen]) - np.searchsorted(ordered, second[seen])
        changes.append(np.abs(steps).sum() / max(len(steps), 1))
    return np.array(changes)


def with_misfits(pilot: Pilot, samples: Any, model: Model) -> Pilot:
    """Add the stretch that fits worst in each part of the series: it may hold a rare level."""
    usual, high = np.quantile(_window_distances(pilot_of(samples).values, model), [0.5, 0.9])
    limit = max(usual + FAR * (high - usual), LEAST_DISTANCE)
    worst: dict[int, tuple[float, int]] = {}
    for rows in blocks(samples.n_samples):
        distances = _window_distances(samples.values[rows], model)
        for window in np.flatnonzero(distances > limit).tolist():
            position = rows.start + window * PROBE_LENGTH
            part = position * N_PARTS // samples.n_samples
            worst[part] = max(worst.get(part, (0, 0)), (distances[window], -position))
    centres = np.setdiff1d([-position for _, position in worst.values()], pilot.positions)
    if len(centres) == 0:
        return pilot
    around = centres.astype(np.int64)[:, None] + np.arange(-CONTEXT, CONTEXT)
    added = np.unique(np.clip(around, 0, samples.n_samples - 1))
    is_first = (np.diff(added, prepend=-2) > 1) | np.isin(added, samples.offsets)
    offsets = len(pilot.values) + np.append(np.flatnonzero(is_first), len(added))
    return Pilot(
        np.concatenate([pilot.values, samples.values[added]]),
        np.union1d(pilot.offsets, offsets),
        np.append(pilot.positions, added),
        pilot.duration,
    )


def _window_distances(values: Floats, model: Model) -> Floats:
    """How far most samples of each window lie from any state, in the farthest column.

    A slight distance is never far, or the added stretches would make a slight level seem common.
    """
    means, deviations = numbers_of(model).core().moments()
    deviations = np.maximum(deviations, SLIGHT * np.ptp(means, axis=0) / LEAST_DISTANCE)
    numbers = values[: len(values) // PROBE_LENGTH * PROBE_LENGTH : 2, : means.shape[1]]
    nearest = np.full(len(numbers), FARTHEST)
    with np.errstate(over="ignore"):
        for mean, deviation in zip(means, deviations, strict=True):
            distances = np.fmax.reduce(np.abs(numbers - mean) / deviation, axis=1, initial=0)
            np.minimum(nearest, distances, out=nearest)
    return np.sort(nearest.reshape(-1, PROBE_LENGTH // 2))[:, PROBE_LENGTH // 4 - 1]
