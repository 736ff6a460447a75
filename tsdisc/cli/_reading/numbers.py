"""A column of text to numbers, whichever way its decimals and thousands are marked."""

import re
import unicodedata
from collections.abc import Iterable

import polars as pl

from tsdisc.cli._reading.cells import NO_VALUE, UNIT
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import Table, blanked, evaluate, first_true

THOUSANDS = {".": ",'\u2019 ", ",": ".'\u2019 "}  # for each decimal mark


def _spelling(mark: str) -> str:
    grouped = "|".join(rf"([{between}]\d{{3}})+" for between in THOUSANDS[mark])
    fraction = rf"([{mark}]\d*)?"
    return rf"^[-+]?(\d*{fraction}([eE][-+]?\d+)?|[1-9]\d{{0,2}}({grouped}){fraction})$"


SPELLINGS = {mark: _spelling(mark) for mark in THOUSANDS}


def marks_in(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    marks: set[str] = set()
    for cell in cells:
        if "," in cell or "." not in marks:
            plain = unicodedata.normalize("NFKC", cell)
            fitting = {mark for mark, form in SPELLINGS.items() if re.match(form, plain)}
            if len(fitting) == 1 and re.search(r"\d", plain):
                marks |= fitting
    return marks


def read_numbers(table: Table, name: str, options: ReadOptions) -> pl.Series:
    """Floats with NaN or null for a missing value. Any other cell that is no number is an error."""
    if name in table.numbers:
        return table.numbers[name]
    cells = table.frame[name]
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and (
        numbers.null_count() > cells.null_count() or (options.decimal or _marks(table)) != "."
    ):
        numbers = _read_spelled(table, name, options)
    if options.missing:
        codes = pl.Series(options.missing).cast(pl.Float64, strict=False).to_list()
        numbers = numbers.set(numbers.is_in(codes).fill_null(False), None)
    if (row := first_true(numbers.is_infinite())) is not None:
        raise table.refusal(row, name, "is infinite; mend it, or pass it to --missing")
    return table.numbers.setdefault(name, numbers)


def _marks(table: Table) -> str:
    """The decimal marks that the table is known to use."""
    if not table.marks:
        samples = (cells for name, cells in table.samples.items() if table.kinds[name] == "number")
        table.marks = marks_in(cell for cells in samples for cell in cells)
    return "".join(table.marks)


def _read_spelled(table: Table, name: str, options: ReadOptions) -> pl.Series:
    cells = _without_unit(blanked(table.frame[name], [*NO_VALUE, *options.missing]))
    readings = {mark: _with_mark(cells, mark) for mark in options.decimal or ".,"}
    fewest = min(numbers.null_count() for numbers in readings.values())
    readings = {
        mark: numbers for mark, numbers in readings.items() if numbers.null_count() == fewest
    }
    numbers, *others = readings.values()
    if (row := first_true(numbers.is_null() & cells.is_not_null())) is not None:
        hint = "--header" if row == 0 and not table.has_header else "it to --missing"
        raise table.refusal(row, name, f"is not a number; mend it, or pass {hint}")
    if others and (row := first_true(numbers != others[0])) is not None:
        if (marks := _marks(table)) in readings:
            return readings[marks]
        if "," in cells[row] or marks or _is_like_thousands(cells):
            reason = "could have decimals or thousands; pass --decimal . or --decimal ,"
            raise table.refusal(row, name, reason)
    return numbers


def _is_like_thousands(cells: pl.Series) -> bool:
    """No program writes both 740 and 1.120 as decimals."""
    return cells.str.contains(r"^-?[1-9]\d*$").any() and cells.str.contains(r"\.\d\d0$").any()


def _without_unit(cells: pl.Series) -> pl.Series:
    """A unit or currency is dropped where it is that of the first cell, so mixed ones fail."""
    if cells.str.contains(r"[^\x00-\x7f]").any():
        cells = cells.str.normalize("NFKC").str.replace_all("\u2212", "-", literal=True)
    first = unicodedata.normalize("NFKC", cells.drop_nulls().first() or "")  # type: ignore[arg-type]
    if unit := re.search(rf"[$€£]|(?<=\d)\s?(?![eE][-+]?\d){UNIT}$", first):
        return cells.str.replace(unit[0].strip(), "", literal=True).str.strip_chars()
    return cells


def _with_mark(cells: pl.Series, mark: str) -> pl.Series:
    cell = pl.first()
    plain = cell.str.replace_all(f"[{THOUSANDS[mark]}]", "").str.replace(",", ".", literal=True)
    is_sound = cell.str.contains(SPELLINGS[mark] + "|(?i)^[-+]?inf(inity)?$")
    return evaluate(cells, pl.when(is_sound).then(plain.cast(pl.Float64, strict=False)))
