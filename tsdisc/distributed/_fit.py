"""Fit one HMM to sequences that stay on the workers."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tsdisc._estimator import clone
from tsdisc._series.symbols import as_array, find_symbols
from tsdisc.distributed._cluster import connected, n_threads
from tsdisc.distributed._parts import Member, parts_of_sequences, parts_of_table
from tsdisc.distributed._scattered import Held, Scattered
from tsdisc.hmm import HiddenMarkovModel, HybridHMM
from tsdisc.hmm._columns import Columns

HMM = TypeVar("HMM", bound=HiddenMarkovModel)


class Survey(NamedTuple):
    columns: Columns
    seen: set[int]  # the user's columns that have a value in this part
    ranks: list[int]


def fit(model: HMM, data: Any, *, by: Any = None, columns: Any = None, client: Any = None) -> HMM:
    """`model.fit` on many sequences. Returns `model`, fitted.

    Args:
        model: An estimator of `tsdisc.hmm` with a Markov chain, other than `HybridHMM`.
        data: A Dask Bag of sequences, or a list of delayed calls, futures or arrays. With `by`, a
            Dask DataFrame or the path of Parquet data, whose groups are the sequences.
        by, columns: The names of the columns of keys and of values, as in `discretize`.
        client: By default Dask's current one, or else a cluster on this machine.
    """
    if not isinstance(model, HiddenMarkovModel) or isinstance(model, HybridHMM):
        raise ValueError(
            "model must be a GaussianHMM, CategoricalHMM, PoissonHMM, MixedHMM or VariationalHMM, "
            f"not {model!r}"
        )
    if by is None and columns is not None:
        raise ValueError("columns= is for a table, which needs by=")
    with connected(client) as client:
        if by is None:
            parts = parts_of_sequences(data)
        else:
            parts = parts_of_table(data, by, columns, None, n_threads(client))
        layout, samples = _scatter(client, client.compute(parts), clone(model))
        series: Any = samples
        training = replace(
            model._training(series, None, samples),
            e_step=partial(samples.e_step, n_jobs=model.n_jobs),
            unused_states=lambda fitted, _: samples.unused_states(fitted),
        )
        model._train(training, layout, series)
    return model


def _scatter(client: Any, parts: list[Any], model: HiddenMarkovModel) -> tuple[Columns, Scattered]:
    """Agree on the columns and their symbols, then read every part that way."""
    found = client.gather(client.map(partial(_survey, model), parts, pure=False))
    surveys = [survey for survey in found if survey]
    if not surveys:
        raise ValueError("data is empty")
    columns = _merged(surveys)
    filled = [part for part, survey in zip(parts, found, strict=True) if survey]
    series = client.map(partial(_read, columns), filled, pure=False)
    return columns, Scattered(client, series, [survey.ranks for survey in surveys])


def _survey(model: HiddenMarkovModel, part: list[Member]) -> Survey | None:
    if not part:
        return None
    columns, series = model._learn_columns(_sequences(part), name="data", is_whole=False)
    is_seen = ~np.isnan(np.fmax.reduce(series.values, axis=0))
    seen = set(np.compress(is_seen, columns.order).tolist())
    return Survey(columns, seen, [member.rank for member in part])


def _merged(surveys: list[Survey]) -> Columns:
    first = surveys[0].columns
    for other in (survey.columns for survey in surveys):
        same_kinds = other.order == first.order and len(other.symbols) == len(first.symbols)
        if not same_kinds or other.names != first.names:
            raise ValueError(
                "every sequence must have the same columns, of the same types: some have "
                f"{_describe(first)}, and some {_describe(other)}"
            )
    for column in sorted({*range(first.width)}.difference(*(survey.seen for survey in surveys))):
        label = first.names[column] if first.names else column
        raise ValueError(f"every sample of column {label!r} of data is missing")
    symbols = []
    for i, (column, own) in enumerate(first.symbols):
        lists = [survey.columns.symbols[i][1] for survey in surveys]
        agreed = all(other == own for other in lists)  # as they do if the model names its symbols
        every = as_array([symbol for other in lists for symbol in other])
        symbols.append((column, own if agreed else find_symbols(every)))
    return replace(first, symbols=symbols)


def _describe(columns: Columns) -> str:
    return f"{columns.names or columns.width} ({len(columns.symbols)} of categories)"


def _read(columns: Columns, part: list[Member]) -> Held:
    return Held(columns.read(_sequences(part), lambda width: None, name="data"))


def _sequences(part: list[Member]) -> list[Any]:
    for member in part:
        if getattr(member.data, "shape", ()) == ():
            kind = type(member.data).__name__
            raise ValueError(f"each sequence must be an array, a Series or a DataFrame, not {kind}")
    return [member.data for member in part]
