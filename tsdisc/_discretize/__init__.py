"""The main job: from a noisy series to its levels, and when it was at each."""

from typing import Any

from tsdisc._discretize.discretizer import Discretizer
from tsdisc._discretize.separate import SeparateDiscretizers
from tsdisc._results.discretization import Discretization

__all__ = ["Discretization", "Discretizer", "SeparateDiscretizers", "discretize"]


def discretize(
    x: Any,
    n_levels: int | None = None,
    *,
    method: Any = "auto",
    time: Any = None,
    max_gap: Any = None,
    min_duration: Any = None,
    topology: Any = None,
    smooth: Any = None,
    names: Any = None,
    by: Any = None,
    shared: bool = True,
    random_state: Any = 0,
    n_jobs: int = 1,
) -> Discretization:
    """Find the levels of a series, or the operating modes of a table, and label every sample.

    Args:
        x: (time,), (time, variables), or a list of those. NaN is missing.
        n_levels: None finds the count.
        method: "auto"; "hmm", "variational" or "hybrid"; "equal_width", "equal_frequency",
            "kmeans", "mixture", "single_link", "mdl", "persist" or "sax"; or an estimator.
        time: Dates or numbers, or the name of a column. By default, the index or the date column.
        max_gap: A longer gap ends an interval. By default it is 50 typical steps.
        min_duration: The shortest run, in samples or as a time such as "2h".
        topology: "cyclic", "left_right", or a mask of the allowed transitions.
        smooth: "mean", "median", "savgol", "paa" or "tree", a (name, window) pair, or a step of
            `tsdisc.preprocess`, applied first. The default method needs none.
        names: One for each level, lowest first. They also give the count.
        by: Splits a long table into series: a column's name, several, or a key for each row.
        shared: Whether several series have the same levels, or each its own.
        random_state: Seeds the starts that are random.
        n_jobs: Threads, or -1 for every core. The result does not depend on it.
    """
    model = Discretizer(
        n_levels,
        method=method,
        max_gap=max_gap,
        min_duration=min_duration,
        topology=topology,
        smooth=smooth,
        names=names,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    return (model if shared else SeparateDiscretizers(model)).fit_apply(x, time=time, by=by)
