"""The time axis of one sequence: dates, durations or plain numbers."""

import datetime
import math
import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from tsdisc._series.blocks import blocks, rows_where
from tsdisc._series.summer_time import NONE, are_set_back, may_change, repeated_hours, skipped_hours
from tsdisc._typing import Array, Floats, Ints

SECOND = np.timedelta64(1, "s")
HOUR = 3600
DAY = 24 * HOUR
STEPS_PROBED = 1 << 14
GOLDEN_RATIO = (5**0.5 - 1) / 2
DURATION = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(ms|[a-z]+?)s?(?![a-z])\s*")
SECONDS_IN = {
    "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600,
    "d": 86400, "day": 86400, "w": 604800, "week": 604800,
}  # fmt: skip


@dataclass
class Axis:
    stamps: Array  # oldest first; in UTC if there is a zone
    zone: Any
    name: Any
    newest_first: bool
    # The first position after each change of the clock, in stamps that have no zone.
    set_back: Ints = field(default_factory=lambda: NONE)
    set_forward: Ints = field(default_factory=lambda: NONE)
    longest_step: float = math.inf  # if it is known without a further pass

    @property
    def is_clock(self) -> bool:
        return self.stamps.dtype.kind in "mM"

    @property
    def has_clock_changes(self) -> bool:
        return len(self.set_back) + len(self.set_forward) > 0

    @property
    def moves(self) -> bool:
        return 0 < self.longest_step < math.inf or bool(self.steps.any())

    def elapsed_at(self, rows: slice | Ints) -> Floats:
        """Time since the first stamp: seconds, or the units of a numeric axis."""
        ticks = as_ticks(self.stamps)
        elapsed = (ticks[rows] - ticks[0]) / ticks_per_unit(self.stamps.dtype)
        if self.has_clock_changes:
            positions = np.arange(*rows.indices(len(ticks))) if isinstance(rows, slice) else rows
            elapsed += HOUR * hours_hidden(self.set_back, self.set_forward, positions)
        return elapsed

    @cached_property
    def steps(self) -> Floats:
        """The times from one sample to the next; of a long series, an even spread of them."""
        ticks, rows = as_ticks(self.stamps), spread_rows(len(self.stamps) - 1)
        return (ticks[1:][rows] - ticks[:-1][rows]) / ticks_per_unit(self.stamps.dtype)

    @cached_property
    def step(self) -> float:
        return typical(self.steps)

    @cached_property
    def months_in_a_step(self) -> int:
        """1 for monthly stamps, 3 for quarterly ones and so on; otherwise 0."""
        if self.stamps.dtype.kind != "M" or self.step < 27 * DAY:
            return 0
        months = month_of(self.stamps)
        if np.ptp(self.stamps - months) > HOUR * SECOND:
            return 0
        return int(typical(np.diff(months).astype(np.float64)))


def hours_hidden(set_back: Ints, set_forward: Ints, positions: Ints) -> Ints:
    """How many more hours have passed at each position than its stamp shows."""
    return set_back.searchsorted(positions, "right") - set_forward.searchsorted(positions, "right")


def month_of(stamps: Array) -> Array:
    """The month whose start a stamp is counted from. A month's end counts back from the next."""
    return (stamps + np.timedelta64(2, "D")).astype("datetime64[M]")


def as_ticks(stamps: Array) -> Array:
    return stamps.view(np.int64) if stamps.dtype.kind in "mM" else stamps


@cache
def ticks_per_unit(dtype: np.dtype[Any]) -> float:
    """In a second; 1 for a numeric axis."""
    if dtype.kind not in "mM":
        return 1.0
    return float(SECOND / np.array(1, dtype.str.replace("M8", "m8")))


def spread_rows(n_rows: int, most: int = STEPS_PROBED) -> slice | Ints:
    """Every row, or `most` of them. Steps of the golden ratio fall in with no cycle of the data."""
    if n_rows <= most:
        return slice(0, n_rows)
    return (_even_shares(most) * n_rows).astype(np.int64)


