"""A file of any supported format to a table. Its first bytes tell the format."""

import io
import math
import mmap
import os
import sys
from contextlib import nullcontext

import numpy as np
import polars as pl

from tsdisc._optional import require
from tsdisc._text import count_of
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import Table, check_size, usable_names
from tsdisc.cli._reading.text import read_text

MOST_BYTES = 2 << 30
PIPED_AT_ONCE = 1 << 24
SPREADSHEET_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive; save the table as CSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save the table as CSV",
    b"\x1f\x8b": "compressed; run gunzip -c FILE | tsdisc -",
    b"\x89HDF": "HDF5; save the table as CSV, Parquet or .npy",
    b'{"': "JSON; save the table as CSV, Parquet or .npy",
    b'[{"': "JSON; save the table as CSV, Parquet or .npy",
}


def read_table(path: str, options: ReadOptions) -> Table:
    content = _bytes_of(path)
    if not content:
        raise ValueError("it is empty")
    head = content[:100]
    for start, what in OTHER_FORMATS.items():
        if head.startswith(start):
            raise ValueError(f"it is {what}")
    if head.startswith(b"PAR1") and b"\0" in head:
        table = _typed(_read_parquet(content[:]))
    elif head.startswith(np.lib.format.MAGIC_PREFIX):
        table = _typed(_read_npy(content[:]))
    else:
        content = _decoded(content, options.encoding).encode()  # polars takes UTF-8
        table = read_text(content, options)
    if table.frame.is_empty():
        raise ValueError("it has no rows of data")
    return table


def _bytes_of(path: str) -> bytes | mmap.mmap:
    """Mapping a file saves a copy of it. A pipe has no size, and cannot be mapped."""
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        size = 0 if path == "-" else os.fstat(file.fileno()).st_size
        if 0 < size <= MOST_BYTES:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        piped = io.BytesIO()
        while size <= MOST_BYTES and (piece := file.read(PIPED_AT_ONCE)):
            size += piped.write(piece)
    if size > MOST_BYTES:
        raise ValueError(f"it is above the limit of {MOST_BYTES >> 30} GiB")
    return piped.getvalue()


def _decoded(content: bytes | mmap.mmap, encoding: str | None) -> str:
    known = [encoding] if encoding else []
    dammit = require("bs4", "cli").UnicodeDammit
    return dammit(content, known, user_encodings=SPREADSHEET_ENCODINGS).unicode_markup


def _typed(frame: pl.DataFrame) -> Table:
    frame.columns = usable_names(frame.columns, frame.width)
    plain = [
        column for column in frame if not column.dtype.is_nested() and column.dtype != pl.Binary
    ]
    table = Table(pl.DataFrame(plain), range(1, len(frame) + 1), unit="row", is_typed=True)
    if n_others := frame.width - len(plain):
        table.notes.append(f"skipped {count_of(n_others, 'column')} of lists, records or bytes")
    return table


def _read_parquet(content: bytes) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(content)
        check_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ValueError(f"it is damaged Parquet: {error}") from None


def _read_npy(content: bytes) -> pl.DataFrame:
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except Exception as error:  # NumPy's header parser lets errors of many kinds through
        raise ValueError(f"it is not a plain .npy array: {error}") from None
    if array.ndim not in ((1,) if array.dtype.names else (1, 2)):
        raise ValueError(f"its shape is {array.shape}, not (time,) or (time, variables)")
    check_size(len(array), math.prod(array.shape[1:]))
    if array.dtype.names:
        columns = {name: array[name] for name in array.dtype.names}
    else:
        arrays = list(array.T) if array.ndim == 2 else [array]
        columns = dict(zip(usable_names([], len(arrays)), arrays, strict=True))
    return pl.DataFrame({name: _native(column) for name, column in columns.items()})


def _native(column: np.ndarray) -> np.ndarray:
    types = {"f": "f8", "i": "i8", "u": "u8", "b": "?", "M": "M8[us]", "m": "m8[us]", "U": "U"}
    if column.dtype.kind not in types or column.ndim > 1:
        raise ValueError(f"it holds {column.dtype}, not real numbers, dates or text")
    return column.astype(types[column.dtype.kind], copy=False)
