"""A column of any values as whole numbers, by the quickest way that its container has."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np

from tsdisc._series.values import is_pandas
from tsdisc._typing import Ints


def factorized(column: Any) -> tuple[Ints, list[Any]]:
    """The distinct values in the order of their first rows, and each row's place among them."""
    if is_pandas(column) or hasattr(column, "nlevels"):
        codes, distinct = column.factorize(use_na_sentinel=False)
        return codes, distinct.tolist()
    if hasattr(column, "replace_strict"):  # polars
        distinct = column.unique(maintain_order=True)
        places = column.replace_strict(distinct, np.arange(len(distinct)), return_dtype=int)
        return places.to_numpy(), distinct.to_list()
    if isinstance(column, list | tuple):
        return _one_by_one(column)
    column = np.asarray(column)
    if column.dtype == object:
        return _one_by_one(column.tolist())
    if column.dtype.kind in "mM":
        column = column.astype(f"{column.dtype.kind}8[us]")  # finer ones list as integers
    starts = run_starts(column)
    codes, distinct = _one_by_one(column[starts].tolist())
    return codes.repeat(np.diff(starts, append=len(column))), distinct


def run_starts(labels: Any) -> Ints:
    """The first position of each run of equal labels."""
    return np.append(0, np.flatnonzero(labels[1:] != labels[:-1]) + 1)


def is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _one_by_one(values: Iterable[Any]) -> tuple[Ints, list[Any]]:
    places: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(places.__getitem__, values), np.int64), list(places)
