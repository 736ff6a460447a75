"""Which starts are merged down, and with how many states."""

import math

import numpy as np

from tsdisc._levels.merging import RELUCTANCE, TRIAL_ITERATIONS, Found, Merging, gaps_of
from tsdisc._levels.starts import fast_start, steady_starts
from tsdisc._levels.survey import Survey, numbers_of, with_numbers
from tsdisc.hmm import _engine
from tsdisc.hmm._em import Model
from tsdisc.hmm._problem import MOST_STATES
from tsdisc.preprocess._windows import running_median

FIRST_STATES, FIRST_MODES, MOST_TRIED = 10, 12, 40
SPARE_STATES = 3
FAST_ADVANTAGE = 0.02  # nats a sample
CLEAR_STEP = 5  # upper quartiles of the change between running medians
BLURRED = 0.06  # of the range: the scale of a state that may hold several levels
SAME = 0.05  # a gap, in summed scales


def find_levels(survey: Survey, wanted: int | None, rng: np.random.Generator) -> Found:
    n_states = FIRST_STATES if len(survey.floors) == 1 else FIRST_MODES
    if wanted:
        n_states = min(max(n_states, wanted + SPARE_STATES), MOST_STATES)
        found = _steady_or_fast(survey, wanted, n_states, rng)
        if found.n_levels == wanted and _are_distinct(survey, found.model):
            return found
        return _sliced(survey, found, wanted, rng)
    found = _steady_or_fast(survey, None, n_states, rng)
    while n_states < MOST_TRIED:
        is_full = found.n_levels > n_states - SPARE_STATES
        if not (is_full or _hides_steps(survey, found)):
            break
        fewest = max(found.n_levels, FIRST_STATES - SPARE_STATES)
        n_states = min(2 * n_states, MOST_TRIED) if is_full else MOST_TRIED
        if (more := _steady_or_fast(survey, None, n_states, rng)).n_levels > fewest:
            found = more
    return found


def _steady_or_fast(
    survey: Survey, wanted: int | None, n_states: int, rng: np.random.Generator
) -> Found:
    """Smoothing hides a flicker, so the raw samples get their own search if they fit better."""
    steady, fast = Merging(survey, wanted, RELUCTANCE), Merging(survey, wanted, 1.0)
    trials = [steady.fit(start, TRIAL_ITERATIONS) for start in steady_starts(survey, n_states, rng)]
    start = max(trials, key=lambda fit: fit.history[-1]).model
    found = steady.run(start)
    if survey.duration > 1:
        return found
    rival = fast.fit(fast_start(survey, n_states, rng), TRIAL_ITERATIONS).model
    scores = [_engine.log_likelihood(model.problem(survey.samples)) for model in (start, rival)]
    if scores[1] - scores[0] <= FAST_ADVANTAGE * len(survey.values):
        return found
    other = fast.run(rival)
    advantage = _path_evidence(survey, other.model) - _path_evidence(survey, found.model)
    return other if advantage > FAST_ADVANTAGE * len(survey.values) else found


def _path_evidence(survey: Survey, model: Model) -> float:
    model = with_numbers(model, powers=np.ones(len(survey.floors)))
    n_parameters = model.chain.n_parameters() + model.emissions.n_parameters()
    path = _engine.viterbi(model.problem(survey.samples))
    return path.log_probability - n_parameters * math.log(len(survey.values)) / 2


def _hides_steps(survey: Survey, found: Found) -> bool:
    """With too few states, many levels blur into a few, and clear steps are left inside runs."""
    is_blurred = numbers_of(found.model).scales[:, 0] > BLURRED
    rows = np.flatnonzero(~np.isnan(found.inliers[:, 0]) & is_blurred[found.labels])
    if len(rows) <= 5 or len(survey.floors) > 1 or survey.duration > 1:
        return False
    medians, labels = running_median(found.inliers[rows, 0], 5), found.labels[rows]
    changes = np.abs(medians[5:] - medians[:-5])
    is_clear = changes > CLEAR_STEP * max(np.quantile(changes, 0.75), survey.floors[0])
    n_hidden = np.count_nonzero(is_clear & (labels[5:] == labels[:-5]))
    return bool(n_hidden > max(5 * FIRST_STATES, np.count_nonzero(is_clear) / 5))


def _are_distinct(survey: Survey, model: Model) -> bool:
    """Each level is visited, and those of one variable differ."""
    gaps = gaps_of(numbers_of(model))
    if survey.values.shape[1] == 1 and np.count_nonzero(gaps < SAME) > len(gaps):
        return False
    if survey.duration > 1:
        return True
    labels = _engine.viterbi(model.problem(survey.samples)).states
    return bool(np.bincount(labels, minlength=len(gaps)).all())


def _sliced(survey: Survey, found: Found, wanted: int, rng: np.random.Generator) -> Found:
    """If time does not tell so many levels apart, they are clusters of the values."""
    model = fast_start(survey, wanted, rng)
    return found._replace(model=model, labels=_engine.viterbi(model.problem(survey.samples)).states)
