"""Sorted values, which most methods cut. An edge is a position: the cut lies just below it."""

import numpy as np

from tsdisc._series import run_starts
from tsdisc._typing import Floats, Ints
from tsdisc.binning._cuts import check_magnitude

# A few quantiles of a long series are quicker to select than to sort.
MOST_SELECTED, FEWEST_TO_SELECT_FROM = 11, 50_000


def sorted_values(values: Floats) -> Floats:
    """The values that are not missing, rising, as float64."""
    ordered = np.sort(values).astype(np.float64, copy=False)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if len(ordered):
        check_magnitude(ordered[0], ordered[-1])
    return ordered


def sorted_around(values: Floats, edges: Ints) -> Floats:
    """A copy of values with no NaN, in order at least on both sides of each of the rising edges."""
    ordered = values.astype(np.float64)
    if len(edges) <= MOST_SELECTED and len(values) >= FEWEST_TO_SELECT_FROM:
        _select(ordered, edges)
    else:
        ordered.sort()
    return ordered


def _select(values: Floats, edges: Ints) -> None:
    """Put in place just the two values at each edge. NumPy selects fastest one rank at a time."""
    if len(edges):
        middle = len(edges) // 2
        edge = edges[middle]
        values.partition(edge)
        _select(values[:edge], edges[:middle])
        _select(values[edge + 1 :], edges[middle + 1 :] - edge - 1)
        last = edges[middle - 1] + 1 if middle else 0
        top = last + np.argmax(values[last:edge])
        values[[top, edge - 1]] = values[[edge - 1, top]]


def distinct_values(values: Floats) -> tuple[Floats, Floats]:
    """The distinct values that are not missing, rising, and how often each occurs."""
    return counted(sorted_values(values))


def counted(ordered: Floats) -> tuple[Floats, Floats]:
    if (ordered[1:] != ordered[:-1]).all():
        return ordered, np.ones(len(ordered))
    starts = run_starts(ordered)
    return ordered[starts], np.diff(starts, append=len(ordered)).astype(np.float64)


def even_sample(ordered: Floats, most: int) -> Floats:
    """All the values, or `most` evenly spaced quantiles of them."""
    size = min(len(ordered), most)
    return ordered[(2 * np.arange(size) + 1) * len(ordered) // (2 * size)]


def quantile_edges(ordered: Floats, n_parts: int) -> Ints:
    """The edges of equal parts, from 0 to n. One inside a run of ties gives way to both ends."""
    ranks = np.arange(1, n_parts) * len(ordered) // n_parts
    at = ordered[ranks]
    starts = np.searchsorted(ordered, at)
    stops = np.searchsorted(ordered, at[starts < ranks], side="right")
    return np.unique(np.concatenate([[0, len(ordered)], starts, stops]))


def cuts_below(ordered: Floats, edges: Ints) -> Floats:
    """A cut half way between the value at each edge and the one before."""
    below, above = ordered[edges - 1], ordered[edges]
    return np.maximum(below / 2 + above / 2, np.nextafter(below, np.inf))


def resolution(distinct: Floats) -> float:
    """The step in which values were recorded: the first decile of the gaps between them."""
    gaps = np.diff(distinct)
    return float(np.partition(gaps, len(gaps) // 10)[len(gaps) // 10])
