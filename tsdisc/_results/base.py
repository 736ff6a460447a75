"""What the results of `discretize` and `segment` share."""

from typing import Any

import numpy as np

from tsdisc._results.summary import Summary
from tsdisc._series import Series
from tsdisc._series.frames import as_pandas, as_polars, flat_columns, unused_name, with_keys
from tsdisc._series.pieces import pieces
from tsdisc._series.series import joined
from tsdisc._text import count_of
from tsdisc._typing import Array, Floats


class Result:
    intervals: Array
    _series: Series

    @property
    def keys(self) -> list[Any]:
        """The key of each group, in the order of their first rows; for a list, 0, 1 and so on."""
        return self._series.keys

    def summary(self) -> Summary:
        raise NotImplementedError

    def to_pandas(self, *, per_sample: bool = False) -> Any:
        """The intervals as a DataFrame, or with `per_sample` a row for each row of the input."""
        frame = as_pandas(self._columns(per_sample), self._series)
        first, *others = indexes = self._series.indexes
        if per_sample and all(index is not None for index in indexes):
            # An index that has become columns would be ambiguous beside them.
            index = first.append(others)
            if not {*index.names} & {*frame.columns}:
                frame.index = index
        return frame

    def to_polars(self, *, per_sample: bool = False) -> Any:
        """The same as `to_pandas`, in polars."""
        return as_polars(self._columns(per_sample), self._series)

    def pieces(self) -> list[Floats]:
        """The samples of each interval, as series to compare, cluster or classify."""
        return pieces(self._series, self.intervals)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _per_sample(self) -> dict[str, Array]:
        """The columns that have a value for each sample, oldest first."""
        raise NotImplementedError

    def _columns(self, per_sample: bool) -> dict[Any, Array]:
        series = self._series
        if not per_sample:
            return flat_columns(self.intervals, series)
        columns: dict[Any, Array] = self._per_sample()
        if series.axes:
            name = series.axes[0].name
            name = unused_name("time" if name in (None, "") else name, columns)
            columns = {name: series.stamps} | columns
        if series.is_list:
            sequence = np.repeat(np.arange(len(series.offsets) - 1), np.diff(series.offsets))
            columns = with_keys(columns, series, sequence)
        in_order = {name: series.to_user(column) for name, column in columns.items()}
        return {name: joined(c) if isinstance(c, list) else c for name, c in in_order.items()}

    @property
    def _label_name(self) -> Any:
        """Labels of a named Series keep its name, as those of `pandas.cut` do."""
        series = self._series
        return series.names[0] if series.names and not series.is_table else "label"

    def _subject(self) -> str:
        """Such as "4,310 samples of power in 3 series"."""
        series, names = self._series, self._series.names or []
        words = count_of(len(series), "sample")
        if series.n_variables > 3 or (series.n_variables > 1 and not names):
            words += f" of {series.n_variables} variables"
        elif names:
            words += f" of {', '.join(map(str, names))}"
        return words + f" in {len(series.offsets) - 1:,} series" * series.is_list

    def _gap_notes(self) -> list[str]:
        series = self._series
        n_recorded = len(np.unique(np.searchsorted(series.offsets, series.spans[:, 0], "right")))
        n_missing, n_holes = int(np.count_nonzero(series.missing)), len(series.spans) - n_recorded
        return [
            *[count_of(n_missing, "missing sample")] * (n_missing > 0),
            *[f"{count_of(n_holes, 'hole')} in the recording"] * (n_holes > 0),
        ]
