"""Piecewise aggregate approximation."""

from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count
from tsdisc._series import as_collection, as_floats, check_finite
from tsdisc._series.values import check_shape
from tsdisc._threads import map_tasks
from tsdisc._typing import Floats

SAMPLES_PER_TASK = 1 << 18


def paa(x: Any, word_length: int) -> Floats:
    """The means of `word_length` equal frames of each series.

    `x` is one series, an array (series, time[, variables]) or a list of series of any lengths.
    The frames take the place of its time axis. A sample on the border of two frames is shared
    between them. NaN is left out of a mean, and a frame with nothing else is NaN.
    """
    return frame_means(whole_series(x, "x"), check_count("word_length", word_length), name="x")


def whole_series(X: Any, name: str) -> Floats | list[Floats]:
    """One series or many as an array of their own shape, or as a list if their lengths differ."""
    if isinstance(X, list | tuple) and len(X) > 0 and np.ndim(X[0]) > 0:
        collection = as_collection(X, name)
        if np.ndim(X[0]) > 1:
            return collection
        return [x[:, 0] for x in collection] if isinstance(collection, list) else collection[..., 0]
    # The kernel finds infinite values, which spares a pass over the data here.
    values = as_floats(X, name)
    if values.ndim not in (1, 2, 3):
        raise ValueError(
            f"{name} must have the shape (time,) or (series, time[, variables]), not {values.shape}"
        )
    check_shape(values[..., 0] if values.ndim == 3 and values.size else values, name)
    return values


def frame_means(
    X: Floats | list[Floats],
    n_frames: int,
    *,
    standardize: bool = False,
    n_jobs: int = 1,
    name: str = "X",
) -> Floats:
    """PAA of the result of `whole_series`, in each series' own z-scores if `standardize`."""
    if isinstance(X, list):
        return np.concatenate([frame_means(x[None], n_frames, standardize=standardize) for x in X])
    rows = X.reshape(1, -1, 1) if X.ndim == 1 else np.atleast_3d(X)
    n_series, length, n_variables = rows.shape
    frames = np.empty((n_variables, n_series, n_frames))
    size = max(1, SAMPLES_PER_TASK // length)

    def reduce(task: tuple[int, int]) -> bool:
        variable, start = task
        part = rows[start : start + size, :, variable]
        if part.dtype != np.float64 or part.strides[1] != part.itemsize:
            part = np.ascontiguousarray(part, np.float64)
        return _kernels.paa.frame_means(part, standardize, frames[variable, start : start + size])

    tasks = [(v, start) for v in range(n_variables) for start in range(0, n_series, size)]
    if not all(map_tasks(reduce, tasks, n_jobs)):
        check_finite(X, name)
        raise ValueError(f"{name} has values too far apart to subtract")
    return (frames[0, 0], frames[0], frames.transpose(1, 2, 0))[X.ndim - 1]
