"""One or several sequences laid end to end, with their time axis and the holes in it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from tsdisc._series.axis import Axis, as_seconds, is_plain_number, typical
from tsdisc._series.blocks import blocks
from tsdisc._series.groups import Groups
from tsdisc._series.holes import has_no_hole, unbroken_spans
from tsdisc._typing import Array, Bools, Floats, Ints


@dataclass(frozen=True)
class Series:
    """Every position here counts along `values`; `to_user` goes back to the user's order."""

    values: Floats  # (time, variables), oldest first; float32 or float64, with any strides
    offsets: Ints  # sequence i is values[offsets[i]:offsets[i + 1]]
    axes: list[Axis] | None  # one a sequence
    has_missing: bool
    is_table: bool  # the input had a variables axis
    is_list: bool  # the input was several sequences: a list, or groups
    names: list[Any] | None  # of the variables
    indexes: list[Any]  # the pandas index of each object that the user passed, or None
    max_gap: Any = None
    groups: Groups | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_variables(self) -> int:
        return self.values.shape[1]

    @property
    def keys(self) -> list[Any]:
        """What the user calls each sequence: the key of its group, or its place in the list."""
        return self.groups.keys if self.groups else list(range(len(self.offsets) - 1))

    @property
    def zone(self) -> Any:
        return self.axes[0].zone if self.axes else None

    @cached_property
    def missing(self) -> Bools:
        """The samples at which no variable was seen."""
        missing = np.zeros(len(self), bool)
        for rows in blocks(len(self) * self.has_missing):
            np.isnan(self.values[rows]).all(axis=1, out=missing[rows])
        return missing

    @cached_property
    def stamps(self) -> Array:
        if self.axes is None:
            return np.arange(len(self))
        return joined([axis.stamps for axis in self.axes])

    @cached_property
    def elapsed(self) -> Floats:
        """Time within each sequence: seconds, the units of a numeric axis, or samples."""
        if self.axes is None:
            return np.arange(len(self), dtype=np.float64)
        return joined([axis.elapsed_at(slice(None)) for axis in self.axes])

    @cached_property
    def step(self) -> float:
        """The typical time from one stamp to the next, in the units of `elapsed`."""
        return 1.0 if self.axes is None else typical(joined([axis.steps for axis in self.axes]))

    @cached_property
    def own_steps(self) -> Floats:
        """The typical step of each sequence, or of them all where it has none."""
        return np.array([axis.step if axis.moves else self.step for axis in self.axes or ()])

    @cached_property
    def spans(self) -> Ints:
        """(start, stop) of each unbroken stretch of recording. Samples between lie in long gaps."""
        if self.axes is None and not self.has_missing and self.max_gap is None:
            return np.column_stack([self.offsets[:-1], self.offsets[1:]])
        longest = None if self.max_gap is None else self._in_axis_units("max_gap", self.max_gap)
        spans = []
        for i, (start, stop) in enumerate(pairwise(self.offsets.tolist())):
            axis, missing = self.axes[i] if self.axes else None, self.missing[start:stop]
            if axis and not (self.has_missing and missing.any()) and has_no_hole(axis, longest):
                spans.append(np.array([[start, stop]]))
            else:
                spans.append(start + unbroken_spans(axis, missing, longest))
        return joined(spans)

    @property
    def gaps(self) -> Ints:
        """(start, stop) of each stretch of samples outside the spans."""
        edges = np.concatenate([[0], self.spans.ravel(), [len(self)]]).reshape(-1, 2)
        return edges[edges[:, 0] < edges[:, 1]]

    def samples_in(self, name: str, duration: Any) -> int:
        """A count of samples as it is; a timedelta or text such as "2h" in typical steps."""
        if is_plain_number(duration):
            if not 1 <= duration < math.inf or duration != int(duration):
                raise ValueError(f"{name} must be a whole number of samples, not {duration!r}")
            return int(duration)
        n_steps = self._in_axis_units(name, duration) / self.step
        steps = joined([axis.steps for axis in self.axes or ()])
        samples_to_a_stamp = round(len(steps) / max(1, int(np.count_nonzero(steps))))
        return max(1, math.ceil(n_steps * samples_to_a_stamp - 1e-9))

    def _in_axis_units(self, name: str, duration: Any) -> float:
        """A plain number is in the units of a numeric axis, and otherwise in typical steps."""
        is_clock = self.axes is not None and self.axes[0].is_clock
        if is_plain_number(duration):
            length = float(duration) * (self.step if is_clock else 1)
        else:
            length = as_seconds(name, duration)
            if not is_clock:
                raise ValueError(f"{name}={duration!r} needs a time axis of dates; pass time=")
        if not length > 0:
            raise ValueError(f"{name} must be positive, not {duration!r}")
        return length

    def check_observed(self, name: str = "x") -> None:
        """Refuse a variable that is missing throughout: nothing can be learned from it."""
        if self.has_missing and np.isnan(np.fmax.reduce(self.values[:64])).any():
            for column in np.flatnonzero(np.isnan(np.fmax.reduce(self.values, axis=0))):
                label = self.names[column] if self.names else int(column)
                where = f"column {label!r} of {name}" if self.is_table else name
                raise ValueError(f"every sample of {where} is missing")

    def part(self, i: int) -> "Series":
        """Sequence i, as if the user had passed it alone."""
        start, stop = self.offsets[i : i + 2]
        index = self.indexes[0 if self.groups else i]
        if self.groups and index is not None:
            index = index[self.groups.rows_of(i)]
        part = replace(
            self,
            values=self.values[start:stop],
            offsets=np.array([0, stop - start]),
            axes=self.axes and [self.axes[i]],
            is_list=False,
            indexes=[index],
            groups=None,
        )
        low, high = np.searchsorted(self.spans[:, 0], (start, stop))
        vars(part).update(missing=self.missing[start:stop], spans=self.spans[low:high] - start)
        return part

    def to_user(self, per_sample: Array) -> Any:
        """An array with a row a sample, in the order and the sequences that the user gave."""
        if not self.is_list:
            return per_sample[::-1] if self.axes and self.axes[0].newest_first else per_sample
        parts = [per_sample[start:stop] for start, stop in pairwise(self.offsets.tolist())]
        for i, axis in enumerate(self.axes or ()):
            if axis.newest_first:
                parts[i] = parts[i][::-1]
        return self.groups.scatter(joined(parts)) if self.groups else parts


def joined(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
