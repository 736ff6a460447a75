"""The scale of each column, from which Gaussian families take their units and their floors."""

from typing import NamedTuple

import numpy as np

from tsdisc._typing import Floats


class Spread(NamedTuple):
    means: Floats
    units: Floats  # powers of two: variances are kept in these, so none overflows or is rounded
    variances: Floats
    floors: Floats  # the least variance of a state


def spread_of(values: Floats) -> Spread:
    return Spread(*np.array([_column_spread(column) for column in values.T]).T.copy())


def _column_spread(column: Floats) -> tuple[float, float, float, float]:
    ordered = np.sort(column)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    middle = ordered[len(ordered) // 2]
    reach = max(ordered[-1] - middle, middle - ordered[0]) or abs(middle) or 1.0
    unit = float(np.ldexp(1.0, np.frexp(reach)[1]))
    scaled = (ordered - middle) / unit
    gaps = scaled[1:] - scaled[:-1]
    if not gaps.any():
        floor = (1e-6 * reach / unit) ** 2
        return middle, unit, floor, floor
    mean = scaled.sum() / len(scaled)
    variance = np.square(scaled - mean).sum() / len(scaled)
    # A value recorded to the nearest step is uncertain by step / sqrt(12). But where the steps are
    # few and wide, they are the levels themselves.
    distinct, gaps = scaled[:-1][gaps > 0], gaps[gaps > 0]
    step = np.partition(gaps, len(gaps) // 4)[len(gaps) // 4]
    bulk = distinct[-1 - len(distinct) // 10] - distinct[len(distinct) // 10]
    floor = max(min(step**2 / 12, variance / 400), (1e-6 * bulk) ** 2, 1e-280)
    return middle + mean * unit, unit, max(variance, floor), floor
