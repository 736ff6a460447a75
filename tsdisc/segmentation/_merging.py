"""What the methods of temporal neighbourhoods share: equal bins in, runs of bins out."""

from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tsdisc._checks import check_choice, check_count
from tsdisc._typing import Bools, Floats, Ints
from tsdisc.segmentation._base import Recording, Segmenter
from tsdisc.segmentation._bins import DISTANCES, Bins

USUAL_BINS = 200
FEWEST_BINS = 10
SAMPLES_IN_A_BIN = 10  # for each variable
ROUNDING = 1e-12  # of a distance
MOST_MOMENTS = 10**8


class Verdict(NamedTuple):
    """On each inner edge of the bins of one unbroken stretch."""

    is_break: Bools  # by the method's threshold
    priority: Floats  # given a count, the highest are the breaks


@dataclass(eq=False, repr=False)
class Merging(Segmenter):
    """Joins equal bins of time into neighbourhoods. A subclass implements `_judge`.

    Attributes:
        bin_edges_: The first position of each initial bin, counted like `starts_`, and the end.
        strengths_: The distance between the two segments at each break.
    """

    n_segments: int | None = None
    _: KW_ONLY
    n_bins: int | None = None
    distance: str = "bhattacharyya"
    min_duration: Any = None

    _most_bins = 2 * 10**6

    def _judge(self, bins: Bins, stretches: list[slice]) -> list[Verdict]:
        raise NotImplementedError

    def _cut(self, recording: Recording) -> tuple[Ints, Floats]:
        size = recording.least_size(self.min_duration, 1)
        count = recording.check_n_segments(self.n_segments, size)
        edges = _equal_bins(recording, self._count_bins(recording, count), size)
        if count is not None and count >= len(edges):
            raise ValueError(f"n_segments is {count}, but there are only {len(edges) - 1} bins")
        distance = check_choice("distance", self.distance, DISTANCES)
        bins = Bins.of(_filled(recording), edges, distance)
        self.bin_edges_ = np.append(recording.in_series(edges[:-1]), len(recording.series))

        ends = np.searchsorted(edges, recording.edges)
        stretches = [slice(start, stop) for start, stop in pairwise(ends.tolist())]
        is_break, priority = np.ones(len(edges), bool), np.full(len(edges), np.inf)
        for part, verdict in zip(stretches, self._judge(bins, stretches), strict=True):
            is_break[part][1:], priority[part][1:] = verdict
        if count is None:
            # Some rules would cut even a constant series, but equal segments have no break between.
            kept = np.flatnonzero(is_break)
            differs = np.pad(bins.pooled(kept).adjacent_distances() > ROUNDING, 1)
            kept = kept[differs | np.isinf(priority[kept])]
        else:
            kept = _foremost(bins, priority, count)
        return edges[kept], bins.pooled(kept).adjacent_distances()

    def _count_bins(self, recording: Recording, count: int | None) -> int:
        n, d = recording.values.shape
        if self.n_bins is None:
            usual = min(USUAL_BINS, n // (SAMPLES_IN_A_BIN * d))
            n_bins = min(max(usual, min(FEWEST_BINS, n // 2), 4 * (count or 0), 1), n)
        else:
            n_bins = check_count("n_bins", self.n_bins)
        check_count("n_bins", n_bins, most=min(self._most_bins, MOST_MOMENTS // d**2))
        return n_bins


def merging_verdict(removed: Ints, affinities: Floats, is_too_low: Bools) -> Verdict:
    """From a full order of merges, which stops at the first whose affinity is too low."""
    is_break, priority = np.empty(len(removed), bool), np.empty(len(removed))
    is_break[removed - 1] = np.logical_or.accumulate(is_too_low)
    # The lowest affinity so far interleaves the merges of several stretches; then order decides.
    lowest = np.minimum.accumulate(affinities)
    priority[removed - 1] = np.abs(lowest) * np.linspace(0, 1e-9, len(removed)) - lowest
    return Verdict(is_break, priority)


def ranked_by_merging(bins: Bins, is_break: Bools) -> Verdict:
    """For a method with no order of its own: its breaks outlast the other edges under GMerg."""
    removed, affinities = bins.merge_order(kept=is_break)
    return merging_verdict(removed, affinities, is_break[removed - 1])


def _foremost(bins: Bins, priority: Floats, count: int) -> Ints:
    """The edges of `count` segments. A step inside a bin is one break, not one on each side."""
    straddles = np.append(bins.straddles_a_step(), False)
    is_forced = np.isinf(priority)
    straddles[:-1] &= ~(is_forced[:-1] | is_forced[1:])
    chosen: set[int] = set()
    spare = []
    for edge in np.argsort(-priority, kind="stable").tolist():
        if (edge - 1 in chosen and straddles[edge - 1]) or (edge + 1 in chosen and straddles[edge]):
            spare.append(edge)
        else:
            chosen.add(edge)
        if len(chosen) > count:
            break
    return np.sort([*chosen, *spare][: count + 1])


def _equal_bins(recording: Recording, n_bins: int, size: int) -> Ints:
    """Stretches share the bins by length. Each gets at least one, and none holds under `size`."""
    lengths = np.diff(recording.edges)
    shares = np.diff(np.rint(recording.edges * (n_bins / recording.edges[-1]))).astype(np.int64)
    shares = np.maximum(np.minimum(shares, lengths // size), 1)
    stretch = np.repeat(np.arange(len(shares)), shares)
    within = np.arange(len(stretch)) - (np.cumsum(shares) - shares)[stretch]
    starts = recording.edges[stretch] + within * lengths[stretch] // shares[stretch]
    return np.append(starts, recording.edges[-1])


def _filled(recording: Recording) -> Floats:
    """A variable that is missing while others were seen takes its last value, or its first."""
    values = recording.values
    if recording.positions is None or not (missing := np.isnan(values)).any():
        return values
    seen_at = np.where(missing, np.argmin(missing, axis=0), np.arange(len(values))[:, None])
    return np.take_along_axis(values, np.maximum.accumulate(seen_at), axis=0)
