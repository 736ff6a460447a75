"""What all segmenters share: the samples they see, and the way back to the user's positions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_count
from tsdisc._estimator import Estimator
from tsdisc._results.segmentation import segment_labels
from tsdisc._series import Series, as_series
from tsdisc._typing import Floats, Ints


@dataclass(frozen=True)
class Recording:
    """The samples of a series that were seen, end to end. Every search counts along these."""

    series: Series
    values: Floats  # (time, variables); NaN only where another variable was seen
    edges: Ints  # of the unbroken stretches, from 0 to the number of samples
    positions: Ints | None  # of each sample in the series; None if all were seen

    @classmethod
    def of(cls, series: Series) -> Self:
        edges = np.append(series.spans[:, 0], len(series))
        if not series.has_missing:
            return cls(series, series.values, edges, None)
        positions = np.flatnonzero(~series.missing)
        return cls(series, series.values[positions], np.searchsorted(positions, edges), positions)

    @cached_property
    def times(self) -> Floats:
        """In typical steps."""
        times = self.series.elapsed / self.series.step
        return times if self.positions is None else times[self.positions]

    def in_series(self, starts: Ints) -> Ints:
        """Missing samples go with the segment before them, or with the first of their stretch."""
        if self.positions is None:
            return starts
        found = self.positions[starts]
        found[np.searchsorted(starts, self.edges[:-1])] = self.series.spans[:, 0]
        return found

    def least_size(self, min_duration: Any, default: int) -> int:
        if min_duration is None:
            return default
        return min(self.series.samples_in("min_duration", min_duration), len(self.values))

    def room(self, size: int) -> int:
        """The most segments of `size` samples. A stretch that is shorter is one segment."""
        return int(np.maximum(np.diff(self.edges) // size, 1).sum())

    def check_n_segments(self, n_segments: Any, size: int) -> int | None:
        if n_segments is None:
            return None
        count, n_stretches = check_count("n_segments", n_segments), len(self.edges) - 1
        if count < n_stretches:
            raise ValueError(
                f"n_segments is {count}, but no segment spans a hole or two series, and there are "
                f"{n_stretches} unbroken stretches; ask for more segments or raise max_gap"
            )
        if count > self.room(size):
            raise ValueError(
                f"n_segments is {count}, but {len(self.values)} sample(s) hold at most "
                f"{self.room(size)} segment(s) of {size} or more"
            )
        return count


class Segmenter(Estimator):
    """Cuts the time axis. A subclass implements `_cut`.

    Attributes:
        breaks_: The first position of every segment but the first; a list of such arrays for a
            list of series. The end of a hole in the recording is always a break.
        strengths_: How clear each break is, in the layout of `breaks_`.
        starts_: The first position of every segment, counted from the oldest sample of the first
            series through all of them.
        n_segments_: The number of segments.
    """

    def fit(self, X: Any, y: Any = None, *, time: Any = None, max_gap: Any = None) -> Self:
        series = as_series(X, time=time, max_gap=max_gap, name="X")
        series.check_observed()
        recording = Recording.of(series)
        edges, strengths = self._cut(recording)
        self.starts_ = recording.in_series(edges[:-1])
        self.breaks_, self.strengths_ = _for_user(series, self.starts_, strengths)
        self.n_segments_ = len(self.starts_)
        self.n_features_in_ = series.n_variables
        return self

    def fit_predict(self, X: Any, y: Any = None, *, time: Any = None, max_gap: Any = None) -> Any:
        """The number of each sample's segment, from 0 for the oldest; -1 in a long gap."""
        series = as_series(X, time=time, max_gap=max_gap, name="X")
        return segment_labels(series, self.fit(series).starts_)

    def _cut(self, recording: Recording) -> tuple[Ints, Floats]:
        """The edges of the segments, with those of the recording, and the inner ones' strengths."""
        raise NotImplementedError


def _for_user(series: Series, starts: Ints, strengths: Floats) -> tuple[Any, Any]:
    """Breaks and strengths for each sequence, in the order in which its samples were given."""
    all_breaks, all_strengths = [], []
    for i, (first, end) in enumerate(pairwise(series.offsets)):
        low, high = np.searchsorted(starts, (first, end))
        breaks, own = starts[low + 1 : high], strengths[low : max(low, high - 1)]
        if series.axes and series.axes[i].newest_first:
            # Read backwards, a segment starts where it ended, which may be before a long gap.
            gaps = dict(series.gaps[:, ::-1].tolist())
            stops = np.array([gaps.get(start, start) for start in breaks.tolist()], np.int64)
            breaks, own = end - stops[::-1], own[::-1]
        else:
            breaks = breaks - first
        all_breaks.append(breaks)
        all_strengths.append(own)
    return (all_breaks, all_strengths) if series.is_list else (all_breaks[0], all_strengths[0])
