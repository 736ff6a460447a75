"""One long table that holds several series, told apart by a key in each row."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsdisc._series.codes import factorized, is_missing
from tsdisc._series.symbols import as_array
from tsdisc._typing import Array, Ints


@dataclass(frozen=True)
class Groups:
    """Group i has the key `keys[i]` and the user's rows `rows[offsets[i]:offsets[i + 1]]`."""

    keys: list[Any]  # in the order of their first rows; tuples if there are several columns
    names: list[Any]  # of the columns of keys
    rows: Ints
    offsets: Ints

    @classmethod
    def of(cls, columns: list[Any], n_rows: int) -> Self:
        found = [_checked_codes(column, n_rows) for column in columns]
        codes, keys = found[0]
        if len(found) > 1:
            keys = [(key,) for key in keys]
            for more_codes, more in found[1:]:
                codes, pairs = factorized(codes * len(more) + more_codes)
                keys = [(*keys[pair // len(more)], more[pair % len(more)]) for pair in pairs]
        # NumPy sorts small integers by radix.
        rows = np.argsort(codes.astype(np.min_scalar_type(len(keys))), kind="stable")
        names = [getattr(column, "name", None) for column in columns]
        return cls(keys, names, rows, np.append(0, np.cumsum(np.bincount(codes))))

    def rows_of(self, i: int) -> Ints:
        return self.rows[self.offsets[i] : self.offsets[i + 1]]

    def key_columns(self) -> list[Array]:
        """The keys, in an array for each of `names`."""
        columns = [self.keys] if len(self.names) == 1 else zip(*self.keys, strict=True)
        return [as_array(list(column)) for column in columns]

    def scatter(self, by_group: Array) -> Array:
        """Back to the user's order of rows."""
        by_row = np.empty_like(by_group)
        by_row[self.rows] = by_group
        return by_row


def _checked_codes(column: Any, n_rows: int) -> tuple[Ints, list[Any]]:
    shape = (len(column),) if isinstance(column, list | tuple) else np.shape(column)
    if shape != (n_rows,):
        raise ValueError(f"by has the shape {shape}, but there are {n_rows} samples")
    codes, keys = factorized(column)
    for code, key in enumerate(keys):
        if is_missing(key):
            raise ValueError(f"by[{np.argmax(codes == code)}] is missing: every row needs a key")
    return codes, keys
