"""Where a recording breaks off: at a long wait from one sample that was seen to the next."""

import numpy as np

from tsdisc._series.axis import Axis, spread_rows, typical
from tsdisc._series.blocks import ROWS_IN_A_BLOCK, blocks
from tsdisc._typing import Bools, Floats, Ints

TYPICAL_STEPS_IN_A_HOLE = 50
WAITS_OF_A_SLOWER_RATE = 5  # this many long waits in a row are a slower rate, not holes
BLOCKS_PROBED = 16
SLACK = 1 + 1e-9


def unbroken_spans(axis: Axis | None, missing: Bools, max_gap: float | None) -> Ints:
    """(start, stop) of each stretch of one sequence in which no wait is longer than `max_gap`."""
    n_samples, has_missing = len(missing), bool(missing.any())
    if has_missing and missing.all():
        return np.empty((0, 2), np.int64)
    longest = max_gap or TYPICAL_STEPS_IN_A_HOLE * _typical_wait(axis, missing, has_missing)
    find = _long_waits_among_seen if has_missing else _long_waits
    first, holes, last = find(axis, missing, longest * SLACK)
    if max_gap is None and len(holes) >= WAITS_OF_A_SLOWER_RATE:
        holes = holes[~_are_a_slower_rate(axis, holes)]
    if has_missing:
        # Missing samples at either end belong to the recording unless they are a long gap.
        lead, _, tail = np.diff(_elapsed(axis, np.array([0, first, last, n_samples - 1])))
        first, last = first if lead > longest else 0, last if tail > longest else n_samples - 1
    spans = np.concatenate([[first], holes.ravel(), [last]]).reshape(-1, 2)
    spans[:, 1] += 1
    return spans


def has_no_hole(axis: Axis, max_gap: float | None) -> bool:
    """A quick test for a sequence with no missing samples. False may mean that it is not known."""
    return axis.longest_step <= (max_gap or TYPICAL_STEPS_IN_A_HOLE * axis.step)


def _elapsed(axis: Axis | None, rows: slice | Ints) -> Floats | Ints:
    if axis is not None:
        return axis.elapsed_at(rows)
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows


def _typical_wait(axis: Axis | None, missing: Bools, has_missing: bool) -> float:
    if not has_missing:
        return 1.0 if axis is None else axis.step
    in_use = [rows for rows in blocks(len(missing)) if not missing[rows].all()]
    probed = np.array([rows.start for rows in in_use])[spread_rows(len(in_use), BLOCKS_PROBED)]
    found = [start + np.flatnonzero(~missing[start : start + ROWS_IN_A_BLOCK]) for start in probed]
    seen = np.concatenate(found)
    rows = spread_rows(len(seen) - 1)
    return typical(np.subtract(_elapsed(axis, seen[1:][rows]), _elapsed(axis, seen[:-1][rows])))


def _long_waits(axis: Axis | None, missing: Bools, longest: float) -> tuple[int, Ints, int]:
    """The first sample, the samples on either side of each long wait, and the last sample."""
    found = [np.empty(0, np.int64)]
    for rows in blocks(len(missing) - 1):
        elapsed = _elapsed(axis, slice(rows.start, rows.stop + 1))
        found.append(rows.start + np.flatnonzero(elapsed[1:] - elapsed[:-1] > longest))
    return 0, np.concatenate(found)[:, None] + np.arange(2), len(missing) - 1


def _long_waits_among_seen(
    axis: Axis | None, missing: Bools, longest: float
) -> tuple[int, Ints, int]:
    first = int(missing.argmin())
    found, seen = [], np.array([first])
    for rows in blocks(len(missing)):
        seen = np.append(seen[-1], rows.start + np.flatnonzero(~missing[rows]))
        before = np.flatnonzero(np.diff(_elapsed(axis, seen)) > longest)
        found.append(seen[before[:, None] + np.arange(2)])
    return first, np.concatenate(found), int(seen[-1])


def _are_a_slower_rate(axis: Axis | None, holes: Ints) -> Bools:
    """A logger that slows down leaves no hole, unless a wait is long at its new rate too."""
    waits = _elapsed(axis, holes[:, 1]) - _elapsed(axis, holes[:, 0])
    row = np.cumsum(np.append(0, holes[1:, 0] != holes[:-1, 1]))
    sizes = np.bincount(row)
    medians = waits[np.lexsort((waits, row))][np.cumsum(sizes) - 1 - sizes // 2]
    return (sizes[row] >= WAITS_OF_A_SLOWER_RATE) & (
        waits <= TYPICAL_STEPS_IN_A_HOLE * medians[row]
    )
