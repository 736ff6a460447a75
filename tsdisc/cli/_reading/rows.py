"""The rows of delimited text as a frame, by the quickest of three ways that can read them."""

import csv
import io
import re
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from tsdisc._series.blocks import blocks
from tsdisc._typing import Ints
from tsdisc.cli._reading.cells import kind_of, quoted
from tsdisc.cli._reading.dates import as_dates
from tsdisc.cli._reading.layout import Layout
from tsdisc.cli._reading.table import check_size, usable_names

HEAD_BYTES = 1 << 20


class Plain(NamedTuple):
    """The columns that look plain enough to parse while the lines are split, by position."""

    numbers: set[int]
    mark: str
    dates: dict[int, str]  # with the format of each


ALL_TEXT = Plain(set(), ".", {})


def split_rows(content: bytes, layout: Layout, plain: Plain) -> tuple[pl.DataFrame, range | Ints]:
    """The frame and the line of each row. If any plain column is not so, all are left as text."""
    head = content[:HEAD_BYTES]
    start = sum(map(len, head.splitlines(keepends=True)[: layout.first_row]))
    # Quotes, and lines that end in a bare carriage return, are for the careful ways.
    if plain.numbers and content.find(b'"', start) < 0 and not re.search(rb"\r[^\n]", head):
        frame = _split_lines(content, layout, plain)
        if frame is not None and (plain.mark == "." or _points_are_in_text(content, start, frame)):
            return frame, _line_numbers(frame, layout)
    content = _tidied(content, layout)
    frame = _split_lines(content, layout, ALL_TEXT)
    if frame is not None:
        return frame, _line_numbers(frame, layout)
    return _split_irregular_rows(content.decode(), layout)


def _points_are_in_text(content: bytes, start: int, frame: pl.DataFrame) -> bool:
    """Among decimal commas 1.234 is a thousand and more, but polars would read it as a fraction."""
    n_points = _count(content, ".") - content.count(b".", 0, start)
    counts = (c.str.count_matches(".", literal=True).sum() for c in frame if c.dtype == pl.String)
    return not n_points or n_points == sum(counts)


def _count(content: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    codes, code = np.frombuffer(content, np.uint8), ord(character)
    return sum(int(np.count_nonzero(codes[block] == code)) for block in blocks(len(codes)))


def _line_numbers(frame: pl.DataFrame, layout: Layout) -> range:
    return range(layout.first_row + 1, layout.first_row + 1 + len(frame))


def _tidied(content: bytes, layout: Layout) -> bytes:
    """With one kind of line end, and one space between cells that spaces separate."""
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if layout.separator != " ":
        return content
    text = pl.Series([content.decode()]).str.replace_all(r"(?m)^[ \t]+|[ \t]+$", "")
    return text.str.replace_all(r"[ \t]{2,}|\t", " ").item().encode()


def _split_lines(content: bytes, layout: Layout, plain: Plain) -> pl.DataFrame | None:
    """None unless each line gives one row."""
    n_lines = _count(content, "\n") + (content[-1:] != b"\n") - layout.first_row
    check_size(n_lines, layout.width)
    names = usable_names([], layout.width)
    schema = {n: pl.Float64 if k in plain.numbers else pl.String for k, n in enumerate(names)}
    dates = [as_dates(pl.nth(k), form, strict=True) for k, form in plain.dates.items()]
    try:
        scan = pl.scan_csv(
            content,
            has_header=False,
            skip_lines=layout.first_row,
            separator=layout.separator,
            schema=schema,
            # R's missing value. Not in the first column, or a row of them would seem empty.
            null_values={names[k]: "NA" for k in plain.numbers - {0}} or None,
            decimal_comma=plain.mark == ",",
        )
        frame = scan.with_columns(dates).collect(engine="streaming")
    except pl.exceptions.PolarsError:
        return None
    return frame if len(frame) == n_lines else None


def _split_irregular_rows(text: str, layout: Layout) -> tuple[pl.DataFrame, Ints]:
    """Slow, but it can say which line is at fault."""
    body = islice(io.StringIO(text), layout.first_row, None)
    reader = csv.reader(body, delimiter=layout.separator, skipinitialspace=True, strict=True)
    columns: list[list[str | None]] = [[] for _ in range(layout.width)]
    lines = [layout.first_row + 1]
    try:
        for row in reader:
            if any(cell.strip() for cell in row[layout.width :]):
                raise ValueError(
                    f"line {lines[-1]} has {len(row)} cells, but the table has {layout.width}: "
                    f"{quoted(layout.separator.join(row))}; mend it, or pass --separator"
                )
            if layout.first_row + reader.line_num > lines[-1]:
                _check_no_row_inside(row, layout)
            for k, column in enumerate(columns):
                column.append(row[k] if k < len(row) else None)
            lines.append(layout.first_row + reader.line_num + 1)
    except csv.Error as error:
        raise ValueError(f"line {lines[-1]} has a quote out of place ({error})") from None
    frame = pl.DataFrame([pl.Series(str(k), cells, pl.String) for k, cells in enumerate(columns)])
    return frame, np.array(lines[:-1], np.int64)


def _check_no_row_inside(row: list[str], layout: Layout) -> None:
    """Two stray quotes would make one cell of the rows between them."""
    for line in (line for cell in row for line in cell.split("\n")[1:]):
        cells = line.split(layout.separator)
        if len(cells) == layout.width and {*map(kind_of, cells)} & {"number", "date"}:
            raise csv.Error(f"it swallows the row {quoted(line)}")
