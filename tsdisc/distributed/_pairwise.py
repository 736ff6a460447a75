"""A distance matrix, block by block."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from tsdisc import distance
from tsdisc._checks import check_count
from tsdisc._optional import require
from tsdisc._series.collection import Collection
from tsdisc._typing import Floats
from tsdisc.distance._metrics import as_metric
from tsdisc.distance._pairwise import blank_matrix, copy_above_diagonal
from tsdisc.distributed._cluster import connected, n_threads

LONGEST_BLOCK = 2e9  # nanoseconds
MOST_ROWS = 2048  # a block of distances is then 32 MB
MOST_BYTES = 4e6  # of the series of one side of a block
BLOCKS_PER_THREAD = 8  # at least, where there is work for that many
QUEUED_PER_THREAD = 3


def pairwise(
    X: Any,
    Y: Any = None,
    *,
    metric: str = "dtw",
    window: int | None = None,
    condensed: bool = False,
    out: Floats | None = None,
    block_size: int | None = None,
    client: Any = None,
    **options: Any,
) -> Floats:
    """`tsdisc.distance.pairwise`, with each block of `block_size` by `block_size` on a worker.

    Only a few blocks are in memory at a time, so a memory-mapped `out` may be of any size.
    """
    measure, symmetric = as_metric(metric, window, options), Y is None
    X = Collection.of(X)
    Y = X if symmetric else Collection.of(Y, "Y")
    matrix = blank_matrix(X, Y, symmetric, condensed, out)
    cost = measure.nanoseconds_per_pair(*measure.prepare(X, Y))  # and bad input is refused here
    work = partial(distance.pairwise, metric=metric, window=window, **options)
    with connected(client) as client:
        threads = n_threads(client)
        size = _side(X, Y, cost, threads) if block_size is None else block_size
        size = check_count("block_size", size)
        tasks = (
            (top, left, X[top : top + size], None if own else Y[left : left + size])
            for top in range(0, len(X), size)
            for left in range(top if symmetric else 0, len(Y), size)
            for own in [symmetric and left == top]
        )
        for top, left, block in _finished(client, work, tasks, QUEUED_PER_THREAD * threads):
            rows, columns = slice(top, top + size), slice(left, left + size)
            if condensed:
                copy_above_diagonal(block, top, left, len(X), matrix)
                continue
            matrix[rows, columns] = block
            if symmetric:
                matrix[columns, rows] = block.T
    return matrix


def _side(X: Collection, Y: Collection, nanoseconds_per_pair: float, threads: int) -> int:
    n_pairs = len(X) * len(Y) / (2 if Y is X else 1)
    pairs = min(n_pairs / threads / BLOCKS_PER_THREAD, LONGEST_BLOCK / nanoseconds_per_pair)
    bytes_each = max(X.values.nbytes / len(X), Y.values.nbytes / len(Y))
    return math.ceil(min(math.sqrt(pairs), MOST_ROWS, MOST_BYTES / bytes_each))


def _finished(
    client: Any, work: Any, tasks: Iterator[Any], most: int
) -> Iterator[tuple[int, int, Floats]]:
    """Each block and its corner as it arrives, with at most `most` under way."""
    corners, waiting = {}, require("distributed", "dask").as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for top, left, x, y in islice(tasks, count):
            future = client.submit(partial(work, x, y), pure=False)
            corners[future.key] = top, left
            waiting.add(future)

    submit(most)
    for future in waiting:
        submit(1)
        yield *corners.pop(future.key), future.result()
