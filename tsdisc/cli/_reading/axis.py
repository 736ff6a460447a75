"""The axis of a table, from a column of numbers or dates, or from a day and a clock."""

import re

import numpy as np
import polars as pl

from tsdisc._series import as_series
from tsdisc._series.groups import Groups
from tsdisc._typing import Array
from tsdisc.cli._reading.cells import quoted
from tsdisc.cli._reading.dates import COUNTED, NO_TIME, counted_dates, read_dates
from tsdisc.cli._reading.numbers import read_numbers
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import Table, blanked, first_true

AXIS_NAMES = re.compile(r"(t|time|timestamp|date|year)( ?[(\[].*)?", re.IGNORECASE)
DAY_IN_DIGITS = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
LIKELY_DATES = {"serial": (3e4, 6e4), "unix": (5e8, 3e9)}


def read_axis(table: Table, names: list[str], options: ReadOptions) -> tuple[pl.Series, str]:
    """The axis, and how to describe it. Two names are those of the day and of the clock."""
    name, cells = names[0], table.frame[names[0]]
    if table.kinds[name] == "number":
        if not _spells_dates(cells, options):
            return _of_numbers(table, name, options)
        cells = cells.cast(pl.String)
    if len(names) == 2:
        cells = blanked(cells, ()) + " " + blanked(table.frame[names[1]], ())
    table.frame = table.frame.with_columns(cells)
    stamps, remark = read_dates(table, name, options)
    return stamps.alias(name), " with ".join(map(quoted, names)) + f" ({remark})" * bool(remark)


def check_order(table: Table, axis: pl.Series, keys: pl.Series | None) -> None:
    if is_monotonic(axis):
        return
    groups = Groups.of([np.zeros(len(axis), int) if keys is None else keys], len(axis))
    for rows in map(groups.rows_of, range(len(groups.keys))):
        try:
            # The series layer judges, since it knows of the end of summer time.
            as_series(np.zeros(len(rows)), time=axis[rows])
        except ValueError:
            reason = "is out of order; pass --sort, --by for several series, or --no-time"
            row = int(rows[_worst_step(axis[rows].to_numpy())])
            raise table.refusal(row, axis.name, reason) from None


def is_monotonic(axis: pl.Series) -> bool:
    return axis.is_sorted() or axis.is_sorted(descending=True)


def n_moves(axis: pl.Series) -> int:
    return int((axis[1:] != axis[:-1]).sum())


def _spells_dates(numbers: pl.Series, options: ReadOptions) -> bool:
    """As 20240131 does."""
    if options.date_format:
        return options.date_format not in COUNTED
    return all(n.cast(pl.String).str.contains(DAY_IN_DIGITS).all() for n in (numbers[:9], numbers))


def _of_numbers(table: Table, name: str, options: ReadOptions) -> tuple[pl.Series, str]:
    numbers, about = read_numbers(table, name, options), quoted(name)
    if (row := first_true(numbers.is_nan().fill_null(True))) is not None:
        raise table.refusal(row, name, NO_TIME)
    if options.date_format in COUNTED:
        return counted_dates(numbers, options.date_format), about
    for count, (low, high) in LIKELY_DATES.items():
        if AXIS_NAMES.fullmatch(name) and low < numbers[0] < high and low < numbers[-1] < high:
            about += f" (numbers; if they are dates, pass --date-format {count})"
    is_whole = all(
        (n == n.floor()).all() and (n.abs() < 2**53).all() for n in (numbers[:99], numbers)
    )
    return numbers.cast(pl.Int64) if is_whole else numbers, about


def _worst_step(stamps: Array) -> int:
    """The row after the longest step against the usual direction."""
    steps = np.diff(stamps).astype(np.float64)
    return int(np.argmin(steps * (np.sign(np.sign(steps).sum()) or 1))) + 1
