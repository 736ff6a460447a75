"""A recording in the form that the kernels read, under one cost."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints
from tsdisc.segmentation._base import Recording

PADDING = 32  # the sweep reads whole blocks, past the end
SAMPLES_FOR_A_CENTRE = 1000
SMALLEST_VARIANCE = 1e-200  # of values scaled to 1
FINEST_RESOLUTION = 1e-9  # as a share of a variable's typical distance from its centre


class Kind(NamedTuple):
    code: int  # as in segment_costs.pxd
    n_fields: int  # of its summary
    n_parameters: int  # that a segment fits to each variable
    least_size: int  # unless `min_duration` is given


KINDS = {
    "mean": Kind(0, 3, 1, 1),
    "gaussian": Kind(1, 3, 2, 5),
    "linear": Kind(2, 6, 2, 3),
    "robust": Kind(0, 3, 1, 1),
}


@dataclass(frozen=True)
class Costs:
    """Values are the user's, centred and divided by `units`, so no square overflows."""

    name: str
    recording: Recording
    padded: Floats  # (variables, time + PADDING)
    units: Floats
    is_reversed: bool = False

    @classmethod
    def of(cls, recording: Recording, name: str) -> Self:
        n, n_variables = recording.values.shape
        padded = np.zeros((n_variables, n + PADDING))
        units = np.empty(n_variables)
        for variable, column in enumerate(recording.values.T):
            row = padded[variable, :n]
            np.multiply(column, 0.5, out=row, dtype=np.float64)  # so that no difference overflows
            row -= centre(row)
            reach = max(np.fmax.reduce(row), -np.fmin.reduce(row))
            units[variable] = reach if reach > 0 else 0.5
            with np.errstate(over="ignore"):  # NumPy 1.26 warns of any subnormal divisor
                row /= units[variable]
        return cls(name, recording, padded, 2 * np.minimum(units, np.finfo(float).max / 2))

    @property
    def kind(self) -> Kind:
        return KINDS[self.name]

    @property
    def values(self) -> Floats:
        return self.padded[:, :-PADDING]

    @property
    def edges(self) -> Ints:
        return self.recording.edges

    @property
    def cost_unit(self) -> float:
        """Its square turns these costs into the user's units."""
        return 1.0 if self.name == "gaussian" else float(self.units.max())

    @cached_property
    def counts(self) -> Ints:
        """Of the samples at which each variable was seen."""
        n_missing = 0 if self.is_complete else np.isnan(self.padded).sum(axis=1)
        return np.full(len(self.padded), self.values.shape[1]) - n_missing

    @cached_property
    def total_squares(self) -> Floats:
        """Of each variable about its mean in each unbroken stretch."""
        return self.named("mean").of_ranges(self.edges[:-1], self.edges[1:]).sum(axis=1)

    @cached_property
    def is_complete(self) -> bool:
        return not (self.recording.series.has_missing and np.isnan(self.padded).any())

    @cached_property
    def resolutions(self) -> Floats:
        """The smallest difference between two values of each variable."""
        return np.array([_resolution(row) for row in self.values])

    @property
    def rounding_variances(self) -> Floats:
        return np.maximum(self.resolutions**2 / 12, SMALLEST_VARIANCE)

    @cached_property
    def variance_floors(self) -> Floats:
        """Of the Gaussian cost, so that a chance run of equal values is no segment."""
        widths = np.maximum(self.resolutions, [_tie_width(row) for row in self.values])
        return np.maximum((widths / 2) ** 2, SMALLEST_VARIANCE)

    @cached_property
    def arguments(self) -> tuple[int, Floats, Floats, Floats]:
        """What every kernel takes first: the kind, the values, the times, the variance floors."""
        times: Floats = np.zeros(len(self.padded))
        floors = times
        if self.name == "linear":
            times = np.zeros(self.padded.shape[1])
            times[:-PADDING] = self.recording.times[:: -1 if self.is_reversed else 1]
        if self.name == "gaussian":
            floors = self.variance_floors
        return self.kind.code, self.padded, times, floors

    def with_values(self, values: Floats, **changes: Any) -> Self:
        padded = np.zeros_like(self.padded)
        padded[:, :-PADDING] = values
        return replace(self, padded=padded, **changes)

    def named(self, name: str) -> Self:
        """What was learned of the values holds under any cost."""
        other = replace(self, name=name)
        vars(other).update({k: v for k, v in vars(self).items() if k not in ("name", "arguments")})
        return other

    def rescaled(self, divisors: Floats) -> Self:
        with np.errstate(over="ignore"):
            units = np.minimum(self.units * divisors, np.finfo(float).max)
        return replace(self, padded=self.padded / divisors[:, None], units=units)

    def in_common_units(self) -> Self:
        """So that the variables weigh as they do in the user's units."""
        if self.name == "gaussian" or len(self.units) == 1:
            return self
        common = np.full_like(self.units, self.cost_unit)
        return replace(self, padded=self.padded * (self.units / common)[:, None], units=common)

    def reversed(self) -> Self:
        return self.with_values(self.values[:, ::-1], is_reversed=True)

    def of_ranges(self, starts: Ints, stops: Ints, residuals: Floats | None = None) -> Floats:
        """The cost of each variable (row) in each range (column)."""
        costs = np.empty((len(self.padded), len(starts)))
        _kernels.segment_ranges.range_costs(*self.arguments, starts, stops, costs, residuals)
        return costs

    def total(self, edges: Ints) -> float:
        return float(self.of_ranges(edges[:-1], edges[1:]).sum())

    def residuals(self, edges: Ints) -> Floats:
        """What each segment's mean or line leaves over; 0 where a value is missing."""
        residuals = np.empty(self.values.shape)
        self.of_ranges(edges[:-1], edges[1:], residuals)
        return residuals if self.is_complete else np.nan_to_num(residuals, copy=False)


def centre(values: Floats) -> float:
    """A value from the bulk of the data, found without reading all of it."""
    some = values[:: len(values) // SAMPLES_FOR_A_CENTRE + 1]
    if np.isnan(some).all():
        some = values
    some = np.sort(some[~np.isnan(some)])
    return float(some[len(some) // 2])


def _resolution(values: Floats) -> float:
    ordered = np.sort(values)
    gaps = np.diff(ordered)
    rises = gaps > 0
    if not rises.any():
        return 1.0
    finest = FINEST_RESOLUTION * centre(np.abs(ordered[1:][rises]))
    return float(max(gaps.min(where=gaps > finest, initial=2.0), finest))


def _tie_width(values: Floats) -> float:
    """The rounding step that would make values repeat as often as they do, as zero rainfall does.

    Runs of equal values are counted, not samples, and one run is let off: a stuck sensor.
    """
    steps = np.abs(np.diff(values))
    moves = steps > 0
    n_repeats = np.count_nonzero(moves[:-1] & (steps[1:] == 0)) - 1
    if n_repeats <= 0:
        return 0.0
    return min(1.0, 3 * n_repeats / np.count_nonzero(moves)) * centre(steps[moves])
