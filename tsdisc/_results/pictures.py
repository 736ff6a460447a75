"""From a result to the plain arrays that `tsdisc.plot` draws."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tsdisc import plot
from tsdisc._series import Series
from tsdisc._series.blocks import blocks
from tsdisc.plot._panels import MOST_PANELS, Trace, draw_strips, draw_traces


def _parts(series: Series, panels_each: int) -> list[tuple[Series, slice, Any]]:
    """The sequences that there is room for, each with its rows and its title."""
    if not series.is_list:
        return [(series, slice(None), None)]
    return [
        (series.part(i), slice(*series.offsets[i : i + 2]), key if series.groups else f"series {i}")
        for i, key in enumerate(series.keys[: max(1, MOST_PANELS // panels_each)])
    ]


def _traces(result: Any, panels_each: int) -> list[Trace]:
    columns, (labels, _, outliers, _) = result.model.columns_, result._labelling
    series, traces = result._with_codes(), []
    for i, (part, rows, title) in enumerate(_parts(series, panels_each)):
        model = result._models[i % len(result._models)]
        levels, symbols = model.levels_.reshape(len(model.levels_), -1), dict(columns.symbols)
        traces.append(
            Trace(part, labels[rows], levels, model.names_, outliers[rows], symbols, title)
        )
    return traces


def _levels(result: Any, ax: Any) -> Any:
    return draw_traces(_traces(result, result._series.n_variables), len(result.keys), ax)


def _strip(result: Any, ax: Any) -> Any:
    return draw_strips(_traces(result, 1), len(result.keys), ax)


def _evidence(result: Any, ax: Any) -> Any:
    model = _only_model(result)
    return plot.evidence(model.evidence_, chosen=len(model.levels_), ax=ax)


def _transitions(result: Any, ax: Any) -> Any:
    """Counted from the labels, so that it means the same for every method."""
    model = _only_model(result)
    size = len(model.levels_) + 1
    counts = np.zeros(size * size)
    for start, stop in result._series.spans.tolist():
        labels = result._labelling.labels[start:stop]
        for rows in blocks(len(labels) - 1):
            steps = (labels[:-1][rows] + 1) * size + labels[1:][rows] + 1
            counts += np.bincount(steps, minlength=size * size)
    table = counts.reshape(size, size)[1:, 1:]
    transmat = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    return plot.transitions(transmat, names=model.names_, ax=ax)


def _dwell_times(result: Any, ax: Any) -> Any:
    """The true length of an interval that is cut off is not known."""
    model, axes = _only_model(result), result._series.axes
    whole = result.intervals[~result.intervals["cut_off"]]
    names, unit = model.names_ or range(len(model.levels_)), axes[0].name if axes else "samples"
    return plot.dwell_times(whole["duration"], whole["label"], names=names, unit=unit, ax=ax)


def _only_model(result: Any) -> Any:
    if len(result._models) > 1:
        raise ValueError("each series has levels of its own: draw this for one, as result[key]")
    return result._models[0]


def _segments(result: Any, ax: Any) -> Any:
    series, labels = result._series, result._per_sample()["label"]
    parts = _parts(series, series.n_variables)
    traces = [Trace(part, labels[rows], title=title) for part, rows, title in parts]
    return draw_traces(traces, len(series.keys), ax)


def _tree(result: Any, ax: Any) -> Any:
    model = result.model
    if not hasattr(model, "tree_"):
        raise ValueError("only method='optmerg' has a partition tree")
    nodes = model.bin_edges_[model.tree_]
    return plot.partition_tree(nodes, model.node_scores_, breaks=model.starts_, ax=ax)


OF_SEGMENTS = {"segments": _segments, "tree": _tree}
OF_LEVELS: dict[str, Callable[[Any, Any], Any]] = {
    "levels": _levels,
    "strip": _strip,
    "evidence": _evidence,
    "transitions": _transitions,
    "dwell_times": _dwell_times,
}
