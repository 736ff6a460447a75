"""Users' columns as the kernels want them: numbers, then counts, then coded symbols."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tsdisc._series import Series, as_series
from tsdisc._series.symbols import as_array, encode, find_symbols, holds_symbols, split_columns
from tsdisc._series.values import as_floats, check_shape, is_frame
from tsdisc._typing import Array, Floats

LARGEST_COUNT = 2**53
ROWS_CHECKED_AT_ONCE = 2**15

# Which columns are meant: none, "all", "auto" (those that hold no numbers), or names and positions.
Choice = Any


@dataclass
class Columns:
    """Lists here follow the user's order of columns."""

    width: int
    is_table: bool
    names: list[Any] | None
    counts: list[int] = field(default_factory=list)
    symbols: list[tuple[int, list[Any]]] = field(default_factory=list)  # (column, its symbols)

    @cached_property
    def order(self) -> list[int]:
        """The user's column at each place in the kernels' table."""
        others = [*self.counts, *(column for column, _ in self.symbols)]
        return [column for column in range(self.width) if column not in others] + others

    @property
    def n_numbers(self) -> int:
        return self.width - len(self.counts) - len(self.symbols)

    @classmethod
    def like(cls, by_state: Any) -> "Columns":
        """The columns that a parameter of the shape (state,) or (state, column) describes."""
        shape = np.shape(by_state)
        return cls(shape[1] if len(shape) > 1 else 1, len(shape) > 1, None)

    @classmethod
    def learn(
        cls,
        X: Any,
        categorical: Choice,
        counts: Choice,
        symbols: Any = None,
        is_whole: bool = True,
        **options: Any,
    ) -> tuple["Columns", Series]:
        """The columns of the training data, and that data. `symbols` may name every symbol.

        Unless `X` is the whole of the data, a column may be missing throughout.
        """
        coded: list[tuple[int, list[Any]]] = []

        def learn_symbols(parts: list[Any]) -> list[Any]:
            if getattr(parts[0], "shape", ())[1:] == (0,):
                check_shape(parts[0], options.get("name", "x"))
            first = split_columns(parts[0])
            names = list(parts[0].columns) if is_frame(parts[0]) else None
            chosen = _chosen("categorical", categorical, names, len(first), first)
            if not chosen:
                return parts
            table = _joined_columns(parts, len(first))
            coded.extend((i, _symbols_of(table[i]) if symbols is None else symbols) for i in chosen)
            return _coded(parts, table, coded)

        series = as_series(X, encode=None if categorical is None else learn_symbols, **options)
        counted = _chosen("counts", counts, series.names, series.n_variables, [])
        if both := {*counted} & {column for column, _ in coded}:
            raise ValueError(f"column {min(both)} cannot hold both counts and categories")
        if is_whole:
            series.check_observed(options.get("name", "x"))
        names = series.names if series.is_table else None
        columns = cls(series.n_variables, series.is_table, names, counted, coded)
        return columns, columns._arranged(series)

    def read(self, X: Any, check_width: Callable[[int], None], **options: Any) -> Series:
        """New data. Named columns are matched by name."""

        def like_training(parts: list[Any]) -> list[Any]:
            parts = [self._by_name(part) for part in parts]
            if not self.symbols:
                return parts
            check_width(len(split_columns(parts[0])))
            return _coded(parts, _joined_columns(parts, self.width), self.symbols)

        series = as_series(X, encode=like_training, **options)
        check_width(series.n_variables)
        return self._arranged(replace(series, names=self.names or series.names))

    def restore(self, values: Floats) -> Array:
        """The kernels' table in the user's order and symbols."""
        table: Array = values[:, np.argsort(self.order)]
        if self.symbols:
            columns = list(table.T)
            for i, symbols in self.symbols:
                columns[i] = as_array(symbols)[columns[i].astype(np.intp)]
            same = len({column.dtype.kind for column in columns}) == 1
            table = np.stack([c if same else c.astype(object) for c in columns], axis=1)
        return table if self.is_table else table[:, 0]

    def as_numbers(self, series: Series) -> Series:
        """A series of the kernels' table in the user's order, with NaN in place of symbols."""
        if self.n_numbers == self.width:
            return series
        values = series.values[:, np.argsort(self.order)]
        values[:, [column for column, _ in self.symbols]] = np.nan
        shown = replace(series, values=values)
        vars(shown)["missing"] = series.missing
        return shown

    def no_count(self, value: float, column: int, position: int) -> ValueError:
        name = self.names[column] if self.names else column
        return ValueError(
            f"counts must be whole numbers from 0 to 2**53, but column {name!r} has {value:g} "
            f"at position {position}"
        )

    def _by_name(self, part: Any) -> Any:
        if self.names is None or not is_frame(part) or list(part.columns) == self.names:
            return part
        if lacking := [name for name in self.names if name not in list(part.columns)]:
            raise ValueError(f"the data lack the column {lacking[0]!r}, which the model needs")
        return part[self.names]

    def _arranged(self, series: Series) -> Series:
        for column in self.counts:
            for start in range(0, len(series), ROWS_CHECKED_AT_ONCE):
                values = series.values[start : start + ROWS_CHECKED_AT_ONCE, column]
                for position in np.flatnonzero(is_no_count(values))[:1]:
                    raise self.no_count(values[position], column, start + position)
        if self.order == list(range(self.width)):
            return series
        return replace(series, values=series.values[:, self.order])


def _chosen(
    option: str, choice: Choice, names: list[Any] | None, width: int, columns: list[Any]
) -> list[int]:
    if choice is None:
        return []
    if isinstance(choice, str) and choice in ("all", "auto"):
        is_mixed = len(names or ()) > 1
        return [i for i in range(width) if choice == "all" or holds_symbols(columns[i], is_mixed)]
    chosen = set()
    for entry in [choice] if isinstance(choice, str | int) else choice:
        if names and entry in names:
            chosen.add(names.index(entry))
        elif entry in range(width):
            chosen.add(int(entry))
        else:
            raise ValueError(f"{option} names the column {entry!r}, which the data do not have")
    return sorted(chosen)


def _symbols_of(column: Any) -> list[Any]:
    try:
        return find_symbols(column)
    except TypeError as error:
        raise TypeError(
            f"each entry of the argument must be a string or a number: {error}"
        ) from None


def _joined_columns(parts: list[Any], width: int) -> list[Any]:
    split = [split_columns(part) for part in parts]
    if len(parts) == 1:
        return split[0]
    for i, columns in enumerate(split):
        if len(columns) != width:
            raise ValueError(f"series {i} has {len(columns)} variables, but series 0 has {width}")
    return [np.concatenate([np.asarray(columns[i]) for columns in split]) for i in range(width)]


def _coded(parts: list[Any], table: list[Any], coded: list[tuple[int, list[Any]]]) -> list[Any]:
    symbols = dict(coded)
    columns = [encode(c, symbols[i]) if i in symbols else as_floats(c) for i, c in enumerate(table)]
    is_table = len(np.shape(parts[0])) == 2
    values = np.stack(columns).T if is_table else columns[0]
    return np.split(values, np.cumsum([len(part) for part in parts[:-1]], dtype=np.intp))


def is_no_count(values: Any) -> Any:
    return (np.floor(values) < values) | (values < 0) | (values > LARGEST_COUNT)
