"""Where the table lies in a text file: its separator, its header and its first row."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from tsdisc.cli._reading.cells import Kind, is_value, kind_of, quoted, usual_kind
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import check_size

ONE_COLUMN = "\x1f"  # a separator that no file has
SEPARATORS = ("\t", ";", "|", ",", " ", ONE_COLUMN)  # the earlier wins a tie
ROWS_JUDGED = 40
UNITS = re.compile(
    r"[(\[].*[)\]]|\S{0,3}[°%/µ]\S{0,3}|-|units?|[mnk]?[smgavw]|min|k?wh|hz|a\.u\.", re.I
)
DECIMAL_AMONG_WORDS = re.compile(r"\D*\s-?\d+[.,]\d+\D*")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    first_row: int  # counted in lines from 0
    header: Row | None
    n_titles: int  # lines above the first row that are neither empty nor the header


def find_layout(lines: list[str], options: ReadOptions) -> Layout:
    """From the first lines of the file."""
    lines = [""] * (options.skip or 0) + lines[options.skip :]
    filled = [i for i, line in enumerate(lines) if line.strip(" \t,;|")]
    if not filled:
        raise ValueError("it is empty" + " below the lines of --skip" * bool(options.skip))
    # Titles and headers are at the top, so the later lines show what a row is like.
    body = [lines[i] for i in filled[len(filled) // 2 :][-ROWS_JUDGED:]]
    wordy = [lines[i] for i in filled[: len(filled) // 2 + 1] if not re.search(r"\d", lines[i])]
    heading = wordy[-1] if wordy and len(wordy) <= len(filled) // 2 else lines[filled[0]]
    separator = options.separator or _separator(heading, body, options)
    rows = {i: split(lines[i], separator) for i in filled}
    body_rows = [split(line, separator) for line in body]
    width = Counter(map(len, body_rows)).most_common(1)[0][0]
    check_size(0, width)
    kinds = [usual_kind(row[k] for row in body_rows if k < len(row)) for k in range(width)]

    if options.header is False:
        header, first_row = None, filled[0]
    elif options.header and (options.skip is not None or not _find_header(rows, kinds)[0]):
        header, first_row = rows[filled[0]], filled[0] + 1
    else:
        header, first_row = _find_header(rows, kinds)
    n_titles = sum(i < first_row for i in filled) - (header is not None)
    if header and separator == " ":
        header = _spaced_header(header, width)
    elif header:
        header = [header[0].lstrip("#% ") or header[0], *header[1:]]
    if header and len(header) == width - 1 and kinds[-1] != "empty":
        header = ["", *header]  # R gives its row names no heading
    return Layout(separator, max(width, len(header or ())), first_row, header, n_titles)


def split(line: str, separator: str) -> Row:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _separator(top: str, body: list[str], options: ReadOptions) -> str:
    """One that splits the heading like the rows, or else rows into the most numbers and dates."""

    def merit(separator: str) -> tuple[bool, float]:
        rows = [split(line, separator) for line in body]
        width, n_even = Counter(map(len, rows)).most_common(1)[0]
        values = sum(len(cell) + 1 for row in rows for cell in row[:100] if is_value(cell))
        has_text = any(kind_of(cell) == "text" for row in rows for cell in row[:100])
        if separator == " " and has_text and not values:
            return False, 0  # labels such as "light rain"
        splits = width > 1 and (2 * n_even > len(rows) or separator in top)
        return splits or separator == ONE_COLUMN, values

    merits = {separator: merit(separator) for separator in SEPARATORS}
    most = max(values for splits, values in merits.values() if splits)
    good = [s for s, (splits, values) in merits.items() if splits and values >= 0.6 * most]
    if not any(map(is_value, split(top, good[0]))):
        widths = {s: {len(split(line, s)) for line in [top, *body]} for s in SEPARATORS[:4]}
        good = [s for s, found in widths.items() if len(found) == 1 and found != {1}] or good
    if good[0] in ", " and all(kind_of(split(line, ONE_COLUMN)[0]) != "text" for line in body):
        return good[0] if _splits_values(good[0], top, body, options) else ONE_COLUMN
    return good[0]


def _splits_values(separator: str, top: str, body: list[str], options: ReadOptions) -> bool:
    """Whether lines such as "3,25" or "12 V", which could each be one value, are two."""
    if separator == " ":
        return is_value(top) or len(top.split()) == len(body[0].split())
    if not is_value(top) and "," not in top:
        return False
    if options.decimal:
        return options.decimal != ","
    rows = [line.split(",") for line in body]
    if any(len(row) != 2 or re.match(r"0\d", row[1]) for row in rows):
        return all(len(row) > 2 for row in rows)
    if not is_value(top):
        return True
    if all(
        a.isdecimal() and b.isdecimal() and int(a) < int(b) for (a, _), (b, _) in pairwise(rows)
    ):
        return True
    raise ValueError(
        f"{quoted(body[0])} could be two columns or one number with a decimal comma; "
        "pass --separator , or --decimal ,"
    )


def _find_header(rows: dict[int, Row], kinds: list[Kind]) -> tuple[Row | None, int]:
    """The header is the last row of words above the first that has values where the body has."""
    top = min(rows)
    expected = {k: kind for k, kind in enumerate(kinds) if kind in ("number", "date")}
    if not expected:
        recurring = {cell for i, row in rows.items() if i > top for cell in row}
        return (None, top) if recurring & ({*rows[top]} - {""}) else (rows[top], top + 1)

    def found(row: Row) -> dict[int, Kind]:
        cells = {k: kind_of(row[k]) for k in expected if k < len(row)}
        return {k: kind for k, kind in cells.items() if kind != "empty"}

    full = {i: row for i, row in rows.items() if len(row) >= max(*expected, min(len(kinds), 2))}
    sound = (i for i, row in full.items() if found(row) and found(row).items() <= expected.items())
    first_sound = next(sound, top)
    # A title fills the first cell alone.
    above = [
        i for i, row in full.items() if i < first_sound and (any(row[1:]) or not max(expected))
    ]
    later = [row for i, row in rows.items() if i >= first_sound][:ROWS_JUDGED]
    categories = {(k, c) for row in later for k, c in enumerate(row) if c and k not in expected}

    def is_wordy(row: Row) -> bool:
        """And not a row of data that has a value missing or mistyped."""
        cells = found(row)
        is_mistyped = all(DECIMAL_AMONG_WORDS.fullmatch(row[k]) for k in cells)
        return {*cells.values()} == {"text"} and not (is_mistyped or categories & {*enumerate(row)})

    def has_numbers_as_names(row: Row) -> bool:
        return found(row).get(0) == "text" and not re.search(r"\d", row[0])

    headers = [i for i in above if is_wordy(rows[i])]
    headers = headers or [i for i in above if has_numbers_as_names(rows[i])]
    if not headers:
        if _numbers_its_columns(rows, first_sound):
            return rows[first_sound], first_sound + 1
        return None, min([*above, first_sound])
    last = headers[-1]
    if last - 1 in headers and _holds_units(rows[last]):
        last -= 1
    below = rows.get(last + 1, [])
    return rows[last], last + 1 + (_holds_units(below) and not categories & {*enumerate(below)})


def _holds_units(row: Row) -> bool:
    kinds = {*map(kind_of, row)} - {"empty"}
    if kinds != {"text"} and (kinds or len(row) < 2 or {*row} - {""} != {"-"}):
        return False
    return 2 * sum(not cell or bool(UNITS.fullmatch(cell)) for cell in row) >= len(row)


def _numbers_its_columns(rows: dict[int, Row], at: int) -> bool:
    """pandas heads unnamed columns with 0, 1, ..., and its index with nothing."""
    names = rows[at][1:] if rows[at][0] == "" else rows[at]
    has_fractions = all("." in cell for cell in rows.get(at + 1, [""])[-len(names) :])
    counts = names == [str(k) for k in range(len(names))]
    return counts and (rows[at][0] == "" or (len(names) > 1 and has_fractions))


def _spaced_header(words: Row, width: int) -> Row:
    """Without a comment mark, and with a unit in brackets joined to its name."""
    line = " ".join(words).lstrip("#% ")
    names = re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", line)
    return words if len(words) == width and len(names) != width and words[0] not in "#%" else names