@cache
def _even_shares(count: int) -> Floats:
    return np.sort(np.arange(count) * GOLDEN_RATIO % 1)


def typical(steps: Floats) -> float:
    """The median of the steps that move forward."""
    forward = np.sort(steps[steps > 0])
    return float(forward[(len(forward) - 1) // 2]) if forward.size else 1.0


def as_axis(stamps: Array, zone: Any, name: Any, rows: Ints | None = None) -> Axis:
    """Check the order of the stamps. `rows` gives the user's position of each, for messages."""
    ticks, falls = as_ticks(stamps), NONE
    n_falls = _count_falls(ticks)
    newest_first = n_falls > 0 and n_falls > _count_falls(ticks[::-1])
    if newest_first:
        stamps, ticks = stamps[::-1], ticks[::-1]
    if n_falls:
        falls = 1 + rows_where(lambda block: ticks[1:][block] < ticks[:-1][block], len(ticks) - 1)
    axis = Axis(stamps, zone, name, newest_first)
    if stamps.dtype.kind == "M" and zone is None:
        set_back = are_set_back(stamps, falls, axis.step) if len(falls) else np.empty(0, bool)
        axis.set_back = np.append(falls[set_back], repeated_hours(stamps, axis.step))
        axis.set_forward, falls = skipped_hours(stamps, axis.step), falls[~set_back]
    for at in falls[:1]:
        position = len(stamps) - 1 - at if newest_first else at
        raise ValueError(
            f"time is out of order at position {position if rows is None else rows[position]} "
            f"({stamps[at]} beside {stamps[at - 1]}); sort the samples by time"
            + ", or pass by= if they are of several series"
            * (rows is None)
        )
    return axis


def as_axes(stamps: Array, zone: Any, name: Any, rows: Ints, offsets: Ints) -> list[Axis]:
    """Of sequences laid end to end. One pass over them all spares most a check of their own."""
    ticks, firsts, lasts = as_ticks(stamps), offsets[:-1], offsets[1:] - 1
    steps = np.zeros(len(ticks))
    steps[:-1] = (ticks[1:] - ticks[:-1]) / ticks_per_unit(stamps.dtype)
    steps[:-1][ticks[1:] < ticks[:-1]] = -1  # even if unsigned
    steps[lasts] = np.nan
    least, most = np.fmin.reduceat(steps, firsts), np.fmax.reduceat(steps, firsts)
    is_plain = least >= 0
    if stamps.dtype.kind == "M" and zone is None:
        is_plain &= ~may_change(stamps[firsts], stamps[lasts])
    axes = []
    for i, (start, stop) in enumerate(pairwise(offsets.tolist())):
        if is_plain[i]:
            axes.append(Axis(stamps[start:stop], zone, name, False, longest_step=most.item(i)))
            if least[i] == most[i] > 0:
                axes[-1].step = most.item(i)
        else:
            axes.append(as_axis(stamps[start:stop], zone, name, rows[start:stop]))
    return axes


def _count_falls(ticks: Array) -> int:
    later, earlier = ticks[1:], ticks[:-1]
    return sum(int(np.count_nonzero(later[rows] < earlier[rows])) for rows in blocks(len(later)))


def as_seconds(name: str, duration: Any) -> float:
    """A timedelta, or text such as "90s", "1h 30min" or "2 days", in seconds."""
    if isinstance(duration, datetime.timedelta):
        return duration.total_seconds()
    if isinstance(duration, np.timedelta64):
        return float(duration / SECOND)
    text = str(duration).lower()
    terms = DURATION.findall(text)
    if not terms or DURATION.sub("", text) or any(unit not in SECONDS_IN for _, unit in terms):
        raise ValueError(
            f"{name} must be a number, a timedelta, or text such as '15min' with a unit of "
            f"ms, s, min, h, d or w, not {duration!r}"
        )
    return sum(float(count) * SECONDS_IN[unit] for count, unit in terms)


def is_plain_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | np.timedelta64)
