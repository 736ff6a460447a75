"""Where new data no longer fit the levels."""

import numpy as np

from tsdisc._results.discretization import Labelling
from tsdisc._series import Series
from tsdisc._series.blocks import blocks
from tsdisc._series.holes import TYPICAL_STEPS_IN_A_HOLE
from tsdisc._typing import Bools, Ints
from tsdisc._warnings import MisfitWarning, warn
from tsdisc.hmm._fitted import MOST_MISFITS


def warn_of_misfits(series: Series, labelling: Labelling) -> None:
    n_outliers = np.count_nonzero(labelling.outliers)
    n_seen = len(series) - np.count_nonzero(series.missing)
    if n_outliers > MOST_MISFITS * n_seen or len(labelling.misfit_stretches):
        message = f"{n_outliers} of {n_seen} samples are far from every level of the model"
        warn(message, MisfitWarning)


def without_context(series: Series, outliers: Bools) -> Ints:
    """(start, stop) of the stretches of outliers that are too long to label from either side."""
    found = []
    for start, stop in series.spans.tolist() if outliers.any() else ():
        if outliers[start:stop].any():
            found.append(start + _lost_stretches(outliers[start:stop], series.missing[start:stop]))
    return np.concatenate(found) if found else np.empty((0, 2), np.int64)


def _lost_stretches(outliers: Bools, missing: Bools) -> Ints:
    """Within one span: where many outliers, or all there is, lie between two samples that fit."""
    found, start, n_open = [], 0, 0
    for rows in blocks(len(outliers)):
        if not (n_open or outliers[rows].any() or missing[rows.stop - 1]):
            start = rows.stop
            continue
        fitting = np.flatnonzero(~(outliers[rows] | missing[rows]))
        edges = np.append(start - 1, rows.start + fitting)
        wide = np.flatnonzero(np.diff(edges) > TYPICAL_STEPS_IN_A_HOLE + 1)
        flagged = rows.start + np.flatnonzero(outliers[rows])
        low, high, last = (
            np.searchsorted(flagged, at) for at in (edges[wide], edges[wide + 1], edges[-1])
        )
        lost = wide[high - low + n_open * (wide == 0) > TYPICAL_STEPS_IN_A_HOLE]
        found.append(np.column_stack([edges[lost] + 1, edges[lost + 1]]))
        start, n_open = int(edges[-1]) + 1, len(flagged) - int(last) + n_open * (not len(fitting))
    if n_open > TYPICAL_STEPS_IN_A_HOLE or start == 0:
        found.append(np.array([[start, len(outliers)]]))
    return np.concatenate(found)
