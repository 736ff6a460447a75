"""Whatever users keep their times in, as an array of datetime64, timedelta64, int64 or float64."""

import datetime
import re
from typing import Any

import numpy as np

from tsdisc._series.blocks import rows_where
from tsdisc._series.codes import is_missing
from tsdisc._series.values import as_floats, is_pandas
from tsdisc._typing import Array

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d($|[ T]\d)")
LIKE_A_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})($|[ T]\d)")
EPOCH = datetime.datetime(1970, 1, 1)
MICROSECOND = datetime.timedelta(microseconds=1)


def as_stamps(time: Any, n_samples: int) -> tuple[Array, Any]:
    """The stamps, in UTC if they have a zone, and that zone."""
    stamps, zone = _unwrapped(time)
    if stamps.shape != (n_samples,):
        raise ValueError(f"time has the shape {stamps.shape}, but there are {n_samples} samples")
    if stamps.dtype.kind in "OUST":
        stamps, zone = _from_objects(stamps.tolist())
    if stamps.dtype.kind in "mM":
        stamps = stamps.astype(np.result_type(stamps, "m8[s]"), copy=False)
    elif stamps.dtype.kind in "iu":
        stamps = stamps.astype(np.int64, copy=False)
    else:
        stamps = as_floats(stamps, "time").astype(np.float64, copy=False)
    for position in rows_where(lambda rows: ~np.isfinite(stamps[rows]), n_samples)[:1]:
        raise ValueError(f"time[{position}] is missing or infinite")
    return stamps, zone


def holds_dates(column: Any) -> bool:
    """By its type, or by its first entry: text like a date is never a category."""
    dtype = str(getattr(column, "dtype", "")).lower()
    if dtype.startswith(("object", "str", "large_str")) and len(column):
        first = next(iter(column[:1] if not is_pandas(column) else column.iloc[:1]))
        # An index in another spelling is only left unused, where a column would be taken for data.
        pattern = ISO_DATE if hasattr(column, "nlevels") else LIKE_A_DATE
        return isinstance(first, datetime.date) or bool(pattern.match(str(first)))
    return dtype.startswith(("date", "timestamp", "period"))


def holds_durations(column: Any) -> bool:
    return str(getattr(column, "dtype", "")).lower().startswith(("timedelta", "duration"))


def as_tzinfo(zone: Any) -> datetime.tzinfo:
    """polars and Arrow name a zone, or give its offset, in text."""
    if not isinstance(zone, str):
        return zone
    if zone.startswith(("+", "-")) or zone == "UTC":
        return (
            datetime.time.fromisoformat(f"00:00{zone.replace('UTC', 'Z')}").tzinfo or datetime.UTC
        )
    from zoneinfo import ZoneInfo

    return ZoneInfo(zone)


def on_wall_clock(in_utc: Array, zone: Any) -> Array:
    """A few stamps as the clocks of `zone` showed them."""
    moments = [stamp.replace(tzinfo=datetime.UTC) for stamp in in_utc.astype("M8[us]").tolist()]
    offsets = [moment.astimezone(as_tzinfo(zone)).utcoffset() for moment in moments]
    return in_utc + np.array(offsets, "m8[s]")


def _unwrapped(time: Any) -> tuple[Array, Any]:
    time = getattr(time, "array", time)  # of a pandas Series or Index
    if hasattr(time, "to_timestamp"):
        time = time.to_timestamp()
    dtype = getattr(time, "dtype", None)
    if hasattr(dtype, "pyarrow_dtype"):
        time = time.__arrow_array__()
    if zone := getattr(dtype, "tz", None):
        return np.asarray(time.tz_convert(None)), zone
    zone = getattr(dtype, "time_zone", None) or getattr(getattr(time, "type", None), "tz", None)
    return np.asarray(time), zone


def _from_objects(items: list[Any]) -> tuple[Array, Any]:
    for position, item in enumerate(items):
        if is_missing(item):
            raise ValueError(f"time[{position}] is missing or infinite")
    if isinstance(items[0], str):
        items = list(map(_from_text, items))
    first = items[0]
    if isinstance(first, datetime.time):
        items = [datetime.datetime.combine(datetime.date.min, item) for item in items]
        return np.array(items, "datetime64[us]") - np.datetime64(datetime.date.min), None
    if isinstance(first, datetime.timedelta):
        return np.array(items, "timedelta64[us]"), None
    if not isinstance(first, datetime.date | np.datetime64):
        return as_floats(items, "time"), None
    zones = {getattr(item, "tzinfo", None) for item in items}
    if not all(isinstance(item, datetime.datetime) for item in items):
        return np.array(items, "datetime64[us]"), None
    if None in zones and len(zones) > 1:
        raise ValueError("time mixes stamps that have a zone with stamps that have none")
    epoch = EPOCH if None in zones else EPOCH.replace(tzinfo=datetime.UTC)
    ticks = np.array([(item - epoch) // MICROSECOND for item in items])  # far quicker than NumPy's
    is_one_zone = len(set(map(str, zones))) == 1  # pytz has an object for each offset of a zone
    return ticks.view("datetime64[us]"), zones.pop() if is_one_zone else datetime.UTC


def _from_text(text: Any) -> Any:
    try:
        if len(text) in (len("2024"), len("2024-01")):
            return np.datetime64(datetime.date.fromisoformat(f"{text}-01-01"[:10]))
        return datetime.datetime.fromisoformat(text)
    except (ValueError, TypeError):
        raise ValueError(
            f"time must hold numbers, dates or ISO 8601 text, not {text!r}; parse it first, as "
            "pandas.to_datetime does"
        ) from None
