"""Codes for "no value", such as -9999, which would otherwise set the scale of everything."""

import numpy as np

from tsdisc._typing import Floats

MOST_SHARE = 0.2
FEWEST_OTHERS = 20
MOST_CODES = 4
# How far a code lies from the rest, in spans of the rest. A machine that is switched off also
# reads one exact value, so one that lasts must lie much farther out.
SPANS, LASTING_SPANS, LASTING = 10, 100, 50


def without_sentinels(column: Floats) -> Floats:
    for _ in range(MOST_CODES):
        values = column[~np.isnan(column)]
        codes = [end for end in (values.min(), values.max()) if _is_sentinel(end, values)]
        if not codes:
            break
        column = np.where(column == codes[0], np.nan, column)
    return column


def _is_sentinel(value: float, values: Floats) -> bool:
    """In the minority, and far outside the span of the rest, which is noisy."""
    is_code = values == value
    others = values[~is_code]
    if len(others) < max(FEWEST_OTHERS, (1 - MOST_SHARE) * len(values)):
        return False
    if np.count_nonzero(others[1:] != others[:-1]) < len(others) / 4:
        return False
    n_runs = is_code[0] + np.count_nonzero(is_code[1:] > is_code[:-1])
    spans = LASTING_SPANS if len(values) - len(others) > LASTING * n_runs else SPANS
    edge = len(others) // 20
    low, high = np.partition(others, [edge, -edge - 1])[[edge, -edge - 1]]
    is_alone = np.abs(others - value).min() > high - low  # or it is the end of a rare, noisy level
    return bool(is_alone and max(low - value, value - high) > spans * (high - low))
