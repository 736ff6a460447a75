"""A result as tables, as a picture and as text."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tsdisc._results.summary import MOST_ROWS, Summary
from tsdisc.cli._outputs import Writer, write_outputs
from tsdisc.cli._reading.recording import Recording
from tsdisc.cli._terminal import show

PRINTED_FIELDS = (
    "series",
    "start_time",
    "stop_time",
    "duration",
    "label",
    "name",
    "mean",
    "cut_off",
)


def report(options: Namespace, recording: Recording, result: Any, **others: Writer) -> None:
    tables: dict[str, Any] = {
        "labels": lambda: beside_input(recording, _per_sample(result)),
        "intervals": lambda: result.to_polars().fill_nan(None),
    }
    if write_outputs(options, tables, plot=partial(_draw, result), **others):
        show(_describe(result))


def beside_input(recording: Recording, found: dict[str, Any]) -> pl.DataFrame:
    """The columns that were used, then those found, whose names never change."""
    used = [c for c in (recording.groups, recording.axis, *recording.data) if c is not None]
    names = {*found}
    for k, column in enumerate(used):
        while used[k].name in names:
            used[k] = column.alias(used[k].name + "_input")
        names.add(used[k].name)
    return pl.DataFrame(
        [*used, *(pl.Series(name, v, nan_to_null=True) for name, v in found.items())]
    )


def _per_sample(result: Any) -> dict[str, Any]:
    columns = {"label": result.labels}
    if getattr(result, "names", None):
        columns["name"] = pl.Series([*result.names, None]).gather(result.labels)
    if hasattr(result, "confidence"):
        columns |= {"confidence": result.confidence, "outlier": result.outliers}
    return columns


def _describe(result: Any) -> str:
    """The summary of a segmentation is its interval table already."""
    summary, intervals = result.summary(), result.intervals
    if not hasattr(result, "levels"):
        return repr(summary) + _how_to_see_all(intervals)
    fields = [field for field in PRINTED_FIELDS if field in intervals.dtype.names]
    if "start_time" not in fields:
        at = fields.index("duration")
        fields[at:at] = ["start", "stop"]
    if np.isnan(intervals["mean"][:MOST_ROWS]).all():  # as for categories
        fields.remove("mean")
    table = Summary("Intervals", intervals[fields], [], result._series)
    return f"{summary!r}\n\n{table!r}{_how_to_see_all(intervals)}"


def _how_to_see_all(intervals: Any) -> str:
    return f"\n--intervals PATH writes all {len(intervals):,}" * (len(intervals) > MOST_ROWS)


def _draw(result: Any, path: Path) -> None:
    save_figure(result.plot(), path)


def save_figure(drawn: Any, path: Path) -> None:
    from matplotlib import pyplot

    figure = np.ravel(drawn)[0].figure
    figure.savefig(path, dpi=150)
    pyplot.close(figure)
