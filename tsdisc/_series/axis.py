"""The time axis of one sequence: dates, durations or plain numbers."""

import datetime
import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from tsdisc._series.values import as_floats, is_pandas
from tsdisc._typing import Array, Floats

SECOND = np.timedelta64(1, "s")
HOUR = 3600.0
SECONDS_IN = {
    "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600,
    "d": 86400, "day": 86400, "w": 604800, "week": 604800,
}  # fmt: skip


@dataclass(frozen=True)
class Axis:
    stamps: Array  # oldest first; in UTC if there is a zone
    elapsed: Floats  # since the first stamp: seconds, or the units of a numeric axis
    zone: Any
    name: Any
    newest_first: bool

    @property
    def is_clock(self) -> bool:
        return self.stamps.dtype.kind in "mM"


def own_axis(x: Any) -> Any:
    """The index of a pandas object, if it holds dates, durations or real numbers."""
    if is_pandas(x) and (x.index.dtype.kind in "mMf" or hasattr(x.index, "to_timestamp")):
        return x.index
    return None


def as_axis(time: Any, n_samples: int) -> Axis:
    stamps, zone = _stamps(time)
    if stamps.shape != (n_samples,):
        raise ValueError(f"time has the shape {stamps.shape}, but there are {n_samples} samples")
    if not np.isfinite(stamps).all():
        raise ValueError(f"time[{np.argmin(np.isfinite(stamps))}] is missing or infinite")
    n_falls = np.count_nonzero(stamps[1:] < stamps[:-1])
    newest_first = bool(n_falls and n_falls > np.count_nonzero(stamps[1:] > stamps[:-1]))
    if newest_first:
        stamps = stamps[::-1]
    since = stamps - stamps[0]
    elapsed = since / SECOND if since.dtype.kind == "m" else since.astype(np.float64)
    if n_falls:
        if stamps.dtype.kind == "M" and zone is None:
            elapsed = _undo_clock_changes(stamps, elapsed)
        _check_order(stamps, elapsed, newest_first)
    return Axis(stamps, elapsed, zone, getattr(time, "name", None), newest_first)


def _stamps(time: Any) -> tuple[Array, Any]:
    if is_pandas(time):
        time = time.array
    if hasattr(time, "to_timestamp"):
        time = time.to_timestamp()
    dtype = getattr(time, "dtype", None)
    zone = getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None)
    stamps = np.asarray(time.tz_convert(None) if zone and hasattr(time, "tz_convert") else time)
    first = stamps.flat[0] if stamps.size else None
    if isinstance(first, datetime.datetime) and first.tzinfo:
        zone = first.tzinfo
        stamps = np.array([t.astimezone(datetime.UTC).replace(tzinfo=None) for t in stamps])
    if isinstance(first, datetime.date | str):
        try:
            stamps = stamps.astype("datetime64[us]")
        except ValueError as error:
            raise ValueError(f"time must hold numbers, dates or ISO 8601 text: {error}") from None
    elif isinstance(first, datetime.timedelta):
        stamps = stamps.astype("timedelta64[us]")
    if stamps.dtype.kind in "mM":
        return stamps.astype(np.result_type(stamps, "m8[s]"), copy=False), zone
    if stamps.dtype.kind in "iu":
        return stamps.astype(np.int64, copy=False), None
    return as_floats(stamps, "time").astype(np.float64, copy=False), None


def _undo_clock_changes(stamps: Array, elapsed: Floats) -> Floats:
    """Local stamps repeat an hour when summer time ends, at night, while time itself runs on."""
    steps = np.diff(elapsed)
    falls = np.flatnonzero(steps < 0)
    usual = float(np.median(steps[steps > 0]))
    hour_of_day = stamps[falls + 1].astype("datetime64[h]").astype(np.int64) % 24
    is_change = (
        (steps[falls] >= -HOUR)
        & (steps[falls] + HOUR <= max(3 * usual, HOUR / 6))
        & ((hour_of_day + 2) % 24 <= 5)
    )
    shifts = np.zeros(len(elapsed))
    shifts[falls[is_change] + 1] = HOUR
    return elapsed + np.cumsum(shifts)


def _check_order(stamps: Array, elapsed: Floats, newest_first: bool) -> None:
    falls = np.flatnonzero(elapsed[1:] < elapsed[:-1])
    if falls.size:
        at = falls[0] + 1
        raise ValueError(
            f"time is out of order at position {len(stamps) - 1 - at if newest_first else at} "
            f"({stamps[at]} beside {stamps[at - 1]}); sort the samples by time"
        )


def as_seconds(name: str, duration: Any) -> float:
    """A timedelta, or text such as "90s", "15 min" or "2 days", in seconds."""
    if isinstance(duration, datetime.timedelta):
        return duration.total_seconds()
    if isinstance(duration, np.timedelta64):
        return float(duration / SECOND)
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(ms|[a-z]+?)s?\s*", str(duration).lower())
    if not match or match[2] not in SECONDS_IN:
        raise ValueError(
            f"{name} must be a number, a timedelta, or text such as '15min' with a unit of "
            f"ms, s, min, h, d or w, not {duration!r}"
        )
    return float(match[1]) * SECONDS_IN[match[2]]


def is_plain_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | np.timedelta64)
