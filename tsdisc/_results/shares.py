"""How the time of a discretization divides among its levels."""

from typing import Any

import numpy as np

from tsdisc._series.axis import as_ticks
from tsdisc._series.intervals import as_table
from tsdisc._series.symbols import as_array
from tsdisc._typing import Array


def level_table(intervals: Array, models: list[Any], per_series: bool, by_samples: bool) -> Array:
    """A row for each level of each model. With `per_series`, model i is that of series i."""
    counts = np.array([len(model.levels_) for model in models])
    firsts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(len(models)), counts)
    row = intervals["label"] + (firsts[intervals["series"]] if per_series else 0)
    durations = intervals["duration"]
    totals = np.zeros(len(owner), durations.dtype)
    np.add.at(as_ticks(totals), row, as_ticks(durations))
    weights = as_ticks(totals)
    if by_samples:
        weights = np.bincount(row, intervals["stop"] - intervals["start"], len(owner))
    n_intervals = np.bincount(row, minlength=len(owner))

    columns: dict[str, Array] = {"series": owner} if per_series else {}
    columns["label"] = np.arange(len(owner)) - firsts[owner]
    if models[0].names_ is not None:
        columns["name"] = as_array([name for model in models for name in model.names_])
    columns["level"] = np.concatenate([model.levels_ for model in models])
    with np.errstate(invalid="ignore"):
        columns["share"] = weights / np.bincount(owner, weights)[owner]
        columns |= {"duration": totals, "intervals": n_intervals}
        columns["mean_duration"] = totals / n_intervals
    return as_table(columns)
