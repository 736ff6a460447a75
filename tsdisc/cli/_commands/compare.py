"""tsdisc compare FILE"""

import time
import warnings
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tsdisc._checks import check_choice
from tsdisc._discretize import Discretization, discretize
from tsdisc._discretize.methods import METHODS
from tsdisc._results.summary import Summary
from tsdisc._series.intervals import as_table
from tsdisc._text import number_texts
from tsdisc.cli._input import read_input
from tsdisc.cli._outputs import write_outputs
from tsdisc.cli._reading.recording import Recording
from tsdisc.cli._report import beside_input, save_figure
from tsdisc.cli._terminal import note, progress, show
from tsdisc.metrics import adjusted_rand_index

PANEL_INCHES = (11, 1.7)


def run(options: Namespace) -> None:
    methods = [check_choice("--methods", name, METHODS) for name in options.methods or METHODS]
    recording = read_input(options)
    results, seconds = _fit_all(recording, list(dict.fromkeys(methods)), options)
    labels = {method: result.labels for method, result in results.items()}
    tables = {"labels": partial(beside_input, recording, labels)}
    if write_outputs(options, tables, plot=partial(_draw, results)):
        show(repr(_scores(results, seconds)))


def _fit_all(
    recording: Recording, methods: list[str], options: Namespace
) -> tuple[dict[str, Discretization], dict[str, float]]:
    """Every method gets the same count of levels: the one given, or the one the first finds."""
    results, seconds, remarks, n_levels = {}, {}, [], options.levels
    refusals: dict[str, list[str]] = {}
    with progress("comparing", len(methods)) as advance:
        for method in methods:
            started = time.perf_counter()
            with warnings.catch_warnings(record=True) as caught:
                try:
                    results[method] = discretize(
                        recording.x,
                        n_levels,
                        method=method,
                        n_jobs=options.jobs,
                        **recording.keywords,
                    )
                    n_levels = n_levels or results[method].n_levels
                except ValueError as error:
                    refusals.setdefault(str(error), []).append(method)
            seconds[method] = time.perf_counter() - started
            remarks += [f"warning: {method}: {warning.message}" for warning in caught]
            advance()
    remarks += [f"left out {', '.join(names)}: {cause}" for cause, names in refusals.items()]
    for remark in remarks:
        note(remark)
    if not results:
        raise ValueError("no method could be run")
    return results, seconds


def _scores(results: dict[str, Discretization], seconds: dict[str, float]) -> Summary:
    (first_name, first), *_ = results.items()
    rows = [
        {"method": method} | _score(result, first) | {"seconds": round(seconds[method], 3)}
        for method, result in results.items()
    ]
    table = as_table({name: np.array([row[name] for row in rows]) for name in rows[0]})
    notes = ["median_run is in samples", f"agreement is the adjusted Rand index with {first_name}"]
    return Summary("Methods", table, notes, first._series)


def _score(result: Discretization, first: Discretization) -> dict[str, Any]:
    both = (result.labels >= 0) & (first.labels >= 0)
    lengths = result.intervals["stop"] - result.intervals["start"]
    score = {
        "levels": result.n_levels,
        "intervals": len(lengths),
        "median_run": np.median(lengths),
        "agreement": round(adjusted_rand_index(first.labels[both], result.labels[both]), 3),
    }
    if result.levels.ndim == 1 and result.levels.dtype.kind == "f":
        values = number_texts(result.levels)
        score["values"] = " ".join(values if len(values) < 6 else [*values[:3], "...", values[-1]])
    return score


def _draw(results: dict[str, Discretization], path: Path) -> None:
    """Of the first series; a table shows as a strip of its labels."""
    from matplotlib import pyplot

    width, height = PANEL_INCHES
    size = (width, 0.6 + height * len(results))
    figure = pyplot.figure(figsize=size, layout="constrained")
    axes = figure.subplots(len(results), sharex=True, squeeze=False)[:, 0]
    for ax, (method, result) in zip(axes, results.items(), strict=True):
        shown = result[result.keys[0]] if result._series.is_list else result
        shown.plot("levels" if result.levels.ndim == 1 else "strip", ax=ax)
        ax.set_title(method, loc="left")
        ax.label_outer()
    save_figure(axes, path)
