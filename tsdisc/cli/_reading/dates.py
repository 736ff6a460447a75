"""A column of text to dates or times of day. polars parses; this decides among the readings."""

import re

import numpy as np
import polars as pl

from tsdisc._series.axis import DAY
from tsdisc.cli._reading.cells import NO_VALUE, quoted
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import Table, blanked, evaluate, first_true

ORDERS = ("day first", "month first", "year first")
# How a date is spelled, and its format: one for each of ORDERS where those differ.
SPELLINGS = {
    r"\d{4}([-/.])\d\d?\1\d\d?": [r"%Y\1%m\1%d"],
    r"\d\d?([-/.])\d\d?\1\d{4}": [r"%d\1%m\1%Y", r"%m\1%d\1%Y"],
    r"\d\d?([/.])\d\d?\1\d\d": [r"%d\1%m\1%y", r"%m\1%d\1%y"],
    r"\d\d?-\d\d?-\d\d": ["%d-%m-%y", "%m-%d-%y", "%y-%m-%d"],
    r"\d\d?(\.? |[-/]?)[a-z]{3,9}([-/ ]?)\d{4}": [r"%d\1%B\2%Y"],
    r"\d\d?([-/ ]?)[a-z]{3,9}\1\d\d": [r"%d\1%B\1%y"],
    r"[a-z]{3,9} \d\d?(,?) \d{4}": [r"%B %d\1 %Y"],
    r"[a-z]{3,9}([- ])\d{4}": [r"%B\1%Y"],
    r"\d{4}([-/])\d\d": [r"%Y\1%m"],
    r"\d{8}": ["%Y%m%d"],
}
CLOCK = re.compile(
    r"(?P<join>[T_ ]|, )\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[ap]m)?"
    r"(?P<zone> ?(z|utc|gmt|[-+]\d\d:?(\d\d)?))?$",
    re.IGNORECASE,
)
TIME_OF_DAY = r"(?i)^(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?$"
NO_TIME = "gives the row no time; mend it, or pass --no-time"
# Dates as numbers: the seconds in a unit, and the number of 1 January 1970.
COUNTED = {"unix": (1, 0), "serial": (DAY, 25569)}


def read_dates(table: Table, name: str, options: ReadOptions) -> tuple[pl.Series, str]:
    """The stamps, and how they were read if that was open to doubt."""
    cells = table.frame[name]
    if cells.dtype != pl.String:
        stamps, remark = cells.cast(pl.Duration) if cells.dtype == pl.Time else cells, ""
    elif options.date_format:
        stamps, remark = _parse(blanked(cells, ()), options.date_format), ""
    elif re.match(TIME_OF_DAY, (cells[0] or "").strip()):
        stamps, remark = _times_of_day(cells), "hours from the first midnight"
    else:
        stamps, remark = _best_reading(table, name)
    if (row := first_true(stamps.is_null())) is not None:
        if blanked(cells[row : row + 1].cast(pl.String), NO_VALUE)[0] is None:
            raise table.refusal(row, name, NO_TIME)
        raise table.refusal(row, name, "is not a date; mend it, or pass its --date-format")
    return stamps, remark


def counted_dates(numbers: pl.Series, count: str) -> pl.Series:
    """To the millisecond, which is all that a spreadsheet's serial numbers hold."""
    seconds, epoch = COUNTED[count]
    if not numbers.is_between(epoch - 1e10 / seconds, epoch + 1e11 / seconds).all():
        raise ValueError(f"the column {quoted(numbers.name)} is out of range for {count} dates")
    return ((numbers - epoch) * (1000 * seconds)).round().cast(pl.Int64).cast(pl.Datetime("ms"))


def as_dates(cells: pl.Expr, form: str, *, strict: bool) -> pl.Expr:
    return cells.str.to_datetime(form, time_unit="us", strict=strict, cache=False)


def only_format(cell: str) -> str | None:
    """Of a day with its clock time and no zone, if there is but one way to read it."""
    form, *others = _formats(cell) or [""]
    return form if "%M" in form and not (others or "%#z" in form) else None


