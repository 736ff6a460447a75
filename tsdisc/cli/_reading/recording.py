"""A file as the data, the axis and the groups that the commands work on."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from tsdisc._text import count_of
from tsdisc.cli._reading.axis import check_order, n_moves, read_axis
from tsdisc.cli._reading.categories import read_categories, read_groups
from tsdisc.cli._reading.cells import quoted
from tsdisc.cli._reading.files import read_table
from tsdisc.cli._reading.numbers import read_numbers
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.roles import Roles
from tsdisc.cli._reading.table import Table, is_unnamed, listed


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
        return _recording(read_table(path, options), options)
    except (ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(f"{'standard input' if path == '-' else path}: {error}") from None


def _recording(table: Table, options: ReadOptions) -> Recording:
    roles = Roles(table, options)
    groups = None if roles.by is None else read_groups(table, roles.by)
    axis, about_axis = None, "the row number"
    if roles.axis:
        axis, about_axis = read_axis(table, roles.axis, options)
    data = pl.DataFrame([_values(table, name, options) for name in roles.data])
    if axis is not None and options.sort:
        order = axis.to_frame("axis").select(pl.arg_sort_by("axis", maintain_order=True))
        rows = order.to_series()
        data, axis, groups = data[rows], axis[rows], None if groups is None else groups[rows]
    elif axis is not None:
        check_order(table, axis, groups)

    parts = [count_of(len(data), "row"), f"axis {about_axis}", f"data {listed(data.columns)}"]
    if groups is not None:
        parts.append(f"a series for each {quoted(groups.name)}")
    if roles.unused:
        parts.append(f"not used {listed(roles.unused)}")
    notes = [*table.notes, "; ".join(parts)]
    if axis is not None and groups is None and roles.unused and 2 * n_moves(axis) < len(axis) - 1:
        notes.append("most time stamps repeat: if the file holds several series, pass --by")
    if axis is None and not options.no_time and (dates := roles.unread_dates()):
        notes.append(f"if {quoted(dates[0])} holds dates, pass their --date-format")
    return Recording(data, axis, groups, notes)


def _values(table: Table, name: str, options: ReadOptions) -> pl.Series:
    if table.kinds[name] == "number":
        return read_numbers(table, name, options)
    if table.kinds[name] == "text":
        return read_categories(table, name, options)
    what = "is empty" if table.kinds[name] == "empty" else "holds dates"
    raise ValueError(f"the column {quoted(name)} {what}, so it cannot be the data")
