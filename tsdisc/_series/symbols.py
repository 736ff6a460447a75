"""Columns of labels of any kind, as codes 0, 1, ... with NaN for a missing one."""

import re
from numbers import Number
from typing import Any

import numpy as np

from tsdisc._series.codes import factorized, is_missing
from tsdisc._series.values import as_floats, is_frame
from tsdisc._typing import Array, Floats

MOST_SYMBOLS = 100_000
FEW_SYMBOLS = 20  # so few are categories, whatever they look like
NUMBER = re.compile(r"\s*[-+]?\d*[.,]?\d+([eE][-+]?\d+)?\s*")


def split_columns(x: Any) -> list[Any]:
    if is_frame(x):
        return [x[name] for name in x.columns]
    if hasattr(x, "toarray"):
        raise TypeError("the data are sparse; pass their .toarray()")
    if isinstance(x, np.ma.MaskedArray):
        x = np.where(x.mask, None, x.data.astype(object))  # type: ignore[call-overload]
    if not hasattr(x, "dtype"):
        found = np.asarray(x)  # NumPy would turn the numbers and NaN among text into text
        x = np.array(x, object) if found.dtype.kind in "US" else found
    if len(x.shape) not in (1, 2) or 0 in x.shape:
        as_table = "(time,) or (time, variables)"
        raise ValueError(f"the data must be of the shape {as_table} and not empty: {np.shape(x)}")
    return [x] if len(x.shape) == 1 else list(x.T)


def holds_symbols(column: Any, is_among_others: bool) -> bool:
    """Whether a column is of categories by its type: text or a categorical.

    Truth values are the numbers 0 and 1, unless they are one of several columns of a frame.
    """
    kind = str(column.dtype).lower()
    if kind.startswith("bool"):
        return is_among_others
    if kind.startswith(("cat", "enum", "str", "<u", "|s")):
        return True
    values = np.asarray(column)
    return values.dtype == object and any(
        is_among_others
        if isinstance(value, bool | np.bool_)
        else not (isinstance(value, Number) or is_missing(value))
        for value in values
    )


def find_symbols(column: Any) -> list[Any]:
    """The distinct labels, sorted, or in the order of an ordered categorical."""
    if _are_small_whole_numbers(column, MOST_SYMBOLS):
        return np.flatnonzero(np.bincount(np.asarray(column, np.intp))).tolist()
    distinct = np.unique(column).tolist() if _kind(column) in "biuf" else factorized(column)[1]
    found = [_plain(value) for value in distinct if not is_missing(value)]
    if len(found) > MOST_SYMBOLS:
        raise ValueError(f"a column has {len(found)} categories, above the limit of {MOST_SYMBOLS}")
    if any(isinstance(symbol, complex) for symbol in found):
        raise ValueError("Complex data not supported")
    if getattr(column.dtype, "ordered", False) or str(column.dtype).startswith("Enum"):
        return sorted(found, key=list(column.dtype.categories).index)
    return sorted(found, key=lambda s: (0, s, "") if isinstance(s, Number) else (1, 0, str(s)))


def check_categories(symbols: list[Any], n_samples: int, name: Any) -> None:
    """Refuse text that was hardly meant as categories: no level would be found in it."""
    texts = [symbol for symbol in symbols if isinstance(symbol, str)]
    if len(texts) <= FEW_SYMBOLS:
        return
    if 2 * sum(bool(NUMBER.fullmatch(text)) for text in texts) > len(texts):
        raise ValueError(
            f"column {name!r} holds numbers as text; convert it, as pandas.to_numeric does, or "
            "give its categories as integers to a CategoricalHMM"
        )
    if len(texts) > 0.9 * n_samples:
        raise ValueError(f"column {name!r} has another text in nearly every row; leave it out")


def encode(column: Any, symbols: list[Any]) -> Floats:
    """The position of each label in `symbols`. A label that is not there is an error."""
    if symbols == list(range(len(symbols))) and _are_small_whole_numbers(column, len(symbols)):
        return as_floats(column)
    if _kind(column) in "biuf":
        distinct = np.unique(column)
        places, labels = np.searchsorted(distinct, column), distinct.tolist()
    else:
        places, labels = factorized(column)
    return np.array(list(map(Codes(symbols).__getitem__, labels)))[places]


class Codes(dict[Any, float]):
    def __init__(self, symbols: list[Any]) -> None:
        super().__init__(zip(symbols, map(float, range(len(symbols))), strict=True))

    def __missing__(self, label: Any) -> float:
        if is_missing(label):
            return np.nan
        known = ", ".join(map(repr, list(self)[:10])) + ", ..." * (len(self) > 10)
        raise ValueError(f"the symbol {label!r} is not one that the model knows ({known})")


def as_array(symbols: list[Any]) -> Array:
    """The symbols in a typed array if they are all of one plain type, else as objects."""
    if {*map(type, symbols)} in ({str}, {int}, {float}, {bool}):
        return np.array(symbols)
    return np.fromiter(symbols, object, len(symbols))


def _kind(column: Any) -> str:
    """NumPy's letter for the type, and "O" for the types of other libraries."""
    return column.dtype.kind if isinstance(column.dtype, np.dtype) else "O"


def _are_small_whole_numbers(column: Any, stop: int) -> bool:
    return _kind(column) in "iu" and column.min() >= 0 and column.max() < stop


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label
