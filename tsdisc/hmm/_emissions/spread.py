"""The scale of each column, from which Gaussian families take their units and their floors."""

from typing import NamedTuple

import numpy as np

from tsdisc._typing import Floats
from tsdisc.binning._kmeans import optimal_partitions
from tsdisc.binning._sorted import even_sample

LARGEST = 1e300
PILE = 0.25  # the share of the samples on its lowest or highest value that marks a clipped column
FEWEST_FLICKERS = 5
QUANTILES = 1024


class Spread(NamedTuple):
    means: Floats
    units: Floats  # powers of two: variances are kept in these, so none overflows or is rounded
    variances: Floats
    floors: Floats  # the least variance of a state
    steps: Floats  # in which the values were recorded, in `units`; 0 if that is not known


def spread_of(values: Floats, n_states: int, in_time: bool) -> Spread:
    """Unless the rows are `in_time`, their order is not looked at."""
    columns = [_column_spread(column, n_states, in_time) for column in values.T]
    return Spread(*np.array(columns).T.copy())


def rounding_excess(variances: Floats, steps: Floats | float) -> Floats:
    """The log of the probability that a Gaussian's density gives to all multiples of a step.

    It is 0 for a wide Gaussian. What a narrow one has above that, it owes to the rounding alone.
    """
    with np.errstate(divide="ignore", over="ignore"):
        peaks = steps / np.sqrt(2 * np.pi * variances)
        return np.log(np.maximum(peaks, 1 + 2 * np.exp(-np.pi / peaks**2)))


def _column_spread(column: Floats, n_states: int, in_time: bool) -> tuple[float, ...]:
    ordered = np.sort(column)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if (largest := max(-ordered[0], ordered[-1])) > LARGEST:
        raise ValueError(f"a value of size {largest:g} is above the limit of {LARGEST:g}")
    middle = ordered[len(ordered) // 2]
    reach = max(ordered[-1] - middle, middle - ordered[0]) or abs(middle) or 1.0
    unit = float(np.ldexp(1.0, np.frexp(max(reach, 1 / LARGEST))[1]))
    least = max(1e-140, 1 / LARGEST / unit) ** 2  # any less, and the density could overflow
    scaled = (ordered - middle) / unit
    gaps = scaled[1:] - scaled[:-1]
    if not gaps.any():
        floor = max((1e-6 * reach / unit) ** 2, least)
        return middle, unit, floor, floor, 0.0
    mean = scaled.sum() / len(scaled)
    variance = np.square(scaled - mean).sum() / len(scaled)
    distinct, gaps = scaled[:-1][gaps > 0], gaps[gaps > 0]
    step = np.partition(gaps, len(gaps) // 4)[len(gaps) // 4]
    bulk = distinct[-1 - len(distinct) // 10] - distinct[len(distinct) // 10]
    # A value recorded to the nearest step is uncertain by step / sqrt(12).
    floor = max(step**2 / 12, (1e-6 * bulk) ** 2)
    if len(gaps) < n_states:  # but with a state for every value, the values are the levels
        floor = min(floor, variance / 400)
    elif in_time:
        floor = max(floor, _hidden_noise((column - middle) / unit, scaled, n_states))
    floor = max(floor, least)
    return middle + mean * unit, unit, max(variance, floor), floor, step


def _hidden_noise(column: Floats, ordered: Floats, n_states: int) -> float:
    """The variance that clipping hides: that of rain on dry days, or of a meter that reads 0.

    A state on the pile of clipped values could be as narrow, and so as likely, as it pleased. The
    single samples that leave the pile show the size of the noise there. Lest they be spikes, it is
    capped by the variance that the best split into `n_states` leaves to the unclipped samples.
    """
    depth = int(PILE * len(ordered))
    ends = ordered[[0, -1]]
    piles = ends[ends == ordered[[depth, -1 - depth]]]
    if len(piles) == 0:
        return 0.0
    is_piled = np.isin(column, piles)
    is_flicker = is_piled[:-2] & (column[:-2] == column[2:]) & ~is_piled[1:-1]
    flickers = np.diff(column)[:-1][is_flicker & ~np.isnan(column[1:-1])]
    if len(flickers) < FEWEST_FLICKERS:
        return 0.0
    values, counts = np.unique(even_sample(ordered, QUANTILES), return_counts=True)
    errors = optimal_partitions(values, counts.astype(np.float64), n_states).errors
    n_unclipped = max(1, counts[~np.isin(values, piles)].sum())
    return float(min(np.mean(flickers**2), errors[-1] * np.ptp(values) ** 2 / n_unclipped))
