"""Pictures of plain arrays, on matplotlib (the `plot` extra). Results draw these with `plot()`.

Each function draws in `ax`, or in a new figure, and returns the Axes: an array of them if there is
a panel for each of several variables or series.
"""

from tsdisc.plot._alignment import alignment
from tsdisc.plot._in_time import levels, segments, strip
from tsdisc.plot._statistics import dwell_times, evidence, transitions
from tsdisc.plot._tree import partition_tree

__all__ = [
    "alignment",
    "dwell_times",
    "evidence",
    "levels",
    "partition_tree",
    "segments",
    "strip",
    "transitions",
]
