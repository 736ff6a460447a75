"""A file's columns, each still as the file has it, and the line that each row came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from tsdisc._typing import Ints
from tsdisc.cli._reading.cells import NO_VALUE, Kind, quoted, usual_kind

MOST_CELLS = 200_000_000
MOST_COLUMNS = 10_000
CELLS_SAMPLED = 200


@dataclass
class Table:
    frame: pl.DataFrame
    lines: range | Ints
    unit: str = "line"  # what `lines` counts
    is_typed: bool = False  # the format has types, so text that looks like a number is text
    has_header: bool = True
    marks: set[str] = field(default_factory=set)  # the decimal marks that it is known to use
    numbers: dict[str, pl.Series] = field(default_factory=dict)  # the columns read so far
    notes: list[str] = field(default_factory=list)

    @cached_property
    def samples(self) -> dict[str, list[str]]:
        """Cells from all along each column of text."""
        return {c.name: _sample(c) for c in self.frame if c.dtype == pl.String}

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {column.name: self._kind(column) for column in self.frame}

    def _kind(self, column: pl.Series) -> Kind:
        if column.dtype == pl.String:
            kind = usual_kind(self.samples[column.name])
            return "text" if self.is_typed and kind == "number" else kind
        if column.null_count() == len(column) or (
            column.dtype.is_float() and column[:1].is_nan().all() and column.is_nan().all()
        ):
            return "empty"
        if column.dtype.is_numeric():
            return "number"
        return "date" if column.dtype.is_temporal() else "text"

    def find(self, wanted: str, option: str) -> str:
        return find_column(self.frame.columns, wanted, option)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def refusal(self, row: int, name: str, reason: str) -> ValueError:
        cell = self.frame[row, name]
        shown = "the empty cell" if cell is None else quoted(cell)
        return ValueError(f"{self.place(row)}: {shown} in column {quoted(name)} {reason}")


def find_column(names: list[str], wanted: str, option: str) -> str:
    """The column of this name, of this name in another case, or at this position from 1."""
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold() == wanted.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ValueError(f"{option}: there is no column {quoted(wanted)}, only {listed(names)}")


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+", name))


def usable_names(header: list[str], width: int) -> list[str]:
    """A column with no name goes by its position, and a repeated name gets its position added.

    So do "*" and "^...$", which polars would take as patterns.
    """
    names: dict[str, None] = {}
    for k, name in enumerate(header + [""] * (width - len(header)), 1):
        name = name or f"column_{k}"
        while name in names or name == "*" or (name[0], name[-1]) == ("^", "$"):
            name += f"_{k}"
        names[name] = None
    return list(names)


def check_size(n_rows: int, n_columns: int) -> None:
    if n_columns > MOST_COLUMNS:
        raise ValueError(
            f"it has {n_columns:,} columns, above the limit of {MOST_COLUMNS:,}; "
            "each sample must be a row"
        )
    if n_rows * n_columns > MOST_CELLS:
        raise ValueError(f"it has {n_rows * n_columns:,} cells, above the limit of {MOST_CELLS:,}")


def first_true(mask: pl.Series) -> int | None:
    return mask.arg_max() if mask.any() else None


def blanked(cells: pl.Series, markers: Iterable[str]) -> pl.Series:
    """Without padding, and with null for each marker of a missing value, in any letter case."""
    cell = pl.first().str.strip_chars(' \t\xa0"\0')
    is_marker = cell.str.to_lowercase().is_in([marker.lower() for marker in markers])
    return evaluate(cells, pl.when(~is_marker).then(cell))


def evaluate(cells: pl.Series, expression: pl.Expr) -> pl.Series:
    """The streaming engine shares one column among the cores."""
    query = cells.to_frame("cell").lazy().select(expression)
    return query.collect(engine="streaming").to_series().alias(cells.name)


def listed(names: list[str], most: int = 12) -> str:
    more = f" and {len(names) - most} more" * (len(names) > most)
    return ", ".join(map(quoted, names[:most])) + more


def _sample(cells: pl.Series) -> list[str]:
    sample = blanked(_spread(cells), NO_VALUE).drop_nulls()
    if len(sample) < CELLS_SAMPLED // 10 and len(cells) > CELLS_SAMPLED:
        sample = _spread(blanked(cells, NO_VALUE).drop_nulls())
    return sample.to_list()


def _spread(cells: pl.Series) -> pl.Series:
    if len(cells) <= CELLS_SAMPLED:
        return cells
    return cells.gather(np.linspace(0, len(cells) - 1, CELLS_SAMPLED).astype(np.int64))
