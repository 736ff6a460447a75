"""The square matrix of distances that every clustering and score starts from."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from tsdisc._series import as_floats
from tsdisc._typing import Floats
from tsdisc.distance import pairwise

PRECOMPUTED = "precomputed"
TILE = 256


def square_distances(X: Any, *, metric: str, **options: Any) -> Floats:
    if metric != PRECOMPUTED:
        return pairwise(X, metric=metric, **options)
    from scipy.spatial.distance import squareform

    given = as_distances(X)
    if given.ndim == 1:
        return np.asarray(squareform(given))
    if given.ndim != 2 or given.shape[0] != given.shape[1] or not given.size:
        raise ValueError(f"precomputed distances must be square or condensed, not {given.shape}")
    if not given.diagonal().any() and _is_symmetric(given):
        return np.ascontiguousarray(given)
    square = np.maximum(given, given.T)
    rounding = 1e-6 * square.max()
    if (square - given).max() > rounding or square.diagonal().max() > rounding:
        raise ValueError("precomputed distances must be symmetric, with zeros on the diagonal")
    np.fill_diagonal(square, 0)
    return np.ascontiguousarray(square)


def _is_symmetric(square: Floats) -> bool:
    """Tile by tile, so that the transposed reads stay in the cache."""
    tiles = [slice(start, start + TILE) for start in range(0, len(square), TILE)]
    pairs = combinations_with_replacement(tiles, 2)
    return all((square[a, b] == square[b, a].T).all() for a, b in pairs)


def as_distances(X: Any) -> Floats:
    given = as_floats(X, "X").astype(np.float64, copy=False)
    if given.size and not 0 <= given.min() <= given.max() < np.inf:
        raise ValueError("precomputed distances must be finite and not negative")
    return given
