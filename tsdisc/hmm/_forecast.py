"""What comes next, from the probability of each (state, age of its run) now."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from tsdisc._typing import Array, Floats, Ints
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._em import Model
from tsdisc.hmm._markov import expected_hitting_times, reachability

LONGEST_HORIZON = 100_000
LEFT_OVER = 1e-6


class Forecast(NamedTuple):
    """Row h - 1 is about the sample h steps ahead."""

    probabilities: Floats  # (steps, states)
    states: Ints  # the most probable
    values: Array  # the mean, or for a column of categories the most probable symbol
    deviations: Floats  # of the value; NaN for categories


class Wait(NamedTuple):
    expected: float  # in samples; infinite if the state may never come
    probabilities: Floats  # entry h: of being in the state for the first time h steps from now


def forecast(model: Model, columns: Columns, now: Floats, steps: int) -> Forecast:
    later = islice(_futures(model, now), 1, steps + 1)
    probabilities = np.array([shares.sum(axis=1) for shares in later])
    unknown = np.full((steps, columns.width), np.nan)
    values = model.emissions.expected(unknown, probabilities)
    means, deviations = model.emissions.moments()
    reaches = np.hypot(means - values[:, None], deviations) * np.sqrt(probabilities)[:, :, None]
    spreads = np.hypot.reduce(reaches, axis=1)[:, np.argsort(columns.order)]
    return Forecast(
        probabilities,
        probabilities.argmax(axis=1),
        columns.restore(values),
        spreads if columns.is_table else spreads[:, 0],
    )


def time_until(model: Model, now: Floats, state: int, horizon: int | None) -> Wait:
    transmat, duration = model.chain.transmat, model.duration
    # From a settled run, each step costs 1, and a new run duration - 1 more before it may end.
    passing = transmat.sum(axis=1) - transmat.diagonal() - transmat[:, state]
    times = expected_hitting_times(transmat, state, 1 + (duration - 1) * passing)
    waits = times[:, None] + np.arange(duration)[::-1]
    waits[state] = 0
    expected = float(waits[now > 0] @ now[now > 0])

    arrivals, can_arrive = [], reachability(transmat)[:, state]
    for shares in islice(_futures(model, now), (horizon or LONGEST_HORIZON) + 1):
        arrivals.append(shares[state].sum())
        shares[state] = 0
        if horizon is None and shares[can_arrive].sum() < LEFT_OVER:
            break
    return Wait(expected, np.array(arrivals))


def _futures(model: Model, now: Floats) -> Iterator[Floats]:
    """`now`, and then each step after it. The caller may take probability out on the way."""
    stays = model.chain.transmat.diagonal()
    switches = model.chain.transmat - np.diag(stays)
    shares = now.copy()
    while True:
        yield shares
        settled = shares[:, -1]
        shares = np.column_stack([settled @ switches, shares[:, :-1]])
        shares[:, -1] += settled * stays
