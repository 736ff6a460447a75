"""Delimited text to a table of cells."""

import csv
import re

import numpy as np
import polars as pl

from tsdisc._text import count_of
from tsdisc.cli._reading.cells import kind_of, quoted
from tsdisc.cli._reading.dates import only_format
from tsdisc.cli._reading.layout import ROWS_JUDGED, Layout, find_layout, split
from tsdisc.cli._reading.numbers import marks_in
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.rows import ALL_TEXT, HEAD_BYTES, Plain, split_rows
from tsdisc.cli._reading.table import Table, find_column, usable_names

HEAD_LINES = 400
MOST_FOOTERS = 5
TOTAL = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)


def read_text(content: bytes, options: ReadOptions) -> Table:
    """`content` is UTF-8."""
    lines = _head(content, HEAD_LINES + (options.skip or 0))
    try:
        layout = find_layout(lines, options)
        rows = [split(line, layout.separator) for line in lines[layout.first_row :][:ROWS_JUDGED]]
    except csv.Error as error:
        raise ValueError(f"it is not a table: {error}") from None
    names = usable_names(layout.header or [], layout.width)
    marks = marks_in(cell for row in rows for cell in row[:100])
    plain = ALL_TEXT
    # With no sign of the decimal mark, 1.120 may be a thousand and more.
    if not options.date_format and (options.decimal or marks or b"." not in content):
        by = None if options.by is None else names.index(find_column(names, options.by, "--by"))
        mark = options.decimal or ("," if "," in marks else ".")
        plain = _plain_columns(rows, layout, mark, by)
    frame, line_numbers = split_rows(content, layout, plain)
    frame.columns = names
    table = Table(frame, line_numbers, has_header=layout.header is not None, marks=marks)
    if layout.n_titles:
        table.notes.append(f"skipped {count_of(layout.n_titles, 'line')} above the table")
    _drop_empty_rows(table)
    _drop_footers(table)
    return table


def _head(content: bytes, n_lines: int) -> list[str]:
    lines = re.split(rb"\r\n?|\n", content[:HEAD_BYTES], maxsplit=n_lines)
    if len(lines) > n_lines or len(content) > HEAD_BYTES:
        del lines[-1]
    if not lines:
        raise ValueError(f"its first line is above the limit of {HEAD_BYTES:,} bytes")
    if b"\0" in lines[0]:
        raise ValueError("it is not plain text, or it needs --encoding")
    return [line.decode() for line in lines]


def _plain_columns(rows: list[list[str]], layout: Layout, mark: str, by: int | None) -> Plain:
    """Keys stay text, and so do eight digits, which may be a date."""
    if mark == "," == layout.separator or layout.separator == " ":
        return ALL_TEXT
    number = re.compile(rf"NA|NaN|nan|(?!\d{{8}}$)[-+]?\d+([{mark}]\d*)?([eE][-+]?\d+)?")
    plain = Plain(set(), mark, {})
    for k in {*range(layout.width)} - {by}:
        cells = [row[k] for row in rows if k < len(row) and row[k]]
        if cells and all(map(number.fullmatch, cells)):
            plain.numbers.add(k)
        elif cells and (form := only_format(cells[0])):
            plain.dates[k] = form
    return plain


def _drop_empty_rows(table: Table) -> None:
    """In a file of one column, a quoted empty cell is a missing sample and not an empty row."""
    rows = None  # those that are empty so far
    for cells in sorted(table.frame, key=lambda cells: cells.dtype == pl.String):
        cells = cells if rows is None else cells[rows]
        is_empty = cells.is_null()
        if cells.dtype == pl.String:
            is_blank = cells.str.strip_chars() == ""
            is_empty |= is_blank if table.frame.width > 1 else is_blank & (cells != "")
        if not is_empty.any():
            return
        rows = is_empty.arg_true() if rows is None else rows.filter(is_empty)
    kept = np.delete(np.arange(len(table.frame)), np.asarray(rows))
    if n_between := len(kept) and int(kept[-1] - kept[0]) + 1 - len(kept):
        table.notes.append(f"skipped {count_of(n_between, 'empty row')}")
    lines = table.lines
    table.lines = kept + lines.start if isinstance(lines, range) else lines[kept]
    table.frame = table.frame[kept]


def _drop_footers(table: Table) -> None:
    """A row of totals, or a remark on its own, below the last row of data."""
    for _ in range(min(MOST_FOOTERS, len(table.frame) - 2)):
        first, *others = last = ["" if c is None else str(c).strip() for c in table.frame.row(-1)]
        words = [k for k, cell in enumerate(last) if TOTAL.fullmatch(cell)]
        is_total = any(others) and any(
            (table.frame.to_series(k) == last[k]).sum() <= 1 for k in words
        )
        is_remark = (
            not any(others)
            and not re.match(r"[-+.]?\d", first)
            and kind_of(first) == "text"
            and (bool(others) or first == "```")
            and table.kinds[table.frame.columns[0]] != "text"
        )
        if not (is_total or is_remark):
            return
        shown = quoted(last[words[0]] if is_total else first)
        table.notes.append(f"skipped {table.place(-1)} ({shown}) below the table")
        table.frame, table.lines = table.frame[:-1], table.lines[:-1]
