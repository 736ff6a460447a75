"""Levels that are visited in an order which a topology constrains."""

from dataclasses import replace
from typing import Any

import numpy as np

from tsdisc._levels.merging import GAIN, Found
from tsdisc._levels.survey import Survey, chain_of, numbers_of, with_numbers
from tsdisc.hmm import _engine
from tsdisc.hmm._chain import blank_chain
from tsdisc.hmm._em import Model
from tsdisc.hmm._pilot import Pilot
from tsdisc.hmm._starts import along_topology, steps_of
from tsdisc.hmm._training import Training, e_step_on, unused_states

N_STARTS = 10
MOST_ITERATIONS = 50
MOST_LOSS = 0.02  # nats a sample


def follow_topology(
    survey: Survey, found: Found, topology: Any, wanted: int | None, rng: np.random.Generator
) -> Model:
    """The free levels if they keep the order; else the fewest states that fit as well as they do.

    Those may be more, since a ring or a line can pass the same value twice.
    """
    n_free = found.n_levels
    if wanted in (None, n_free) and (model := _renumbered(survey, found, topology)):
        return model
    if wanted:
        return _fitted(survey, found, topology, wanted, rng)
    free = with_numbers(found.model, powers=np.ones(len(survey.floors)))
    enough = _engine.log_likelihood(free.problem(survey.samples)) - MOST_LOSS * len(survey.values)
    models = []
    for n_states in range(n_free, 2 * n_free + 1):
        models.append(_fitted(survey, found, topology, n_states, rng))
        if _engine.log_likelihood(models[-1].problem(survey.samples)) >= enough:
            return models[-1]
    return models[0]


def _renumbered(survey: Survey, found: Found, topology: Any) -> Model | None:
    n_states = found.n_levels
    blank = blank_chain(topology, n_states)
    labels = along_topology(found.labels, blank.transmat)
    steps = steps_of(np.insert(labels, survey.offsets[1:-1], -1), n_states)
    if steps[blank.transmat == 0].any() or not blank.startprob[labels[0]]:
        return None
    order = np.zeros(n_states, np.int64)
    order[labels] = found.labels
    chain = replace(chain_of(steps + blank.transmat), startprob=blank.startprob)
    return found.model.reordered(order)._replace(chain=chain)


def _fitted(
    survey: Survey, found: Found, topology: Any, n_states: int, rng: np.random.Generator
) -> Model:
    """No column is tempered here: one that glides may be what marks the stages."""
    n_samples, chain = len(survey.values), blank_chain(topology, n_states)
    pooled = survey.model_of(np.zeros(n_samples, np.int64), survey.numbers)
    blank = with_numbers(
        pooled.reordered(np.zeros(n_states, np.int64))._replace(chain=chain),
        floors=np.tile(np.median(numbers_of(found.model).floors, axis=0), (n_states, 1)),
    )
    training = Training(
        samples=survey.samples,
        pilot=Pilot(survey.values, survey.offsets, np.arange(n_samples), survey.duration),
        known=None,
        given=(),
        fixed=("startprob",),
        n_init=N_STARTS,
        max_iter=MOST_ITERATIONS,
        tol=GAIN * n_samples,
        rng=rng,
        e_step=e_step_on(survey.samples, None, 1),
        unused_states=unused_states,
    )
    labels = found.labels
    if n_states != found.n_levels:  # a state for each run in turn
        labels = np.cumsum(np.diff(labels, prepend=labels[0]) != 0) % n_states
    return training.fit(blank, along_topology(labels, chain.transmat)).model
