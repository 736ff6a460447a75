"""The result of `discretize`."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tsdisc._checks import check_choice
from tsdisc._results.base import Result
from tsdisc._results.shares import level_table
from tsdisc._results.summary import Summary
from tsdisc._series import Series
from tsdisc._series.frames import on_user_index
from tsdisc._series.intervals import intervals_of_labels
from tsdisc._series.pieces import pieces
from tsdisc._series.symbols import as_array
from tsdisc._text import count_of
from tsdisc._typing import Array, Bools, Floats, Ints


class Labelling(NamedTuple):
    """What a model says of each sample, oldest first."""

    labels: Ints
    confidence: Floats
    outliers: Bools
    misfit_stretches: Ints  # (start, stop) of each


class Discretization(Result):
    """The levels of a series, and when it was at each.

    Whatever has a value for each sample comes in the order of the input: as an array, as a Series
    on the same index for pandas input, and as a list of those for a list.

    Attributes:
        intervals: A structured array with a row for each run of a level.
        model: The fitted `Discretizer`, which `tsdisc.save` writes.
    """

    def __init__(self, model: Any, series: Series, labelling: Labelling) -> None:
        self.model, self._labelling, self._coded = model, labelling, series
        self._series = model.columns_.as_numbers(series)
        self.n_samples, self.n_missing = len(series), int(np.count_nonzero(series.missing))
        self.n_outliers = int(np.count_nonzero(labelling.outliers))
        self.n_misfit_stretches = len(labelling.misfit_stretches)
        self.intervals = intervals_of_labels(
            self._series, labelling.labels, labelling.outliers, self._name_table
        )

    @cached_property
    def labels(self) -> Any:
        """0 is the lowest level, and -1 is "no label"."""
        return on_user_index(self._series, self._labelling.labels, self._label_name)

    @cached_property
    def confidence(self) -> Any:
        """The probability that each label is right; NaN where it is -1."""
        return on_user_index(self._series, self._labelling.confidence, "confidence")

    @cached_property
    def outliers(self) -> Any:
        """Whether each sample was too far off to say anything of its level."""
        return on_user_index(self._series, self._labelling.outliers, "outlier")

    @cached_property
    def missing(self) -> Any:
        """Whether no variable was seen at each sample."""
        return on_user_index(self._series, self._series.missing, "missing")

    @property
    def levels(self) -> Any:
        """(n_levels,), or (n_levels, variables) for a table. Of categories, the commonest."""
        return self._of_models(lambda model: model.levels_)

    @property
    def n_levels(self) -> Any:
        return self._of_models(lambda model: len(model.levels_))

    @property
    def names(self) -> Any:
        """The name of each level, or None."""
        return self._of_models(lambda model: model.names_)

    @property
    def evidence(self) -> Any:
        """For each count of levels that the method weighed, its evidence in nats less the best."""
        return self._of_models(lambda model: model.evidence_)

    @property
    def runner_up(self) -> Any:
        """The count with the most evidence, other than the one in use; None if there is none."""
        return self._of_models(_runner_up)

    def __getitem__(self, key: Any) -> "Discretization":
        """The result for one series: a group by its key, or an entry of the list."""
        series, keys = self._coded, self.keys
        if not series.is_list:
            raise TypeError("this result is of one series; see its labels and intervals")
        if series.groups and key not in keys:
            raise KeyError(key)
        i = keys.index(key) if series.groups else keys[key]
        start, stop = series.offsets[i : i + 2]
        labels, confidence, outliers, stretches = self._labelling
        stretches = stretches[(start <= stretches[:, 0]) & (stretches[:, 0] < stop)] - start
        own = Labelling(labels[start:stop], confidence[start:stop], outliers[start:stop], stretches)
        return Discretization(self._models[i % len(self._models)], series.part(i), own)

    __iter__ = None

    def reconstruct(self) -> Any:
        """Each sample's level; NaN where the label is -1."""
        levels = self._by_label([model.levels_ for model in self._models], np.nan)
        return on_user_index(self._series, levels, (self._series.names or ["level"])[0])

    def pieces(self) -> list[Any]:
        """The samples of each interval, as series to compare, cluster or classify.

        Categories come as their positions among the sorted symbols.
        """
        return pieces(self._with_codes(), self.intervals)

    def apply(self, x: Any, *, time: Any = None, by: Any = None) -> "Discretization":
        """The same levels on new data."""
        return self.model.apply(x, time=time, by=by)

    def stream(self, **options: int) -> Any:
        """A live labeller with the same levels; see `tsdisc.hmm.Stream`."""
        return self.model.stream(**options)

    def summary(self, *, per_series: bool = False) -> Summary:
        """For each level: its value, its share of the labelled time, and its intervals."""
        models, intervals = self._models, self.intervals
        counts = sorted({len(model.levels_) for model in models})
        levels = f"{counts[0]} to " * (len(counts) > 1) + count_of(counts[-1], "level")
        headline = f"{levels}{' each' * (len(models) > 1)} and "
        headline += f"{count_of(len(intervals), 'interval')} from {self._subject()}"
        notes = [count_of(self.n_outliers, "outlier")] * (self.n_outliers > 0) + self._gap_notes()
        if n_lost := int(np.diff(self._labelling.misfit_stretches).sum()):
            notes.append(f"no level fits {count_of(n_lost, 'sample')}")
        if len(models) == 1:
            notes += _evidence_notes(models[0])
        is_split = self._series.is_list and (
            per_series or isinstance(self, SeparateDiscretizations)
        )
        if is_split and len(models) == 1:
            models = models * len(self.keys)
        # A day's samples may all bear its date, which says nothing of how long each lasted.
        by_samples = all(axis.stamps[0] == axis.stamps[-1] for axis in self._series.axes or ())
        table = level_table(intervals, models, is_split, by_samples)
        return Summary(headline, table, notes, self._series)

    def plot(self, kind: str = "levels", *, ax: Any = None) -> Any:
        """Draw the result, and return the matplotlib Axes, or an array of them for several.

        Args:
            kind: "levels" for the series with its levels and outliers, "strip" for the labels
                alone, "evidence", "transitions" or "dwell_times".
            ax: Axes to draw in: one for each variable of each series that is drawn.
        """
        from tsdisc._results.pictures import OF_LEVELS

        return OF_LEVELS[check_choice("kind", kind, OF_LEVELS)](self, ax)

    @property
    def _models(self) -> list[Any]:
        """One for all the series, or one for each."""
        return [self.model]

    def _of_models(self, attribute: Any) -> Any:
        return attribute(self.model)

    def _with_codes(self) -> Series:
        """The variables in the user's order, with categories as numbers."""
        series, columns = self._coded, self.model.columns_
        if columns.n_numbers == columns.width:
            return series
        return replace(series, values=series.values[:, np.argsort(columns.order)])

    @property
    def _name_table(self) -> Array | None:
        """(models, levels), padded."""
        names = [model.names_ for model in self._models]
        if names[0] is None:
            return None
        width = max(map(len, names))
        padded = [name for own in names for name in own + own[:1] * (width - len(own))]
        return as_array(padded).reshape(len(names), width)

    def _by_label(self, tables: list[Array], blank: Any) -> Array:
        """Each sample's row of its model's table."""
        labels = self._labelling.labels
        parts = np.split(labels, self._series.offsets[1:-1]) if len(tables) > 1 else [labels]
        found = []
        for table, own in zip(tables, parts, strict=True):
            table = table if table.dtype.kind == "f" else table.astype(object)
            found.append(np.concatenate([table, np.full_like(table[:1], blank)])[own])
        return found[0] if len(found) == 1 else np.concatenate(found)

    def _per_sample(self) -> dict[str, Array]:
        labels, confidence, outliers, _ = self._labelling
        columns: dict[str, Array] = {"label": labels}
        if (names := self._name_table) is not None:
            columns["name"] = self._by_label(list(names.astype(object)), None)
        return columns | {"confidence": confidence, "outlier": outliers}


