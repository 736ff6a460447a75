"""What a family supplies, and the product of families that makes a mixed table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, ClassVar, Self

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats, Ints


class Emissions(ABC):
    """The law of some neighbouring columns in each state. Instances are never changed."""

    by_state: ClassVar[tuple[str, ...]]  # the fields whose first axis is the state

    @abstractmethod
    def kernel(self, first_column: int = 0) -> Any:
        """The compiled likelihood and statistics."""

    @abstractmethod
    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> Self:
        """The M step, from the statistics that this instance's kernel gathered."""

    @abstractmethod
    def moments(self) -> tuple[Floats, Floats]:
        """Means and deviations, each (state, column)."""

    @abstractmethod
    def log_peaks(self) -> Floats:
        """The log-likelihood of the likeliest value, as a sum over columns: (state, column)."""

    @abstractmethod
    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        """A sample for each state in `states`."""

    @abstractmethod
    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int: ...

    @property
    def width(self) -> int:
        return self.moments()[0].shape[1]

    def started(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> Self:
        """A start for EM from the statistics of a rough partition. It must rule nothing out."""
        return self.updated(statistics, fixed)

    def features(self, values: Floats) -> Floats:
        """Coordinates in which to look for clusters; 0 where a value is missing."""
        means, deviations = self.moments()
        return np.nan_to_num((values - means[0]) / np.where(deviations[0] > 0, deviations[0], 1))

    def expected(self, values: Floats, posteriors: Floats) -> Floats:
        """The best guess at each value, given the state's probabilities and the rest of the row."""
        return posteriors @ self.moments()[0]

    def penalty(self) -> float:
        """What the objective subtracts from the log-likelihood."""
        return 0.0

    def owed_to_rounding(self, statistics: Floats) -> float:
        """The part of the log-likelihood that states earn by sitting on rounded values."""
        return 0.0

    def point_estimate(self) -> "Emissions":
        return self

    def core(self) -> "Emissions":
        """The same without any allowance for outliers."""
        return self

    def reordered(self, order: Ints) -> Self:
        changes = {name: getattr(self, name)[order] for name in self.by_state}
        return replace(self, **changes)  # type: ignore[type-var]

    def families(self) -> list["Emissions"]:
        return [self]


@dataclass
class Product(Emissions):
    """Families side by side, independent given the state."""

    parts: list[Emissions]

    def kernel(self, first_column: int = 0) -> Any:
        kernels = (part.kernel(first_column + columns.start) for part, columns in self._columns())
        return reduce(_kernels.hmm.Product, kernels)

    def updated(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Product":
        return Product([part.updated(own, fixed) for part, own in self._statistics(statistics)])

    def started(self, statistics: Floats, fixed: tuple[str, ...] = ()) -> "Product":
        return Product([part.started(own, fixed) for part, own in self._statistics(statistics)])

    def moments(self) -> tuple[Floats, Floats]:
        means, deviations = zip(*(part.moments() for part in self.parts), strict=True)
        return np.hstack(means), np.hstack(deviations)

    def log_peaks(self) -> Floats:
        return np.hstack([part.log_peaks() for part in self.parts])

    def draw(self, states: Ints, rng: np.random.Generator) -> Floats:
        return np.hstack([part.draw(states, rng) for part in self.parts])

    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int:
        return sum(part.n_parameters(fixed) for part in self.parts)

    def features(self, values: Floats) -> Floats:
        return np.hstack([part.features(values[:, own]) for part, own in self._columns()])

    def expected(self, values: Floats, posteriors: Floats) -> Floats:
        return np.hstack([p.expected(values[:, own], posteriors) for p, own in self._columns()])

    def penalty(self) -> float:
        return sum(part.penalty() for part in self.parts)

    def owed_to_rounding(self, statistics: Floats) -> float:
        return sum(part.owed_to_rounding(own) for part, own in self._statistics(statistics))

    def point_estimate(self) -> Emissions:
        return Product([part.point_estimate() for part in self.parts])

    def core(self) -> Emissions:
        return Product([part.core() for part in self.parts])

    def reordered(self, order: Ints) -> "Product":
        return Product([part.reordered(order) for part in self.parts])

    def families(self) -> list[Emissions]:
        return self.parts

    def _columns(self) -> Iterator[tuple[Emissions, slice]]:
        first = 0
        for part in self.parts:
            yield part, slice(first, first := first + part.width)

    def _statistics(self, statistics: Floats) -> Iterator[tuple[Emissions, Floats]]:
        first = 0
        for part in self.parts:
            yield part, statistics[first : (first := first + part.kernel().n_statistics)]


def product_of(parts: list[Emissions]) -> Emissions:
    return parts[0] if len(parts) == 1 else Product(parts)
