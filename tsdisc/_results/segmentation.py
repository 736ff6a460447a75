"""The result of `tsdisc.segment`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tsdisc._checks import check_choice
from tsdisc._results.base import Result
from tsdisc._results.summary import Summary
from tsdisc._series import Series, interval_table
from tsdisc._series.frames import on_user_index
from tsdisc._text import count_of
from tsdisc._typing import Array, Floats, Ints

if TYPE_CHECKING:
    from tsdisc.segmentation import Segmenter

ROUNDING = 1e-12  # a deviation below this share of the largest difference of means is none


class Segmentation(Result):
    """The stretches in which a series behaves alike.

    Attributes:
        breaks: The first position of every segment but the first; a list of such arrays for several
            series, in the order of `keys`.
        strengths: How clear each break is, as the model's `strengths_` defines it.
        intervals: A structured array with a row for each segment, oldest first. `start` and `stop`
            are half-open positions. `strength` is that of the break before it, NaN for the first
            of a series. `unusualness` is its distance from the typical segment, in mean and in
            deviation together, counted in typical deviations.
        model: The fitted segmenter.
    """

    def __init__(self, series: Series, model: "Segmenter") -> None:
        self._series, self.model = series, model
        self.breaks, self.strengths = model.breaks_, model.strengths_
        numbers = np.arange(model.n_segments_)
        self.intervals = interval_table(
            series,
            model.starts_,
            numbers,
            strength=self._opening_strengths(),
            unusualness=np.empty(len(numbers)),
        )
        self.intervals["unusualness"] = _unusualness(self.intervals)

    @property
    def n_segments(self) -> int:
        return self.model.n_segments_

    @cached_property
    def labels(self) -> Any:
        """The number of each sample's segment, from 0 for the oldest; -1 in a long gap."""
        return on_user_index(self._series, self._per_sample()["label"], self._label_name)

    def summary(self) -> Summary:
        """The main columns of the interval table."""
        left_out = {"cut_off", "stop_time", "unusualness", *["deviation"] * self._series.is_table}
        fields = [name for name in self.intervals.dtype.names or () if name not in left_out]
        headline = f"{count_of(self.n_segments, 'segment')} from {self._subject()}"
        return Summary(headline, self.intervals[fields], self._gap_notes(), self._series)

    def plot(self, kind: str = "segments", *, ax: Any = None) -> Any:
        """Draw the result, and return the matplotlib Axes, or an array of them for several.

        Args:
            kind: "segments", or "tree" for the partition tree of `method="optmerg"`.
            ax: Axes to draw in: one for each variable of each series that is drawn.
        """
        from tsdisc._results.pictures import OF_SEGMENTS

        return OF_SEGMENTS[check_choice("kind", kind, OF_SEGMENTS)](self, ax)

    def _per_sample(self) -> dict[str, Array]:
        return {"label": _oldest_first(self._series, self.model.starts_)}

    def _opening_strengths(self) -> Floats:
        series = self._series
        counts = np.diff(np.searchsorted(self.model.starts_, series.offsets))
        parts: list[Any] = []
        for i, own in enumerate(self.strengths if series.is_list else [self.strengths]):
            if counts[i]:
                parts += [
                    [np.nan],
                    own[::-1] if series.axes and series.axes[i].newest_first else own,
                ]
        return np.concatenate(parts)


def segment_labels(series: Series, starts: Ints) -> Any:
    return series.to_user(_oldest_first(series, starts))


def _oldest_first(series: Series, starts: Ints) -> Ints:
    lengths = np.diff(np.concatenate([[0], starts[1:], [len(series)]]))
    labels = np.repeat(np.arange(len(starts)), lengths)
    for start, stop in series.gaps:
        labels[start:stop] = -1
    return labels


def _unusualness(intervals: Array) -> Floats:
    """The Wasserstein distance between Gaussians; for a table, its root sum of squares."""
    lengths = intervals["stop"] - intervals["start"]
    means, deviations = (
        intervals[name].reshape(len(lengths), -1).T for name in ("mean", "deviation")
    )
    total = np.zeros(len(lengths))
    for mean, deviation in zip(means / 4, deviations / 4, strict=True):  # so nothing overflows
        shifts, typical = mean - _median(mean, lengths), _median(deviation, lengths)
        distances = np.nan_to_num(np.hypot(shifts, deviation - typical))
        if distances.any():
            # Where most of the series is flat, the mean distance has to serve as the unit.
            is_flat = typical <= ROUNDING * distances.max()
            unit = distances @ (lengths / lengths.sum()) if is_flat else typical
            with np.errstate(over="ignore"):  # NumPy 1.26 warns of any subnormal divisor
                total = np.hypot(total, distances / unit)
    return total


def _median(values: Floats, weights: Ints) -> float:
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    reached = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(reached, reached[-1] / 2)]])
