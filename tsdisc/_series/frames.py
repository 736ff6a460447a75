"""Back to the user's containers, with their index, names and time zone."""

import sys
from typing import Any

from tsdisc._optional import require
from tsdisc._series.series import Series
from tsdisc._typing import Array


def on_user_index(series: Series, per_sample: Array, name: Any) -> Any:
    """`series.to_user`, and as a pandas object wherever the input was one."""

    def wrapped(values: Array, index: Any) -> Any:
        if index is None:
            return values
        pandas = sys.modules["pandas"]
        if values.ndim == 2:
            return pandas.DataFrame(values, index, series.names, copy=False)
        return pandas.Series(values, index, name=name, copy=False)

    output = series.to_user(per_sample)
    if isinstance(output, list):
        return list(map(wrapped, output, series.indexes))
    return wrapped(output, series.indexes[0])


def flat_columns(table: Array, series: Series) -> dict[Any, Array]:
    """The fields of a table, with a column for each variable and the keys under their own names."""
    fields = table.dtype.names or ()
    columns: dict[Any, Array] = {}
    for field in fields:
        if table[field].ndim == 2:
            names = series.names or range(series.n_variables)
            for name, column in zip(names, table[field].T, strict=True):
                columns[unused_name(f"{field}_{name}", columns)] = column
        elif field not in ("series", "group") or not series.groups:
            columns[field] = table[field]
    if series.groups and "series" in fields:
        return with_keys(columns, series, table["series"])
    return columns


def with_keys(columns: dict[Any, Array], series: Series, sequence: Array) -> dict[Any, Array]:
    """`columns`, after those that say which series each row is of."""
    if not series.groups:
        return {"series": sequence} | columns
    keys: dict[Any, Array] = {}
    for name, values in zip(series.groups.names, series.groups.key_columns(), strict=True):
        name = "group" if name in (None, "") else name
        keys[unused_name(name, keys | columns)] = values[sequence]
    return keys | columns


def unused_name(name: Any, columns: dict[Any, Any]) -> Any:
    while name in columns:
        name = f"{name}_"
    return name


def as_pandas(columns: dict[Any, Array], series: Series) -> Any:
    pandas, zone = require("pandas", "cli"), series.zone
    return pandas.DataFrame(
        {
            name: pandas.DatetimeIndex(column, tz="UTC").tz_convert(zone)
            if zone is not None and column.dtype.kind == "M"
            else column
            for name, column in columns.items()
        }
    )


def as_polars(columns: dict[Any, Array], series: Series) -> Any:
    polars, zone = require("polars", "cli"), series.zone
    converted = []
    for name, column in columns.items():
        if column.dtype.kind in "mM" and column.dtype.str.endswith("[s]"):
            column = column.astype(f"{column.dtype.kind}8[ms]")  # polars has no coarser unit
        own = polars.Series(str(name), column.tolist() if column.dtype == object else column)
        if zone is not None and column.dtype.kind == "M":
            # polars knows zones by their names alone.
            named = (
                zone if isinstance(zone, str) else getattr(zone, "key", getattr(zone, "zone", 0))
            )
            own = own.dt.convert_time_zone(named or "UTC")
        converted.append(own)
    return polars.DataFrame(converted)
