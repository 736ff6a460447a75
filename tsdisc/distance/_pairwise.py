"""Distance matrices and nearest neighbours, computed in tiles on threads."""

import math
from typing import Any, NamedTuple

import numpy as np

from tsdisc._checks import check_count, check_output
from tsdisc._progress import progress_bar
from tsdisc._series.collection import Collection
from tsdisc._threads import check_cancelled, map_tasks
from tsdisc._typing import Floats, Ints
from tsdisc.distance._memory import check_fits
from tsdisc.distance._metrics import as_metric

SHORTEST_TASK, LONGEST_TASK = 1e6, 2e8  # nanoseconds
FULL_LANES = 8  # the sides of a tile are multiples of this
MOST_ROWS, MOST_COLUMNS = 256, 1024


class Neighbors(NamedTuple):
    distances: Floats  # (series, neighbours), nearest first
    indices: Ints


def pairwise(
    X: Any,
    Y: Any = None,
    *,
    metric: str = "dtw",
    window: int | None = None,
    condensed: bool = False,
    progress: bool = False,
    n_jobs: int = 1,
    out: Floats | None = None,
    **options: Any,
) -> Floats:
    """The distance from each series of `X` to each of `Y`, or to each other series of `X`.

    Series come as (series, time[, variables]) or as a list. `metric` is "dtw" (with `window`),
    "euclidean", "correlation", "autocorrelation" (`n_lags`), "ar" (`order`), "spectral"
    (`n_bands`) or "sax" (`word_length`, `alphabet_size`). `condensed` gives the upper triangle
    as a vector, in SciPy's order. `out` is a float64 array to fill, which may be memory-mapped.
    """
    measure, symmetric = as_metric(metric, window, options), Y is None
    X = Collection.of(X)
    Y = X if symmetric else Collection.of(Y, "Y")
    n, m = len(X), len(Y)
    n_pairs = n * (n - 1) // 2 if symmetric else n * m
    matrix = blank_matrix(X, Y, symmetric, condensed, out)
    x, y = measure.prepare(X, Y)
    height, width = _tile_shape(n, m, measure.nanoseconds_per_pair(x, y))

    def fill(corner: tuple[int, int]) -> None:
        top, left = corner
        rows, columns = slice(top, min(top + height, n)), slice(left, min(left + width, m))
        tile = (
            np.empty((rows.stop - top, columns.stop - left)) if condensed else matrix[rows, columns]
        )
        measure.block(x[rows], y[columns], tile)
        on_diagonal = len(tile) if symmetric and left == top else 0
        if condensed:
            copy_above_diagonal(tile, top, left, n, matrix)
        elif symmetric:
            matrix[left + on_diagonal : columns.stop, rows] = tile[:, on_diagonal:].T
        advance(tile.size - on_diagonal * (on_diagonal + 1) // 2)

    corners = [
        (top, left)
        for top in range(0, n, height)
        for left in range(top + (width == 1) if symmetric else 0, m, width)
    ]
    with progress_bar(progress, n_pairs, "pairs") as advance:
        map_tasks(fill, corners, n_jobs)
    return matrix


def nearest(
    X: Any,
    Y: Any,
    n_neighbors: int = 1,
    *,
    metric: str = "dtw",
    window: int | None = None,
    progress: bool = False,
    n_jobs: int = 1,
    **options: Any,
) -> Neighbors:
    """For each series of `X`, its nearest in `Y`: exactly those that `pairwise` ranks first.

    No matrix is kept, and DTW skips or abandons the pairs that cannot win. The lower index wins a
    tie.
    """
    measure = as_metric(metric, window, options)
    X, Y = Collection.of(X), Collection.of(Y, "Y")
    n, m = len(X), len(Y)
    if check_count("n_neighbors", n_neighbors) > m:
        raise ValueError(f"n_neighbors is {n_neighbors}, but {Y.name} has only {m} series")
    check_fits(f"the table of {n:,} x {n_neighbors:,} neighbours", 2 * n * n_neighbors, "split X")
    x, y = measure.prepare(X, Y)
    height, width = _tile_shape(n, m, measure.nanoseconds_per_pair(x, y))
    distances, indices = np.full((n, n_neighbors), np.inf), np.full((n, n_neighbors), m, np.int64)

    def search(top: int) -> None:
        rows = slice(top, top + height)
        for left in range(0, m, width):
            check_cancelled()
            measure.improve(x[rows], y[left : left + width], left, distances[rows], indices[rows])
        advance(len(distances[rows]))

    with progress_bar(progress, n, "series") as advance:
        map_tasks(search, range(0, n, height), n_jobs)
    return Neighbors(distances, indices)


def blank_matrix(
    X: Collection, Y: Collection, symmetric: bool, condensed: bool, out: Floats | None
) -> Floats:
    """Room for the distances, with those of a series from itself filled in."""
    if condensed and not symmetric:
        raise ValueError("condensed=True is for the distances within X; leave Y out")
    n, m = len(X), len(Y)
    shape = (n * (n - 1) // 2,) if condensed else (n, m)
    if out is None:
        check_fits(
            f"the {'condensed ' * condensed}{n:,} x {m:,} matrix of distances",
            math.prod(shape),
            "pass a memory-mapped array as out, or use nearest",
        )
        return np.zeros(shape)
    check_output(out, shape, np.float64, X.values, Y.values)
    if symmetric and not condensed:
        np.fill_diagonal(out, 0)
    return out


def _tile_shape(n: int, m: int, nanoseconds_per_pair: float) -> tuple[int, int]:
    """Tiles low enough to share out and to follow the diagonal, and brief enough to interrupt."""
    most_pairs = LONGEST_TASK / nanoseconds_per_pair
    if most_pairs < FULL_LANES**2 / 2:
        return 1, 1
    worth_a_task = SHORTEST_TASK / nanoseconds_per_pair / min(m, MOST_COLUMNS)
    height = _in_full_lanes(min(max(n / 32, worth_a_task), most_pairs**0.5, MOST_ROWS))
    return height, max(height, _in_full_lanes(min(most_pairs / height, MOST_COLUMNS)))


def _in_full_lanes(count: float) -> int:
    return max(1, int(count) // FULL_LANES) * FULL_LANES


def copy_above_diagonal(tile: Floats, top: int, left: int, n: int, condensed: Floats) -> None:
    for i, row in enumerate(tile, top):
        first = max(left, i + 1)
        start = i * (2 * n - i - 3) // 2 - 1  # pair (i, j) is at start + j
        condensed[start + first : start + left + len(row)] = row[first - left :]
