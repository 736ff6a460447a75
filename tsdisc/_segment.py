"""`segment`: one call that cuts the time axis."""

from typing import Any

from tsdisc import segmentation
from tsdisc._checks import check_choice
from tsdisc._estimator import clone
from tsdisc._results.segmentation import Segmentation
from tsdisc._series import as_series
from tsdisc._series.reading import time_and_keys

METHODS: dict[str, type[segmentation.Segmenter]] = {
    "optimal": segmentation.OptimalPartition,
    "tree": segmentation.RegressionTree,
    "smerg": segmentation.SMerg,
    "stmerg": segmentation.StMerg,
    "gmerg": segmentation.GMerg,
    "optmerg": segmentation.OptMerg,
    "saxmerg": segmentation.SAXMerg,
}


def segment(
    x: Any,
    n_segments: int | None = None,
    *,
    method: str | segmentation.Segmenter = "optimal",
    cost: str = "auto",
    penalty: float | None = None,
    min_duration: Any = None,
    time: Any = None,
    max_gap: Any = None,
    by: Any = None,
) -> Segmentation:
    """Find the stretches in which a series behaves alike.

    Args:
        x: One series, a table (time, variables), or a list of either. NaN is a missing sample.
        n_segments: The number of segments. By default the data decide, and the answer may be one.
        method: "optimal", "tree", "smerg", "stmerg", "gmerg", "optmerg", "saxmerg", or an
            estimator from `tsdisc.segmentation`, which is copied.
        cost: For "optimal" and "tree": "mean", "gaussian", "linear", "robust", or "auto" to choose.
        penalty: For the same two: the price of a break, in the units of the cost, which is then
            summed squared error unless another is named.
        min_duration: The shortest segment: samples, a timedelta or text such as "2h".
        time: The time axis, or the name of its column. A pandas index of dates is used unasked.
        max_gap: A longer wait between two samples is a hole, which no segment spans. By default
            50 typical steps.
        by: Splits a long table into series: a column's name, several, or a key for each row.
    """
    given = {"n_segments": n_segments, "penalty": penalty, "min_duration": min_duration}
    options = {name: value for name, value in given.items() if value is not None}
    if isinstance(method, segmentation.Segmenter):
        model = clone(method)
    else:
        model = METHODS[check_choice("method", method, METHODS)]()
    if cost != "auto" or method == "tree":
        options["cost"] = cost
    for name, value in options.items():
        if not hasattr(model, name):
            raise ValueError(f"{name} is for the methods 'optimal' and 'tree', not {method!r}")
        setattr(model, name, value)
    series = as_series(x, max_gap=max_gap, **time_and_keys(x, time, by))
    series.check_observed()
    return Segmentation(series, model.fit(series))
