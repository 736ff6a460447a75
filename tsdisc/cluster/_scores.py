"""How well labels fit the distances between the series."""

from typing import Any

import numpy as np

from tsdisc._typing import Floats, Ints
from tsdisc.cluster._distances import square_distances


def silhouette(X: Any, labels: Any, *, metric: str = "dtw", **options: Any) -> float:
    """The mean over series of (b - a) / max(a, b), from -1 to 1; higher is better.

    a is a series' mean distance to the rest of its cluster, and b that to the nearest other
    cluster. A series alone in its cluster scores 0. `options` are those of `pairwise`.
    """
    return mean_silhouette(*_labelled(X, labels, metric, options))


def dunn_index(X: Any, labels: Any, *, metric: str = "dtw", **options: Any) -> float:
    """The least distance between clusters over the greatest within one; higher is better."""
    distances, codes = _labelled(X, labels, metric, options)
    separation, diameter = np.inf, 0.0
    for code in range(codes.max() + 1):
        is_member = codes == code
        rows = distances[is_member]
        separation = min(separation, rows.min(axis=0)[~is_member].min())
        diameter = max(diameter, rows.max(axis=0)[is_member].max())
    return float(separation / diameter if diameter else np.inf if separation else 0)


def mean_silhouette(distances: Floats, codes: Ints) -> float:
    """`codes` number two or more clusters from 0, with none empty."""
    sizes, points = np.bincount(codes), np.arange(len(codes))
    means = distances @ ((codes[:, None] == np.arange(len(sizes))) / sizes)
    own_size = sizes[codes]
    within = means[points, codes] * own_size / np.maximum(own_size - 1, 1)
    means[points, codes] = np.inf
    between = means.min(axis=1)
    larger = np.maximum(within, between)
    return float(
        np.mean((between - within) / np.where((own_size > 1) & (larger > 0), larger, np.inf))
    )


def _labelled(X: Any, labels: Any, metric: str, options: dict[str, Any]) -> tuple[Floats, Ints]:
    names, codes = np.unique(np.asarray(labels), return_inverse=True)
    if len(names) < 2:
        raise ValueError(f"labels must name at least 2 clusters, not {len(names)}")
    distances = square_distances(X, metric=metric, **options)
    if np.shape(labels) != (len(distances),):
        raise ValueError(
            f"labels has the shape {np.shape(labels)}, but there are {len(distances)} series"
        )
    return distances, codes
