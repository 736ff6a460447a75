"""The samples on which levels are sought, in units of each variable's range."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._levels.scale import scale_of
from tsdisc._levels.sentinels import without_sentinels
from tsdisc._typing import Bools, Floats, Ints
from tsdisc.hmm._chain import Chain, normalised
from tsdisc.hmm._em import Model
from tsdisc.hmm._emissions import Categorical, Emissions, Robust, product_of
from tsdisc.hmm._pilot import Pilot
from tsdisc.hmm._problem import as_samples
from tsdisc.hmm._starts import steps_of

FARTHEST = 1e6
GRID = 2.0**-30  # rounding to it gives a * x + b the very same search as x
OUTLIER_SHARE = 0.02


@dataclass
class Survey:
    values: Floats  # numbers, then coded symbols
    offsets: Ints
    duration: int
    centres: Floats  # these three are of the numbers
    reaches: Floats
    floors: Floats
    blanks: list[Categorical]

    @classmethod
    def of(cls, pilot: Pilot, n_symbols: list[int]) -> "Survey":
        width = pilot.values.shape[1] - len(n_symbols)
        values = pilot.values.copy()
        for column in values.T[:width]:
            column[:] = without_sentinels(column)
        centres, reaches, floors = np.array([scale_of(c) for c in values.T[:width]]).T.copy()
        with np.errstate(over="ignore"):
            numbers = np.clip((values[:, :width] - centres) / reaches, -FARTHEST, FARTHEST)
        values[:, :width], floors = np.rint(numbers / GRID) * GRID, np.rint(floors / GRID) * GRID
        coded = zip(values.T[width:], n_symbols, strict=True)
        blanks = [Categorical.blank(1, codes, count) for codes, count in coded]
        return cls(values, pilot.offsets, pilot.duration, centres, reaches, floors, blanks)

    @cached_property
    def samples(self) -> Any:
        return as_samples(self.values, self.offsets)

    @property
    def numbers(self) -> Floats:
        return self.values[:, : len(self.floors)]

    @property
    def codes(self) -> Floats:
        return self.values[:, len(self.floors) :]

    @cached_property
    def n_seen(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.numbers)))

    @cached_property
    def starts(self) -> Bools:
        starts = np.zeros(len(self.values), bool)
        starts[self.offsets[:-1]] = True
        return starts

    def model_of(self, labels: Ints, inliers: Floats) -> Model:
        """From labelled samples. `inliers` are the numbers, with NaN for the untrusted ones."""
        n_states, width = int(labels.max()) + 1, len(self.floors)
        sizes, means, squares = np.zeros((3, n_states, width))
        _kernels.level_states.moments(inliers, labels, sizes, means, squares)
        deviations = np.sqrt((squares + 1e-9) / (sizes + 1e-9))  # 1 without samples
        parts: list[Emissions] = [
            Robust(
                means=means,
                scales=np.maximum(deviations, self.floors),
                floors=np.full(means.shape, self.floors),
                centres=np.zeros(width),
                reaches=np.ones(width),
                shares=np.full(width, OUTLIER_SHARE),
                powers=np.ones(width),
            )
        ]
        for counts, blank in zip(self.symbol_counts(labels, n_states), self.blanks, strict=True):
            counts += blank.probabilities
            parts.append(Categorical(normalised(counts, counts)))
        chain = chain_of(steps_of(labels, n_states) + 1 / n_states)
        return Model(chain, product_of(parts), self.duration)

    def symbol_counts(self, labels: Ints, n_states: int) -> list[Floats]:
        """(state, symbol) for each column of symbols."""
        tables: list[Floats] = []
        for codes, blank in zip(self.codes.T, self.blanks, strict=True):
            seen, n_symbols = ~np.isnan(codes), blank.probabilities.shape[1]
            cells = labels[seen] * n_symbols + codes[seen].astype(np.intp)
            counts = np.bincount(cells, minlength=n_states * n_symbols)
            tables.append(counts.reshape(n_states, n_symbols).astype(np.float64))
        return tables

    def in_user_units(self, model: Model) -> Model:
        numbers = numbers_of(model)
        return with_numbers(
            model,
            means=numbers.means * self.reaches + self.centres,
            scales=numbers.scales * self.reaches,
            floors=numbers.floors * self.reaches,
            centres=self.centres,
            reaches=self.reaches,
        )


def numbers_of(model: Model) -> Robust:
    numbers = model.emissions.families()[0]
    assert isinstance(numbers, Robust)
    return numbers


def with_numbers(model: Model, **changes: Floats) -> Model:
    numbers, others = replace(numbers_of(model), **changes), model.emissions.families()[1:]
    return model._replace(emissions=product_of([numbers, *others]))


def chain_of(steps: Floats) -> Chain:
    return Chain(np.full(len(steps), 1 / len(steps)), normalised(steps, steps))
