"""Sequences on the workers, standing in for the series and the samples of a local fit."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from tsdisc._series import Series
from tsdisc._typing import Floats, Ints
from tsdisc.distributed._cluster import packed
from tsdisc.hmm import _engine, _pilot
from tsdisc.hmm._em import Model
from tsdisc.hmm._problem import Counts, samples_of
from tsdisc.hmm._training import unused_states

STRETCH = np.dtype([(name, np.int64) for name in ("rank", "part", "start", "length")])


class Held:
    """A part's Series on its worker."""

    def __init__(self, series: Series) -> None:
        self.series = series

    def __sizeof__(self) -> int:
        return self.series.values.nbytes  # Dask moves parts that it takes to be small

    def __reduce__(self) -> tuple[Any, ...]:
        return packed(partial(Held, self.series)), ()


class Scattered:
    """`parts` are futures of a `Held` each. Dask reads one again if its worker is lost.

    Positions count along all the sequences in the user's order, so the pilot is the local one.
    """

    def __init__(self, client: Any, parts: list[Any], ranks: list[list[int]]) -> None:
        self.client, self.parts = client, parts
        stretches = np.concatenate(self._map(_stretches, ranks, range(len(parts))))
        self.stretches = stretches[np.argsort(stretches["rank"], kind="stable")]
        self.offsets = np.append(0, np.cumsum(self.stretches["length"]))
        self.n_samples = int(self.offsets[-1])
        self._durations: dict[Any, int] = {}

    def __len__(self) -> int:
        return self.n_samples

    @property
    def values(self) -> "_Values":
        return _Values(self)  # not kept, or the cycle would hold the workers' memory after the fit

    def samples_in(self, name: str, duration: Any) -> int:
        if duration not in self._durations:
            counts = self._map(partial(Series.samples_in, name=name, duration=duration))
            if min(counts) < max(counts):
                raise ValueError(
                    f"{name}={duration!r} is {min(counts)} samples in some sequences and "
                    f"{max(counts)} in others; give it in samples, or resample them alike"
                )
            self._durations[duration] = counts[0]
        return self._durations[duration]

    def e_step(self, model: Model, n_jobs: int) -> tuple[float, Counts]:
        """Only the model and the counts travel. They are summed in the order of the parts."""
        log_likelihoods, counts = zip(*self._map(partial(_expect, model, n_jobs)), strict=True)
        return sum(log_likelihoods), Counts(*(np.sum(c, axis=0) for c in zip(*counts, strict=True)))

    def unused_states(self, model: Model) -> Ints:
        return reduce(np.intersect1d, self._map(partial(_unused_states, model)))

    def rows_at(self, positions: Ints) -> Floats:
        stretch = np.searchsorted(self.offsets, positions, side="right") - 1
        within = self.stretches["start"][stretch] + positions - self.offsets[stretch]
        part = self.stretches["part"][stretch]
        found = self._map(_rows_at, [within[part == i] for i in range(len(self.parts))])
        rows = np.empty((len(positions), found[0].shape[1]))
        rows[np.argsort(part, kind="stable")] = np.concatenate(found)
        return rows

    def first_seen(self, column: int, count: int) -> Floats:
        seen = np.empty(0)
        for part in self.parts:
            if len(seen) < count:
                found = self.client.submit(_on_series, _seen, part, column, count)
                seen = np.append(seen, found.result())
        return seen

    def _map(self, work: Callable[..., Any], *arguments: Any) -> list[Any]:
        futures = self.client.map(
            partial(_on_series, packed(work)), self.parts, *arguments, pure=False
        )
        return list(self.client.gather(futures))


class _Values:
    """The three things that `pilot_of` asks of an array."""

    def __init__(self, samples: Scattered) -> None:
        self.samples = samples

    def astype(self, dtype: type) -> Floats:
        return self.samples.rows_at(np.arange(len(self.samples))).astype(dtype)

    def __getitem__(self, index: Any) -> Floats:
        if isinstance(index, tuple):  # of a column, it reads only the first values that are there
            return self.samples.first_seen(index[1], _pilot.SIZE)
        return self.samples.rows_at(index)


def _on_series(work: Callable[..., Any], part: Held, *arguments: Any) -> Any:
    return work(part.series, *arguments)


def _stretches(series: Series, ranks: list[int], part: int) -> Any:
    """The sequences of a part, cut at their holes."""
    offsets = samples_of(series).offsets
    stretches = np.empty(len(offsets) - 1, STRETCH)
    stretches["rank"] = np.take(ranks, np.searchsorted(series.offsets, offsets[:-1], "right") - 1)
    stretches["part"] = part
    stretches["start"], stretches["length"] = offsets[:-1], np.diff(offsets)
    return stretches


def _expect(model: Model, n_jobs: int, series: Series) -> tuple[float, Counts]:
    return _engine.expect(model.problem(samples_of(series), n_jobs))


def _unused_states(model: Model, series: Series) -> Ints:
    return unused_states(model, samples_of(series))


def _rows_at(series: Series, positions: Ints) -> Floats:
    return series.values[positions]


def _seen(series: Series, column: int, count: int) -> Floats:
    values = series.values[:, column]
    return values[~np.isnan(values)][:count].copy()
