"""Containers to arrays of floats, with NaN for a missing sample."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._series.blocks import blocks
from tsdisc._typing import Floats


def is_pandas(x: Any) -> bool:
    return hasattr(x, "iloc")


def is_frame(x: Any) -> bool:
    return hasattr(x, "columns")


def is_several(x: Any) -> bool:
    """A list of arrays or Series is several series; nested plain lists are one table."""
    return isinstance(x, list | tuple) and len(x) > 0 and getattr(x[0], "shape", ()) != ()


def as_floats(x: Any, name: str = "x") -> Floats:
    """`x` in its own shape. Native float32 and float64 arrays are not copied."""
    if hasattr(x, "toarray"):
        raise TypeError(f"{name} is sparse; pass {name}.toarray()")
    try:
        array = np.asarray(x)
        if array.dtype.kind in "cmM":
            what = "Complex data" if array.dtype.kind == "c" else "Dates or durations"
            raise ValueError(f"{what} not supported")
        if array.dtype == object and is_pandas(x):
            array = x.to_numpy(dtype=object, na_value=np.nan)
        if array.dtype not in (np.float32, np.float64) or not array.flags.aligned:
            array = array.astype(np.float64)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    return np.where(x.mask, np.nan, array) if isinstance(x, np.ma.MaskedArray) else array


def check_finite(values: Floats, name: str = "x") -> bool:
    """Refuse infinity, naming its position. Returns whether any value is missing."""
    if values.size == 0:
        return False
    has_missing = has_infinite = False
    for row in _as_rows(values):
        found = _kernels.finite.scan(row)
        has_missing, has_infinite = has_missing | found[0], has_infinite | found[1]
    if has_infinite:
        position = ", ".join(map(str, np.argwhere(np.isinf(values))[0]))
        raise ValueError(f"{name}[{position}] is infinite; use NaN for a missing sample")
    return has_missing


def _as_rows(values: Floats) -> Iterable[Floats]:
    """All the values as 1-D arrays, in any order. A large strided table is never copied whole."""
    if values.flags.forc:
        return [values.ravel("K")]
    if values.size == len(values):
        return [values.reshape(-1)]
    return (values[rows].ravel() for rows in blocks(len(values)))


def check_shape(values: Floats, name: str) -> None:
    if values.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have the shape (time,) or (time, variables), not {values.shape}"
        )
    if values.ndim == 2 and values.shape[1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={values.shape}) while a minimum of 1 is required."
        )
    if len(values) == 0:
        raise ValueError(f"{name} is empty")


def as_collection(X: Any, name: str = "X") -> Floats | list[Floats]:
    """Whole series: an array (series, time, variables), or list of (time, variables) if ragged."""
    if isinstance(X, list | tuple) and len(X) > 0 and np.ndim(X[0]) > 0:
        if all(type(part) is np.ndarray and part.shape == X[0].shape for part in X):
            with suppress(ValueError):  # one check serves them all, unless it has to name one
                return as_collection(np.array(X), name)
        parts = [as_floats(part, f"{name}[{i}]") for i, part in enumerate(X)]
        for i, part in enumerate(parts):
            check_shape(part, f"{name}[{i}]")
            check_finite(part, f"{name}[{i}]")
        tables = [part.reshape(len(part), -1) for part in parts]
        check_same_width(tables, name)
        return np.array(tables) if len({len(table) for table in tables}) == 1 else tables
    values = as_floats(X, name)
    if values.ndim not in (2, 3) or values.size == 0:
        raise ValueError(
            f"{name} must be a list of series or have the shape (series, time[, variables]), "
            f"not {values.shape}"
        )
    check_finite(values, name)
    return np.atleast_3d(values)


def check_same_width(tables: list[Floats], name: str) -> None:
    for i, table in enumerate(tables):
        if table.shape[1] != tables[0].shape[1]:
            raise ValueError(
                f"{name}[{i}] has {table.shape[1]} variables, but {name}[0] has "
                f"{tables[0].shape[1]}"
            )
