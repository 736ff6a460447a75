"""The stretches of a long series that a pattern warps onto best."""

import math
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count
from tsdisc._series import Series, as_series
from tsdisc._typing import Array, Floats
from tsdisc.distance._dtw import as_limit, mended

MATCH = np.dtype([("start", np.int64), ("stop", np.int64), ("distance", np.float64)])
ROUNDING = 1e-11  # between the sums of one path taken forward and backward


def dtw_matches(
    pattern: Any, x: Any, n_matches: int | None = 1, *, cutoff: float | None = None
) -> Array:
    """A table (start, stop, distance) of the stretches of `x` nearest to `pattern`, best first.

    Each is the best that overlaps none before it and spans no hole in the recording. The search
    ends after `n_matches`, or at the first distance above `cutoff`.
    """
    wanted = math.inf if n_matches is None else check_count("n_matches", n_matches)
    limit = as_limit(cutoff)
    shape, _ = mended(_one_series(pattern, "pattern").values, "pattern")
    series = _one_series(x, "x")
    if shape.shape[1] != series.n_variables:
        raise ValueError(f"pattern has {shape.shape[1]} variables, but x has {series.n_variables}")
    values, offset = mended(series.values, "x")

    # The best distance of a stretch that ends at each sample: infinite where none may end.
    ending_at = np.full(len(values), np.inf)
    spans = np.clip(series.spans - offset, 0, len(values))
    for start, stop in spans:
        ending_at[start:stop] = _prefix_distances(shape, values[start:stop], free_start=True)
    edges = np.unique(spans)  # that no match may cross

    found: list[tuple[int, int, float]] = []
    while len(found) < wanted:
        stop = int(ending_at.argmin()) + 1
        distance = ending_at[stop - 1]
        if distance > limit or distance == np.inf:
            break
        at = np.searchsorted(edges, stop)
        free_start, free_stop = edges[at - 1], edges[at]
        start = stop - _length_of_match(shape, values[free_start:stop], distance)
        found.append((start + offset, stop + offset, distance))
        ending_at[start:stop] = np.inf
        _start_afresh(shape, values[stop:free_stop], ending_at[stop:free_stop])
        edges = np.insert(edges, at, (start, stop))

    table = np.array(found, MATCH)
    if series.axes and series.axes[0].newest_first:
        table["start"], table["stop"] = len(series) - table["stop"], len(series) - table["start"]
    return table


def _one_series(x: Any, name: str) -> Series:
    series = as_series(x, name=name)
    if series.is_list:
        raise ValueError(f"{name} must be one series, not a list of them")
    return series


def _prefix_distances(pattern: Floats, values: Floats, *, free_start: bool) -> Floats:
    out = np.empty(len(values))
    if len(values):
        _kernels.dtw_pair.prefix_distances(
            np.ascontiguousarray(pattern), np.ascontiguousarray(values), free_start, out
        )
    return out


def _length_of_match(pattern: Floats, before: Floats, distance: float) -> int:
    """Warp backward from the end of the match, ever further, until its distance is reached."""
    reach = len(pattern)
    while True:
        reach *= 2
        distances = _prefix_distances(pattern[::-1], before[::-1][:reach], free_start=False)
        if distances.min() <= distance * (1 + ROUNDING) or reach >= len(before):
            return int(distances.argmin()) + 1


def _start_afresh(pattern: Floats, after: Floats, ending_at: Floats) -> None:
    """Bar the paths that began before `after`.

    Best paths do not cross, so once one distance is unchanged, so are all that follow it.
    """
    reach = len(pattern)
    while len(after):
        reach *= 2
        distances = _prefix_distances(pattern, after[:reach], free_start=True)
        settled = reach >= len(after) or distances[-1] == ending_at[reach - 1]
        ending_at[:reach] = distances
        if settled:
            return
