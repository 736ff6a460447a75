"""Discretize each group of a long table."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tsdisc._discretize import Discretizer
from tsdisc._estimator import clone
from tsdisc._optional import require
from tsdisc._series.frames import unused_name
from tsdisc.distributed._cluster import connected, n_threads, packed
from tsdisc.distributed._parts import Member, key_names, parts_of_table

PARTS_PER_THREAD = 8  # groups fall unevenly into parts, so idle workers need some to take over


class Discretized(NamedTuple):
    intervals: Any  # a pandas DataFrame: the keys, then what `to_pandas` gives for that group
    models: dict[Any, Discretizer]  # by key, in the order of the groups' first rows


def discretize(
    data: Any,
    n_levels: int | None = None,
    *,
    by: Any,
    columns: Any = None,
    time: Any = None,
    labels_to: Any = None,
    client: Any = None,
    **options: Any,
) -> Discretized:
    """`tsdisc.discretize` on each group, which gets levels of its own.

    Args:
        data: A Dask DataFrame, or the path of Parquet data. One group must fit in a worker.
        by: The name of the column of keys, or a list of names.
        columns: The name of the column of values, or a list. By default, all the others.
        time: The name of a column. By default, the index or the date column.
        labels_to: A new or empty folder. The workers write the rows there as Parquet, with the
            columns `label` and `confidence`.
        client: By default Dask's current one, or else a cluster on this machine.
        options: Those of `tsdisc.Discretizer`.
    """
    label = partial(_fit_apply, Discretizer(n_levels, **options))
    return _run(label, data, by, columns, time, labels_to, client)


def apply(
    model: Discretizer,
    data: Any,
    *,
    by: Any,
    columns: Any = None,
    time: Any = None,
    labels_to: Any = None,
    client: Any = None,
) -> Discretized:
    """As `discretize`, but every group gets the levels of `model`, which is that of a result."""
    if not isinstance(model, Discretizer):
        raise ValueError(f"model must be the model of a result of discretize, not {model!r}")
    model._check_fitted()
    return _run(model.apply, data, by, columns, time, labels_to, client)


def _fit_apply(blank: Discretizer, x: Any, *, time: Any) -> Any:
    return clone(blank).fit_apply(x, time=time)


def _run(
    label: Callable[..., Any],
    data: Any,
    by: Any,
    columns: Any,
    time: Any,
    labels_to: Any,
    client: Any,
) -> Discretized:
    with connected(client) as client:
        parts = parts_of_table(data, by, columns, time, PARTS_PER_THREAD * n_threads(client))
        work = packed(partial(_label_part, label, key_names(by), time, _empty_folder(labels_to)))
        tasks = [require("dask", "dask").delayed(work)(part, i) for i, part in enumerate(parts)]
        done = [member for part in client.compute(tasks, sync=True) for member in part]
    if not done:
        raise ValueError("data is empty")
    done.sort(key=lambda member: member.rank)
    tables = [member.data[0] for member in done]
    intervals = require("pandas", "dask").concat(tables, ignore_index=True)
    return Discretized(intervals, {member.key: member.data[1] for member in done})


def _empty_folder(path: Any) -> tuple[Any, str] | None:
    """The file system, and the path in it. Files of an earlier run would mix with the new ones."""
    if path is None:
        return None
    files, folder = require("fsspec", "dask").url_to_fs(os.fspath(path))
    if files.exists(folder) and files.ls(folder):
        raise FileExistsError(f"labels_to must be a new or empty folder, but {path} is not")
    return files, folder


def _label_part(
    label: Callable[..., Any],
    names: list[Any],
    time: Any,
    target: tuple[Any, str] | None,
    part: list[Member],
    number: int,
) -> list[Member]:
    done, rows = [], []
    for key, rank, frame in part:
        values = [name for name in frame.columns if name != time]
        try:
            if len(values) == 1:  # one variable, not a table of one column
                result = label(frame[values[0]], time=None if time is None else frame[time])
            else:
                result = label(frame, time=time)
        except ValueError as error:
            raise ValueError(f"group {key!r}: {error}") from None
        keys = dict(zip(names, key if len(names) > 1 else [key], strict=True))
        done.append(Member(key, rank, (_beside(keys, result.to_pandas(), {}), result.model)))
        if target:
            found = {"label": result.labels, "confidence": result.confidence}
            rows.append(_beside(keys, frame, {k: np.asarray(v) for k, v in found.items()}))
    if target and rows:
        files, folder = target
        files.makedirs(folder, exist_ok=True)
        with files.open(f"{folder}/part.{number}.parquet", "wb") as file:
            require("pandas", "dask").concat(rows).to_parquet(file, index=True)
    return done


def _beside(before: dict[Any, Any], frame: Any, after: dict[Any, Any]) -> Any:
    """`frame` with more columns. One whose name is taken gets an underscore."""
    frame = frame.copy()
    for place, (name, values) in enumerate([*before.items(), *after.items()]):
        where = place if place < len(before) else frame.shape[1]
        frame.insert(where, unused_name(name, frame), values)
    return frame
