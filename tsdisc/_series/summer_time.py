"""Clock changes in local stamps that carry no zone, found from the stamps themselves.

Stamps that fall back an hour at night can mean nothing else. A skipped hour could be a hole, and a
repeated hourly stamp a duplicate, so those count only on the nights when clocks change in Europe,
North America or Australia.
"""

import datetime
from functools import cache

import numpy as np

from tsdisc._typing import Array, Bools, Ints

HOUR = np.timedelta64(3600, "s")
NONE = np.empty(0, np.int64)
# The month, and the first day on which its Sunday can fall.
SPRING_SUNDAYS = ((3, 25), (3, 8), (10, 1))
AUTUMN_SUNDAYS = ((10, 25), (11, 1), (4, 1))
HOURS_OF_A_CHANGE = (1, 2, 3)
YEARS = range(1980, 2100)


def are_set_back(stamps: Array, falls: Ints, step: float) -> Bools:
    """Which falls of the stamps are of an hour, at night, and the only one of their season."""
    wait = (stamps[falls] - stamps[falls - 1]) / HOUR + 1
    hours = stamps[falls].astype("datetime64[h]").astype(np.int64)
    return (
        (wait > 0)
        & (wait <= min(max(3 * step / 3600, 1 / 6), 0.9))
        & ((hours + 2) % 24 <= 5)
        & np.append(True, np.diff(hours) > 24 * 100)[: len(falls)]
    )


def skipped_hours(stamps: Array, step: float) -> Ints:
    """The positions after a wait of one step and one whole hour of the clock."""
    hours, after = _positions_at(stamps, SPRING_SUNDAYS)
    if not len(hours) or step > 3600:
        return NONE
    n_steps = ((stamps[after] - stamps[after - 1]) / HOUR - 1) * 3600 / step
    return np.unique(after[(stamps[after] >= hours + HOUR) & (np.abs(n_steps - 1) <= 0.5)])


def repeated_hours(stamps: Array, step: float) -> Ints:
    """In hourly stamps, the positions of a lone repeat."""
    if step != 3600 or len(stamps) < 4:
        return NONE
    at = _positions_at(stamps, AUTUMN_SUNDAYS)[1][:, None] + np.arange(-1, 3)
    steps = np.diff(stamps.take(at, mode="clip")) / HOUR
    return at[(steps == [1, 0, 1]).all(axis=1), 2]


def may_change(firsts: Array, lasts: Array) -> Bools:
    """Which ranges of stamps hold an hour at which clocks may skip or repeat."""
    hours = _hours_of_change(SPRING_SUNDAYS + AUTUMN_SUNDAYS, firsts.dtype)
    return hours.searchsorted(firsts, side="right") < hours.searchsorted(lasts, side="right")


def _positions_at(stamps: Array, sundays: tuple[tuple[int, int], ...]) -> tuple[Array, Ints]:
    """The hours within the series at which clocks may change, and the first stamp from each."""
    hours = _hours_of_change(sundays, stamps.dtype)
    hours = hours[slice(*hours.searchsorted(stamps[[0, -1]], side="right"))]
    return hours, stamps.searchsorted(hours)


@cache
def _hours_of_change(sundays: tuple[tuple[int, int], ...], dtype: np.dtype[np.datetime64]) -> Array:
    firsts = [datetime.date(year, *day) for year in YEARS for day in sundays]
    days = np.busday_offset(firsts, 0, roll="forward", weekmask="Sun")
    return np.sort(days[:, None] + np.array(HOURS_OF_A_CHANGE) * HOUR, axis=None).astype(dtype)
