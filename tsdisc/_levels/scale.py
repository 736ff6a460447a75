"""The range and the resolution of a variable."""

from typing import NamedTuple

import numpy as np

from tsdisc._typing import Floats
from tsdisc.preprocess._windows import running_median

FINEST = 1e-5  # of the range: the least scale of a level
SMALLEST = 1e-295  # range: the inverse of its finest scale must not overflow
LATTICE_SLACK = 0.1  # of a step


class Scale(NamedTuple):
    centre: float
    reach: float  # the range of the levels, or of the noise if that is wider
    floor: float  # the least scale of a level, in reaches


def scale_of(column: Floats) -> Scale:
    values = column[~np.isnan(column)]
    steady = running_median(values, 5)
    low, high = steady.min(), steady.max()
    jumps = np.diff(values)
    reach = max(high - low, 4 * _quantile(np.abs(jumps), 0.5)) or np.ptp(values) or abs(low) or 1.0
    reach, step = max(reach, SMALLEST), _step(values, jumps)
    # Half a step keeps a level from settling on one rounded value. Without noise, though, those
    # values are the levels. Noise shows as jumps that are undone at once (Roll's estimator).
    steps = np.rint(np.clip(jumps, -3 * step, 3 * step) / step)
    steps[np.abs(steps) > 2] = 0
    noise = np.sqrt(max(0, -(steps[1:] * steps[:-1]).sum()) / len(values))
    floor = step / reach * min(max(2 * noise, 0.02), 0.5)
    return Scale(low / 2 + high / 2, float(reach), min(max(float(floor), FINEST), 0.5))


def _step(values: Floats, jumps: Floats) -> float:
    """The step in which values were recorded. Coarse ones may carry a little jitter."""
    gaps = np.diff(np.sort(values))
    gaps = gaps[gaps > 0]
    if len(gaps) < 2:  # two values are two levels
        return float(gaps.sum() / 100) or np.finfo(float).tiny
    step, sizes = _quantile(gaps, 0.25), np.abs(jumps)
    large = sizes[sizes > _quantile(sizes, 0.98) / 4]
    coarse = _quantile(large, 0.5) if len(large) else 0.0
    if coarse > step:
        multiples = np.minimum(sizes, 1e6 * coarse) / coarse
        slack = np.abs(multiples - np.rint(multiples))
        is_lattice = max(_quantile(slack, 0.9), slack[multiples > 0.25].mean()) < LATTICE_SLACK
        if is_lattice and _quantile(values, 0.999) - _quantile(values, 0.001) > 1.5 * coarse:
            return coarse
    return step


def _quantile(values: Floats, share: float) -> float:
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank]) if len(values) else 0.0
