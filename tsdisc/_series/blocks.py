"""Work on a long series a block at a time, so that no temporary is as long as the series."""

from collections.abc import Callable, Iterator

import numpy as np

from tsdisc._typing import Bools, Ints

ROWS_IN_A_BLOCK = 1 << 16


def blocks(n_rows: int) -> Iterator[slice]:
    for start in range(0, n_rows, ROWS_IN_A_BLOCK):
        yield slice(start, min(start + ROWS_IN_A_BLOCK, n_rows))


def rows_where(test: Callable[[slice], Bools], n_rows: int) -> Ints:
    """`np.flatnonzero` of a mask that `test` makes block by block."""
    found = [rows.start + np.flatnonzero(test(rows)) for rows in blocks(n_rows)]
    return np.concatenate(found) if found else np.empty(0, np.int64)
