"""Which column of a table is the axis, which are the data, and which names the series."""

import re
from itertools import chain

import polars as pl

from tsdisc.cli._reading.axis import AXIS_NAMES, is_monotonic, n_moves
from tsdisc.cli._reading.cells import quoted
from tsdisc.cli._reading.dates import TIME_OF_DAY
from tsdisc.cli._reading.numbers import read_numbers
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import Table, blanked, is_unnamed, listed

ROW_NUMBER_NAMES = re.compile(r"column_1|index|id|row|no\.?|#|unnamed: 0|__index_level_0__", re.I)
YEAR = re.compile(r"(19|20)\d\d")
MOST_STRAY_STEPS = 0.02  # the share of backward steps in what is still meant as an axis
FEWEST_MOVES = 0.1  # a column that stands still more than this is a signal, not an axis


class Roles:
    """Takes columns out of `free` as it gives each its role. Only those taken must be sound."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.free = {n: k for n, k in table.kinds.items() if k != "empty" or not is_unnamed(n)}
        expected = options.expected if {*options.expected} <= {*self.free} else ()
        lists = [[name] if name in table.kinds else name.split(",") for name in options.column]
        self.data = [self._take(name, "--column") for name in [*chain(*lists)] or expected]
        self.by = None if options.by is None else self._take(options.by, "--by")
        time = None if options.time is None else self._take(options.time, "--time")
        row_numbers = self._row_numbers(has_time=time is not None)
        time = time or self._default_axis()
        self.axis = [] if time is None else self._with_day_or_clock(time)
        self.data = self.data or self._default_data()
        self.unused = [*row_numbers, *self.free]

    def unread_dates(self) -> list[str]:
        """Columns of text with a year in every cell, as if spelled in a way that is not known."""
        texts = {name: self.table.samples.get(name) for name in self._free("text")}
        return [name for name, cells in texts.items() if cells and all(map(YEAR.search, cells))]

    def _take(self, wanted: str, option: str) -> str:
        name = self.table.find(wanted, option)
        if self.free.pop(name, None) is None:
            state = "empty" if self.table.kinds[name] == "empty" else "already in use"
            raise ValueError(f"{option}: the column {quoted(name)} is {state}")
        return name

    def _free(self, kind: str) -> list[str]:
        return [name for name, its_kind in self.free.items() if its_kind == kind]

    def _row_numbers(self, has_time: bool) -> list[str]:
        """pandas and R write them first. Beside a real axis they are neither axis nor data."""
        name = self.table.frame.columns[0]
        if (
            self.free.get(name) == "number"
            and ROW_NUMBER_NAMES.fullmatch(name)
            and (has_time or self._free("date") or any(map(AXIS_NAMES.fullmatch, self.free)))
            and (read_numbers(self.table, name, self.options).diff() == 1).all()
        ):
            del self.free[name]
            return [name]
        return []

    def _default_axis(self) -> str | None:
        if self.options.no_time:
            return None
        dates = self._free("date") or self.unread_dates() * bool(self.options.date_format)
        name = dates[0] if dates else self._numeric_axis()
        self.free.pop(name or "", None)
        return name

    def _numeric_axis(self) -> str | None:
        """A column named as an axis, the first, or the only one of numbers, if it runs one way."""
        numeric = self._free("number")
        if not self.data and len(self.free) < 2:
            return None
        first = [name for name in self.free if self.free[name] != "empty"][:1]
        only = numeric if len(numeric) == 1 and not self.unread_dates() else []
        for name in [*filter(AXIS_NAMES.fullmatch, numeric), *first, *only]:
            if name in numeric and self._runs_one_way(name):
                return name
        return None

    def _runs_one_way(self, name: str) -> bool:
        """Allowing for a few strays, which the check of the order then reports."""
        numbers = read_numbers(self.table, name, self.options)
        if is_monotonic(numbers):
            return n_moves(numbers) > FEWEST_MOVES * (len(numbers) - 1)
        step = pl.col(name).fill_nan(None).forward_fill().diff()
        frame = self.table.frame.with_columns(numbers)
        steps = frame.select(step if self.by is None else step.over(self.by)).to_series()
        n_rises, n_falls = int((steps > 0).sum()), int((steps < 0).sum())
        is_moving = n_rises + n_falls > FEWEST_MOVES * len(steps)
        return is_moving and min(n_rises, n_falls) <= MOST_STRAY_STEPS * (n_rises + n_falls)

    def _with_day_or_clock(self, name: str) -> list[str]:
        """Loggers write the day and the time of day as two columns."""
        frame = self.table.frame
        texts = [other for other in [name, *self._free("date")] if frame[other].dtype == pl.String]
        firsts = {other: (frame[0, other] or "").strip() for other in texts}
        days = [other for other in texts if ":" not in firsts[other]]
        clocks = [other for other in texts if re.match(TIME_OF_DAY, firsts[other])]
        if not (days and clocks and name in (days[0], clocks[0])):
            return [name]
        del self.free[clocks[0] if name == days[0] else days[0]]
        return [days[0], clocks[0]]

    def _default_data(self) -> list[str]:
        texts = self._free("text")
        names = self._free("number") or [*filter(self._is_like_categories, texts)] or texts
        if not names:
            raise ValueError("it has no column of numbers or categories to take as the data")
        if len(names) > 1 and not self._free("number"):
            raise ValueError(f"it has no numbers, and text in {listed(names)}; pass --column")
        for name in names:
            del self.free[name]
        return names

    def _is_like_categories(self, name: str) -> bool:
        """Remarks seldom repeat, or never change."""
        labels = blanked(self.table.frame[name].cast(pl.String), [""]).drop_nulls()
        return 1 < labels.n_unique() <= len(labels) / 2
