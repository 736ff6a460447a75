"""Features of a discretization: how time is spent in the levels, and how it moves between them."""

from typing import Any

import numpy as np

from tsdisc._checks import check_count
from tsdisc._series import as_series, interval_table, run_starts
from tsdisc._series.axis import SECOND
from tsdisc._typing import Array, Floats
from tsdisc.features._table import FeatureTable

MOST_LEVELS = 256  # the table has a column for each pair of them


def level_features(labels: Any, n_levels: int | None = None) -> FeatureTable:
    """Each level's share of the time and mean dwell, and the rate of each transition.

    `labels` is a result of `discretize`, one array of labels or a list of them; each series gets a
    row. Time is in seconds on an axis of dates, and otherwise in the axis's units or in samples.
    Unlabelled samples and holes count as no time, and no transition crosses them.
    """
    if hasattr(labels, "intervals"):
        table = labels.intervals
        n_series = len(labels.labels) if "series" in table.dtype.names else 1
        n_levels = getattr(labels, "n_levels", None) if n_levels is None else n_levels
    else:
        table, n_series = _intervals_of(labels)
    level = table["label"]
    needed = int(level.max(initial=0)) + 1
    k = check_count(
        "n_levels", needed if n_levels is None else n_levels, least=needed, most=MOST_LEVELS
    )
    series = table["series"] if "series" in table.dtype.names else np.zeros(len(table), int)
    duration = table["duration"]
    duration = duration / SECOND if duration.dtype.kind == "m" else duration
    cell = series * k + level

    time = np.bincount(cell, duration, n_series * k).reshape(-1, k)
    visits = np.bincount(cell, minlength=n_series * k).reshape(-1, k)
    on_axis = "_time" if "start_time" in table.dtype.names else ""
    adjoins = table[f"start{on_axis}"][1:] == table[f"stop{on_axis}"][:-1]
    adjoins &= series[1:] == series[:-1]
    moves = np.bincount((cell[:-1] * k + level[1:])[adjoins], minlength=n_series * k * k)
    changes = moves.reshape(n_series, k * k)[:, ~np.eye(k, dtype=bool).ravel()]

    total = time.sum(axis=1, keepdims=True)
    names = [f"{name}_{i}" for name in ("share", "dwell") for i in range(k)]
    names += [f"rate_{i}_to_{j}" for i in range(k) for j in range(k) if i != j]
    return FeatureTable(
        np.hstack([_ratio(time, total), _ratio(time, visits), _ratio(changes, total)]), names
    )


def _intervals_of(labels: Any) -> tuple[Array, int]:
    series = as_series(labels, name="labels")
    values = np.nan_to_num(series.values[:, 0], nan=-1)
    if series.n_variables > 1:
        raise ValueError("labels must be one array of labels or a list of arrays, not a table")
    if np.any((values != np.rint(values)) | (values < -1) | (values >= MOST_LEVELS)):
        raise ValueError(f"labels must be whole numbers below {MOST_LEVELS}, or -1 for no label")
    whole = values.astype(np.int64)
    starts = run_starts(whole)
    return interval_table(series, starts, whole[starts]), len(series.offsets) - 1


def _ratio(amount: Array, per: Array) -> Floats:
    return np.asarray(amount / np.where(per > 0, per, np.inf))
