"""The series layer: whatever users pass becomes a `Series`, and runs of labels become a table."""

from tsdisc._series.codes import run_starts
from tsdisc._series.intervals import interval_table
from tsdisc._series.reading import as_series
from tsdisc._series.series import Series
from tsdisc._series.values import as_collection, as_floats, check_finite

__all__ = [
    "Series",
    "as_collection",
    "as_floats",
    "as_series",
    "check_finite",
    "interval_table",
    "run_starts",
]
