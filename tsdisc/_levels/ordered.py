"""Levels whose order of visits is constrained by a topology."""

from typing import Any

import numpy as np

from tsdisc._levels.search import GAIN, Found
from tsdisc._levels.survey import Survey, numbers_of, with_numbers
from tsdisc.hmm._chain import blank_chain
from tsdisc.hmm._em import Model
from tsdisc.hmm._pilot import Pilot
from tsdisc.hmm._starts import along_topology
from tsdisc.hmm._training import Training, e_step_on, unused_states

N_STARTS = 10
MOST_ITERATIONS = 50


def follow_topology(
    survey: Survey, found: Found, topology: Any, wanted: int | None, rng: np.random.Generator
) -> Model:
    """The free levels are one start among several: a ring may pass the same value twice."""
    free = numbers_of(found.model)
    n_states = wanted or len(free.means)
    chain = blank_chain(topology, n_states)
    pooled = survey.model_of(np.zeros(len(survey.values), np.int64), survey.numbers)
    blank = with_numbers(
        pooled.reordered(np.zeros(n_states, np.int64))._replace(chain=chain),
        floors=np.tile(np.median(free.floors, axis=0), (n_states, 1)),
        powers=free.powers,
    )
    n_samples = len(survey.values)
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
    return training.fit(blank, along_topology(found.labels, chain.transmat)).model
