"""Whole series of any lengths in one array, for distances, features and classifiers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._series.values import as_collection, check_finite, check_shape
from tsdisc._typing import Floats, Ints

SAMPLES_PER_BATCH = 1 << 16


@dataclass(frozen=True)
class Collection:
    """Series k is values[starts[k]:starts[k] + lengths[k]]. Selecting series copies no samples."""

    values: Floats  # (samples, variables), contiguous float64
    starts: Ints
    lengths: Ints
    name: str = "X"

    @classmethod
    def of(cls, X: Any, name: str = "X") -> "Collection":
        if isinstance(X, Collection):
            return X
        if getattr(X, "shape", ())[1:] == (0,):
            check_shape(X, name)  # in the words that scikit-learn expects
        parts = as_collection(X, name)
        if isinstance(parts, list):
            lengths = np.array([len(part) for part in parts])
            values = np.concatenate(parts)
        else:
            lengths = np.full(len(parts), parts.shape[1])
            values = parts.reshape(-1, parts.shape[2])
        return cls.end_to_end(values, lengths, name)

    @classmethod
    def end_to_end(cls, values: Floats, lengths: Ints, name: str) -> "Collection":
        values = np.require(np.asarray(values), np.float64, ["C", "ALIGNED"])
        lengths = np.asarray(lengths, np.int64)
        return cls(values, np.cumsum(lengths) - lengths, lengths, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the chosen series travel. They may arrive unaligned, which `end_to_end` mends."""
        return self.end_to_end, (np.concatenate(list(self)), self.lengths, self.name)

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Floats]:
        for start, length in zip(self.starts.tolist(), self.lengths.tolist(), strict=True):
            yield self.values[start : start + length]

    def __getitem__(self, chosen: slice | Ints) -> "Collection":
        return Collection(self.values, self.starts[chosen], self.lengths[chosen], self.name)

    @property
    def n_variables(self) -> int:
        return self.values.shape[1]

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max())

    @cached_property
    def shortest(self) -> int:
        return int(self.lengths.min())

    @cached_property
    def has_missing(self) -> bool:
        return check_finite(self.values)

    def batches(self) -> Iterator[tuple[Ints, Floats]]:
        """Series of one length at a time: their positions, and a copy (series, variables, time)."""
        groups = [np.argsort(self.lengths, kind="stable")]
        if self.shortest < self.longest:
            groups = np.split(groups[0], np.flatnonzero(np.diff(self.lengths[groups[0]])) + 1)
        for members in groups:
            length = int(self.lengths[members[0]])
            shape = len(self.values) - length + 1, self.n_variables, length
            row = self.values.itemsize * self.n_variables
            windows = np.ndarray(shape, float, self.values, 0, (row, self.values.itemsize, row))
            size = max(1, SAMPLES_PER_BATCH // (length * self.n_variables))
            for first in range(0, len(members), size):
                batch = members[first : first + size]
                yield batch, np.ascontiguousarray(windows[self.starts[batch]])

    def stacked(self) -> Floats:
        """Series of one length as (series, time, variables); no copy if they lie end to end."""
        rows = np.arange(len(self)) * self.longest
        if len(self.values) == len(self) * self.longest and (self.starts == rows).all():
            return self.values.reshape(len(self), self.longest, -1)
        return self.values[self.starts[:, None] + np.arange(self.longest)]

    def trimmed(self) -> "Collection":
        """Without the samples at either end of a series at which no variable was seen."""
        if not self.has_missing:
            return self
        self._check_observed()
        seen = np.flatnonzero(~np.isnan(self.values).all(axis=1))
        first = seen[np.searchsorted(seen, self.starts)]
        last = seen[np.searchsorted(seen, self.starts + self.lengths) - 1]
        return replace(self, starts=first, lengths=last + 1 - first)

    def bridged(self) -> "Collection":
        """With a straight line across each gap, and the nearest value at either end."""
        if not self.has_missing:
            return self
        self._check_observed()
        values, stops = self.values.copy(), self.starts + self.lengths
        for variable in values.T:
            _kernels.gaps.interpolate(variable, np.ascontiguousarray(self.starts), stops)
        values[np.isnan(values)] = 0  # outside every series
        return replace(self, values=values)

    def check_like(self, other: "Collection") -> None:
        if self.n_variables != other.n_variables:
            raise ValueError(
                f"{self.name} has {self.n_variables} variables, but {other.name} has "
                f"{other.n_variables}"
            )

    def _check_observed(self) -> None:
        n_seen = np.zeros((len(self.values) + 1, self.n_variables), np.int64)
        np.cumsum(~np.isnan(self.values), axis=0, out=n_seen[1:])
        for k, column in np.argwhere(n_seen[self.starts + self.lengths] == n_seen[self.starts]):
            where = f"{self.name}[{k}]" if len(self) > 1 else self.name
            where = f"variable {column} of {where}" if self.n_variables > 1 else where
            raise ValueError(f"every sample of {where} is missing")