def _best_reading(table: Table, name: str) -> tuple[pl.Series, str]:
    """The one that reads every cell or, of several that do, the only one that is in order."""
    cells = table.frame[name]
    formats = _formats((cells[0] or "").strip())
    readings = [_parse_spellings(cells, order) for order in range(max(1, len(formats)))]
    fewest = min(stamps.null_count() for stamps in readings)
    orders = [order for order, stamps in enumerate(readings) if stamps.null_count() == fewest]
    if len(orders) > 1 and not fewest:
        orders = [order for order in orders if _is_in_order(readings[order])] or orders
        for other in orders[1:]:
            if (row := first_true(readings[other] != readings[orders[0]])) is not None:
                choices = (f"--date-format {quoted(formats[k])} ({ORDERS[k]})" for k in orders)
                raise table.refusal(row, name, f"is ambiguous; pass {' or '.join(choices)}")
    stamps = readings[orders[0]]
    if getattr(stamps.dtype, "time_zone", None):
        return _in_own_zone(stamps, cells)
    return stamps, ORDERS[orders[0]] if len(formats) > 1 else ""


def _formats(cell: str) -> list[str]:
    """Every way to read a cell that is spelled like this one."""
    time = ""
    if clock := CLOCK.search(cell):
        cell = cell[: clock.start()]
        time = clock["join"] + ("%I:%M" if clock["half"] else "%H:%M")
        time += ":%S" * bool(clock["seconds"]) + "%.f" * bool(clock["fraction"])
        time += re.sub(r"\S+", "%p", clock["half"] or "")
        time += re.sub(r"(?i)z|[-+].*", "%#z", clock["zone"] or "")
    for spelling, formats in SPELLINGS.items():
        if match := re.fullmatch(spelling, cell, re.IGNORECASE):
            return [match.expand(day) + time for day in formats]
    return []


def _parse_spellings(cells: pl.Series, order: int) -> pl.Series:
    """Spellings may be mixed: spreadsheets leave out midnight, and programs a zero fraction."""
    formats = _formats((cells[0] or "").strip())
    if not formats:
        return pl.repeat(None, len(cells), dtype=pl.Datetime, eager=True)
    stamps = _parse(cells, formats[order])
    if stamps.has_nulls():
        cells = blanked(cells, ())
    while (row := first_true(stamps.is_null())) is not None:
        others = _formats(cells[row] or "")
        if len(others) not in (1, len(formats)):
            break
        more = _parse(cells, others[order % len(others)])
        if more[row] is None or more.dtype != stamps.dtype:
            break
        stamps = stamps.fill_null(more)
    return stamps


def _parse(cells: pl.Series, form: str) -> pl.Series:
    return evaluate(cells, as_dates(pl.first(), form, strict=False))


def _is_in_order(stamps: pl.Series) -> bool:
    """By days, since the clock may go back an hour."""
    days = stamps.dt.date()
    return days.is_sorted() or days.is_sorted(descending=True)


def _in_own_zone(stamps: pl.Series, cells: pl.Series) -> tuple[pl.Series, str]:
    """One offset of whole hours can be kept. The names of such zones have the opposite sign."""
    offset = re.search(r"([-+])(0[1-9]|1[0-2]):?(00)?$", cells[0])
    if offset and cells.str.ends_with(offset[0]).all():
        return stamps.dt.convert_time_zone(f"Etc/GMT{-int(offset[1] + offset[2]):+d}"), ""
    return stamps, "in UTC"


def _times_of_day(cells: pl.Series) -> pl.Series:
    """Durations that run on past midnight."""
    *parts, half = blanked(cells, ()).str.extract_groups(TIME_OF_DAY).struct.unnest()
    hours, minutes, seconds = (part.cast(pl.Float64, strict=False).to_numpy() for part in parts)
    afternoon = (half.str.to_lowercase() == "pm").fill_null(False).to_numpy()
    hours = np.where(half.is_null().to_numpy(), hours, hours % 12 + 12 * afternoon)
    elapsed = 3600 * hours + 60 * minutes + np.nan_to_num(seconds)
    if not (hours >= 24).any():
        elapsed[1:] += DAY * np.cumsum(np.diff(elapsed) < -DAY / 2)
    microseconds = pl.Series(np.rint(1e6 * elapsed), nan_to_null=True)
    return microseconds.cast(pl.Int64).cast(pl.Duration("us"))
