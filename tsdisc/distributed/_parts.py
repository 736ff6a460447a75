"""The user's data as lazy parts, each a list of whole sequences that one worker will hold."""

import os
from typing import Any, NamedTuple

import numpy as np

from tsdisc._optional import require

POSITION = "__tsdisc_position__"
ROWS_IN_A_PARTITION = 2**40  # at most
MOST_PARTS_OF_A_LIST = 32


class Member(NamedTuple):
    key: Any
    rank: int  # sorting by it gives the user's order of sequences
    data: Any


def parts_of_sequences(sequences: Any) -> list[Any]:
    """From a Dask Bag, or a list of sequences, delayed calls and futures."""
    dask = require("dask", "dask")
    if isinstance(sequences, list | tuple):
        size = max(1, -(-len(sequences) // MOST_PARTS_OF_A_LIST))
        lists = [list(sequences[i : i + size]) for i in range(0, len(sequences), size)]
    elif isinstance(sequences, require("dask.bag", "dask").Bag):
        lists = sequences.to_delayed()
    else:
        raise ValueError(
            "data must be a list or a Dask Bag of sequences, or a table with by=, "
            f"not {type(sequences).__name__}"
        )
    return [dask.delayed(_listed)(part, rank) for rank, part in enumerate(lists)]


def parts_of_table(table: Any, by: Any, columns: Any, time: Any, n_parts: int) -> list[Any]:
    """At least `n_parts`, from a Dask DataFrame or Parquet data. Rows keep their order."""
    dataframe, keys = require("dask.dataframe", "dask"), key_names(by)
    if isinstance(table, str | os.PathLike):
        table = dataframe.read_parquet(os.fspath(table))
    if not isinstance(table, dataframe.DataFrame):
        raise ValueError(
            f"data must be a Dask DataFrame or the path of Parquet data, not {type(table).__name__}"
        )
    values = list(table.columns) if columns is None else key_names(columns)
    wanted = list(dict.fromkeys([*keys, *([] if time is None else [time]), *values]))
    for name in wanted:
        if name not in list(table.columns):
            raise ValueError(f"the data have no column {name!r}, only {list(table.columns)}")
    numbered = table[wanted].map_partitions(_numbered, meta=_numbered(table[wanted]._meta))
    grouped = require("dask", "dask").delayed(_grouped)
    shuffled = numbered.shuffle(on=keys, npartitions=max(n_parts, table.npartitions))
    return [grouped(part, keys) for part in shuffled.to_delayed()]


def key_names(by: Any) -> list[Any]:
    return list(by) if isinstance(by, list | tuple) else [by]


def _listed(sequences: Any, rank: int) -> list[Member]:
    return [Member(None, rank, sequence) for sequence in sequences]


def _numbered(frame: Any, partition_info: Any = None) -> Any:
    """A shuffle does not keep the order of rows, so they carry it along."""
    first = partition_info["number"] * ROWS_IN_A_PARTITION if partition_info else 0
    return frame.assign(**{POSITION: first + np.arange(len(frame))})


def _grouped(frame: Any, keys: list[Any]) -> list[Member]:
    for name in keys:
        if frame[name].isna().any():
            raise ValueError(f"the column {name!r} has a missing value: every row needs a key")
    frame = frame.sort_values(POSITION, kind="stable")
    positions = frame[POSITION].to_numpy()
    values = frame.drop(columns=[*keys, POSITION])
    by = frame.groupby(keys if len(keys) > 1 else keys[0], observed=True, sort=False)
    return [
        Member(_plain(key), int(positions[rows[0]]), values.iloc[rows])
        for key, rows in by.indices.items()
    ]


def _plain(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_plain, key))
    return key.item() if isinstance(key, np.number | np.bool_) else key
