"""tsdisc stream MODEL"""

import csv
import math
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from tsdisc._discretize import Discretizer
from tsdisc.cli._input import column_names, load_model
from tsdisc.cli._reading.cells import NO_TEXT, NO_VALUE, is_value, kind_of, quoted
from tsdisc.cli._reading.layout import ONE_COLUMN, split
from tsdisc.cli._reading.table import find_column, usable_names
from tsdisc.cli._terminal import note

LONGEST_LINE = 1 << 20


def run(options: Namespace) -> None:
    model = load_model(options.model)
    if not isinstance(model, Discretizer):
        raise ValueError("a stream is one series, but this model was fitted with --separate")
    stream = model.stream(lag=options.lag)
    lines = Lines()
    has_warned = False
    try:
        for sample in _samples(iter(lines), model, options):
            if (label := stream.update(sample)) is not None:
                _emit([label])
            if label == -1 and not stream.fits and not has_warned:
                note(f"warning: line {lines.count} is far from every level; such lines get -1")
                has_warned = True
    except (ValueError, csv.Error) as error:
        _emit(stream.flush())
        raise ValueError(f"line {lines.count}: {error}") from None
    _emit(stream.flush())


class Lines:
    """Standard input as it arrives, counted."""

    count = 0

    def __iter__(self) -> Iterator[str]:
        while line := sys.stdin.buffer.readline(LONGEST_LINE):
            self.count += 1
            if len(line) == LONGEST_LINE:
                raise ValueError(f"it is above the limit of {LONGEST_LINE:,} bytes")
            yield line.decode("utf-8-sig" if self.count == 1 else "utf-8", "replace").rstrip("\r\n")


def _emit(labels: Iterable[int]) -> None:
    for label in labels:
        sys.stdout.write(f"{label}\n")
    sys.stdout.flush()


def _samples(lines: Iterator[str], model: Discretizer, options: Namespace) -> Iterator[Any]:
    """The first line with anything in it sets the format. An empty line is a missing sample."""
    width = model.n_features_in_
    for first in lines:
        if first.strip():
            break
        yield math.nan if width == 1 else [math.nan] * width
    else:
        return
    symbols = {k: {str(s): s for s in known} for k, known in model.columns_.symbols}
    separator = options.separator or _separator(first, symbols, options)
    row = split(first, separator)
    is_header = not any(
        is_value(cell) or any(cell in known for known in symbols.values()) for cell in row
    ) and "text" in map(kind_of, row)
    places = _places(row, is_header, model, options)
    for line in lines if is_header else chain([first], lines):
        cells = split(line, separator) if '"' in line or separator == " " else line.split(separator)
        if len(cells) != len(row):
            if line.strip():
                raise ValueError(f"it has {len(cells)} cells, but the first line has {len(row)}")
            cells = [""] * len(row)
        sample = [
            _symbol(cells[place], symbols[k]) if k in symbols else _number(cells[place], options)
            for k, place in enumerate(places)
        ]
        yield sample[0] if width == 1 else sample


def _separator(line: str, symbols: dict[int, Any], options: Namespace) -> str:
    found = [mark for mark in "\t;|," if mark in line and mark != options.decimal]
    is_spaced = len(line.split()) > 1 and any(map(is_value, line.split()))
    is_symbol = any(line.strip() in known for known in symbols.values())
    return ONE_COLUMN if is_symbol else found[0] if found else " " if is_spaced else ONE_COLUMN


def _places(row: list[str], is_header: bool, model: Discretizer, options: Namespace) -> list[int]:
    """Where in a line the model's columns are."""
    names = usable_names(row if is_header else [], len(row))
    expected = column_names(model) if is_header else []
    if options.column:
        places = [names.index(find_column(names, name, "--column")) for name in options.column]
    elif expected and {*expected} <= {*names}:
        places = [names.index(name) for name in expected]
    elif len(expected) > 1:
        places = []
    else:
        places = [k for k, cell in enumerate(row) if kind_of(cell) != "date"]
    if len(places) != model.n_features_in_:
        raise ValueError(
            f"it is not clear which {model.n_features_in_} of its {len(row)} cells the model "
            "needs; pass --column for each, or --decimal ,"
        )
    return places


def _number(cell: str, options: Namespace) -> float:
    try:
        number = float(cell.replace(".", "?").replace(",", ".") if options.decimal == "," else cell)
    except ValueError:
        if cell.strip().lower() in NO_VALUE:
            return math.nan
        hint = "; pass --decimal ," * ("," in cell and not options.decimal)
        raise ValueError(f"{quoted(cell)} is not a number{hint}") from None
    if math.isinf(number):
        raise ValueError(f"{quoted(cell)} is infinite")
    return number


def _symbol(cell: str, known: dict[str, Any]) -> Any:
    cell = cell.strip()
    return known.get(cell, math.nan if cell.lower() in NO_TEXT else cell)
