"""Which column of a table is the axis, which are the data, and which names the series."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from tsdisc._results.base import count_of
from tsdisc._series import as_series
from tsdisc._typing import Array, Ints
from tsdisc.cli._reading.cells import NO_TEXT, quoted
from tsdisc.cli._reading.dates import COUNTED, TIME_OF_DAY, counted_dates, read_dates
from tsdisc.cli._reading.files import read_table
from tsdisc.cli._reading.numbers import decimal_marks, read_numbers
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import Table, blanked, first_true, is_unnamed, listed

AXIS_NAMES = re.compile(r"(t|time|timestamp|date|year)( ?[(\[].*)?", re.IGNORECASE)
ROW_NUMBER_NAMES = re.compile(r"column_1|index|id|row|no\.?|#|unnamed: 0|__index_level_0__", re.I)
YEAR = re.compile(r"(19|20)\d\d")
MOST_STRAY_STEPS = 0.02  # the share of backward steps in what is still meant as an axis
FEWEST_MOVES = 0.1  # a column that stands still more than this is a signal, not an axis
MOST_CATEGORIES = 1000
LIKELY_DATES = {"serial": (3e4, 6e4), "unix": (5e8, 3e9)}


@dataclass(frozen=True)
class Recording:
    """The rows of a file, in its order unless they were sorted."""

    data: pl.DataFrame
    axis: pl.Series | None
    groups: pl.Series | None
    notes: list[str]

    @property
    def has_names(self) -> bool:
        return not all(map(is_unnamed, self.data.columns))

    @property
    def x(self) -> pl.Series | pl.DataFrame:
        return self.data.to_series() if self.data.width == 1 else self.data

    def check_numbers(self, user: str) -> None:
        for name in (column.name for column in self.data if column.dtype == pl.String):
            raise ValueError(f"{user} is for numbers, but the column {quoted(name)} holds text")

    @property
    def keywords(self) -> dict[str, Any]:
        """For the calls that take `x`."""
        return {"time": self.axis, "by": self.groups}


def read_recording(path: str, options: ReadOptions) -> Recording:
    try:
        return Roles(read_table(path, options), options).recording()
    except (ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(f"{'standard input' if path == '-' else path}: {error}") from None


class Roles:
    """Takes columns out of `free` as it gives each its role. Only those taken must be sound."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options, self.free = table, options, dict(table.kinds)
        marks = decimal_marks(table)
        self.numbers = cache(lambda name: read_numbers(table, name, marks, options))
        expected = options.expected if {*options.expected} <= {*self.free} else ()
        self.chosen = [self._take(name, "--column") for name in options.column or expected]
        self.groups = None if options.by is None else self._groups(self._take(options.by, "--by"))
        self.uncounted: list[str] = []

    def recording(self) -> Recording:
        axis, about_axis = self._axis()
        data = pl.DataFrame([self._values(name) for name in self.chosen or self._default_data()])
        groups = self.groups
        if axis is not None and self.options.sort:
            order = pl.DataFrame({"axis": axis}).select(pl.arg_sort_by("axis", maintain_order=True))
            rows = order.to_series()
            data, axis, groups = data[rows], axis[rows], None if groups is None else groups[rows]
        elif axis is not None:
            self._check_order(axis)

        parts = [count_of(len(data), "row"), f"axis {about_axis}", f"data {listed(data.columns)}"]
        if groups is not None:
            parts.append(f"a series for each {quoted(groups.name)}")
        unused = [
            name for name, kind in self.free.items() if kind != "empty" or not is_unnamed(name)
        ]
        if unused := self.uncounted + unused:
            parts.append(f"not used {listed(unused)}")
        notes = [*self.table.notes, "; ".join(parts)]
        if axis is not None and groups is None and unused and 2 * _n_moves(axis) < len(axis) - 1:
            notes.append("most time stamps repeat: if the file holds several series, pass --by")
        if axis is None and not self.options.no_time and (dates := self._unread_dates()):
            notes.append(f"if {quoted(dates[0])} holds dates, pass their --date-format")
        return Recording(data, axis, groups, notes)

    def _take(self, wanted: str, option: str) -> str:
        name = self.table.find(wanted, option)
        if self.free.pop(name, None) is None:
            raise ValueError(f"{option}: the column {quoted(name)} is already in use")
        return name

    def _free(self, kind: str) -> list[str]:
        return [name for name, its_kind in self.free.items() if its_kind == kind]

    def _groups(self, name: str) -> pl.Series:
        groups = self._text(name, [""])
        if (row := first_true(groups.is_null())) is not None:
            raise self.table.refusal(row, name, "puts the row in no series; mend it")
        return groups

    def _text(self, name: str, markers: list[str]) -> pl.Series:
        return blanked(self.table.frame[name].cast(pl.String), markers).str.normalize("NFC")

    def _values(self, name: str) -> pl.Series:
        if self.table.kinds[name] == "number":
            return self.numbers(name)
        if self.table.kinds[name] != "text":
            what = "is empty" if self.table.kinds[name] == "empty" else "holds dates"
            raise ValueError(f"the column {quoted(name)} {what}, so it cannot be the data")
        labels = self._text(name, [*NO_TEXT, *self.options.missing])
        if (count := labels.n_unique()) > min(MOST_CATEGORIES, max(2, 0.9 * len(labels))):
            raise ValueError(
                f"the column {quoted(name)} holds {count:,} different texts, such as "
                f"{quoted(labels.drop_nulls().last())}, so it is neither numbers nor categories; "
                "pass --separator or --column"
            )
        spellings: dict[str, str] = {}
        for label in labels.drop_nulls().unique(maintain_order=True):
            plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if (other := spellings.setdefault(plain, label)) != label:
                self.table.notes.append(f"{listed([other, label])} count as different categories")
        return labels

    def _default_data(self) -> list[str]:
        texts, samples = self._free("text"), self.table.samples
        repeating = [
            t for t in texts if t not in samples or 2 * len({*samples[t]}) <= len(samples[t])
        ]
        names = self._free("number") or repeating or texts
        if not names:
            raise ValueError("it has no column of numbers or categories to take as the data")
        if len(names) > 1 and not self._free("number"):
            raise ValueError(f"it has no numbers, and text in {listed(names)}; pass --column")
        for name in names:
            del self.free[name]
        return names

    def _axis(self) -> tuple[pl.Series | None, str]:
        """The axis, and how to describe it."""
        self._set_aside_row_numbers()
        name = None
        if self.options.time is not None:
            name = self._take(self.options.time, "--time")
        elif not self.options.no_time:
            dates = self._free("date") or self._unread_dates() * bool(self.options.date_format)
            name = next(iter(dates), None) or self._numeric_axis()
            self.free.pop(name or "", None)
        if name is None:
            return None, "the row number"
        about = quoted(name)
        if self.table.kinds[name] == "number" and not self._spell_as_dates(name):
            return self._axis_of_numbers(name)
        if other := self._join_day_and_clock(name):
            about += f" with {quoted(other)}"
        stamps, remark = read_dates(self.table, name, self.options)
        return stamps.alias(name), about + f" ({remark})" * bool(remark)

    def _unread_dates(self) -> list[str]:
        """Columns of text with a year in every cell, as if spelled in a way that is not known."""
        texts = {name: self.table.samples.get(name) for name in self._free("text")}
        return [name for name, cells in texts.items() if cells and all(map(YEAR.search, cells))]

    def _axis_of_numbers(self, name: str) -> tuple[pl.Series, str]:
        numbers, about = self.numbers(name), quoted(name)
        if (row := first_true(numbers.is_nan().fill_null(True))) is not None:
            raise self.table.refusal(row, name, "gives the row no time; mend it, or pass --no-time")
        if self.options.date_format in COUNTED:
            return counted_dates(numbers, self.options.date_format), about
        for count, (low, high) in LIKELY_DATES.items():
            if AXIS_NAMES.fullmatch(name) and low < numbers[0] < high and low < numbers[-1] < high:
                about += f" (numbers; if they are dates, pass --date-format {count})"
        is_whole = all(
            (n == n.floor()).all() and (n.abs() < 2**53).all() for n in (numbers[:99], numbers)
        )
        return numbers.cast(pl.Int64) if is_whole else numbers, about

    def _set_aside_row_numbers(self) -> None:
        """pandas and R write them first. Beside a real axis they are neither axis nor data."""
        name = self.table.frame.columns[0]
        others = [other for other in self.free if other != name]
        has_axis = self.options.time or any(
            self.free[other] == "date" or AXIS_NAMES.fullmatch(other) for other in others
        )
        if (
            has_axis
            and self.free.get(name) == "number"
            and ROW_NUMBER_NAMES.fullmatch(name)
            and (self.options.time is None or self.table.find(self.options.time, "--time") != name)
            and (self.numbers(name).diff() == 1).all()
        ):
            del self.free[name]
            self.uncounted.append(name)

    def _numeric_axis(self) -> str | None:
        """A column named as an axis, the first, or the only one of numbers, if it runs one way."""
        numeric = self._free("number")
        if not self.chosen and len(numeric) + len(self._free("text")) < 2:
            return None
        first = [name for name in self.free if self.free[name] != "empty"][:1]
        only = numeric if len(numeric) == 1 and not self._unread_dates() else []
        for name in [*filter(AXIS_NAMES.fullmatch, numeric), *first, *only]:
            if name in numeric and self._runs_one_way(name):
                return name
        return None

    def _runs_one_way(self, name: str) -> bool:
        """Allowing for a few strays, which the check of the order then reports."""
        numbers = self.numbers(name)
        if _is_monotonic(numbers):
            return _n_moves(numbers) > FEWEST_MOVES * (len(numbers) - 1)
        steps = self._steps(numbers)
        n_rises, n_falls = int((steps > 0).sum()), int((steps < 0).sum())
        n_moves = n_rises + n_falls
        is_moving = n_moves > FEWEST_MOVES * len(steps)
        return is_moving and min(n_rises, n_falls) <= MOST_STRAY_STEPS * n_moves

    def _steps(self, numbers: pl.Series) -> pl.Series:
        """From the previous value in the same series."""
        steps = pl.col("axis").fill_nan(None).forward_fill().diff()
        if self.groups is None:
            return numbers.to_frame("axis").select(steps).to_series()
        frame = pl.DataFrame({"axis": numbers, "group": self.groups})
        return frame.select(steps.over("group")).to_series()

    def _spell_as_dates(self, name: str) -> bool:
        """Turns numbers such as 20240131 to text, if they are meant as dates."""
        cells = self.table.frame[name]
        day = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
        if self.options.date_format in COUNTED:
            return False
        if not (self.options.date_format or re.fullmatch(day, str(cells[0]))):
            return False
        cells = cells.cast(pl.String)
        if not (self.options.date_format or cells.str.contains(f"^{day}$").all()):
            return False
        self.table.frame = self.table.frame.with_columns(cells)
        return True

    def _join_day_and_clock(self, name: str) -> str | None:
        """Loggers write the day and the time of day as two columns. Returns the other one."""
        frame = self.table.frame
        texts = [other for other in [name, *self._free("date")] if frame[other].dtype == pl.String]
        firsts = {other: (frame[0, other] or "").strip() for other in texts}
        days = [other for other in texts if ":" not in firsts[other]]
        clocks = [other for other in texts if re.match(TIME_OF_DAY, firsts[other])]
        if not (days and clocks and name in (days[0], clocks[0])):
            return None
        joined = blanked(frame[days[0]], ()) + " " + blanked(frame[clocks[0]], ())
        self.table.frame = frame.with_columns(joined.alias(name))
        other = clocks[0] if name == days[0] else days[0]
        del self.free[other]
        return other

    def _check_order(self, axis: pl.Series) -> None:
        if _is_monotonic(axis):
            return
        for rows in [np.arange(len(axis))] if self.groups is None else group_rows(self.groups):
            try:
                # The series layer judges, since it knows of the end of summer time.
                as_series(np.zeros(len(rows)), time=axis[rows])
            except ValueError:
                reason = "is out of order; pass --sort, --by for several series, or --no-time"
                row = int(rows[_worst_step(axis[rows].to_numpy())])
                raise self.table.refusal(row, axis.name, reason) from None


def group_rows(groups: pl.Series) -> list[Ints]:
    """The rows of each group, in the order in which the groups first appear."""
    numbered = groups.to_frame("group").with_row_index()
    return [
        rows.to_numpy() for rows in numbered.group_by("group", maintain_order=True).all()["index"]
    ]


def _worst_step(stamps: Array) -> int:
    """The row after the longest step against the usual direction."""
    steps = np.diff(stamps).astype(np.float64)
    return int(np.argmin(steps * (np.sign(np.sign(steps).sum()) or 1))) + 1


def _is_monotonic(axis: pl.Series) -> bool:
    return axis.is_sorted() or axis.is_sorted(descending=True)


def _n_moves(axis: pl.Series) -> int:
    return int((axis[1:] != axis[:-1]).sum())