class SeparateDiscretizations(Discretization):
    """Several series, each with levels of its own.

    `levels`, `n_levels`, `names`, `evidence` and `runner_up` have an entry for each series: in a
    dict for groups, and in a list for a list. `result[key]` is the whole result of one.
    """

    def stream(self, **options: int) -> Any:
        raise ValueError("each series has levels of its own: call result[key].stream()")

    @cached_property
    def _models(self) -> list[Any]:
        return [self.model.models_[key] for key in self.keys]

    def _of_models(self, attribute: Any) -> Any:
        found = list(map(attribute, self._models))
        if self._series.groups:
            return dict(zip(self.keys, found, strict=True))
        return found if self._series.is_list else found[0]


def _runner_up(model: Any) -> int | None:
    others = {n: score for n, score in model.evidence_.items() if n != len(model.levels_)}
    return max(others, key=others.__getitem__, default=None)


def _evidence_notes(model: Any) -> list[str]:
    other, own = _runner_up(model), model.evidence_.get(len(model.levels_))
    if other is None or own is None:
        return []
    lead, levels = own - model.evidence_[other], count_of(other, "level")
    margin = f"{abs(lead):,.{int(abs(lead) < 100)}f} nats"
    if lead < 0:
        return [f"{levels} would be {margin} ahead"]
    return [f"runner-up: {levels}, {margin} behind"]
