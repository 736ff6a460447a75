"""Fitting by EM, as every HMM estimator does it."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_choice, check_count, check_number
from tsdisc._series import Series, as_floats
from tsdisc._series.values import is_several
from tsdisc._threads import thread_count
from tsdisc._typing import Ints
from tsdisc._warnings import ConvergenceWarning, warn
from tsdisc.hmm._chain import Chain, as_distribution, blank_chain
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._em import Fit, Model
from tsdisc.hmm._emissions import Emissions
from tsdisc.hmm._families import FamilyAttributes, blank_emissions
from tsdisc.hmm._fitted import cut_by_lengths
from tsdisc.hmm._pilot import pilot_of, with_examples
from tsdisc.hmm._problem import MOST_STATES, samples_of
from tsdisc.hmm._training import Training, e_step_on, unused_states

PARAMETERS = ("startprob", "transmat", "means", "covariances", "emissionprob", "rates")
MOST_CHOSEN = 8
GAIN_PER_SAMPLE = 1e-10
LATE_GAIN = 0.01  # in nats: far too little for any test to tell two models apart


@dataclass(repr=False, eq=False)
class HiddenMarkovModel(FamilyAttributes):
    """The options that every HMM takes.

    Args:
        n_states: None tries 1 to 8 and keeps the best by BIC, or by free energy if variational.
        n_init: How many starts are compared, on at most 16,384 samples. The best goes on.
        max_iter: The most iterations of EM on all of the data.
        tol: EM stops when an iteration gains less than this in total log-likelihood. None runs
            every iteration. "auto" is 1e-10 a sample, and after 100 iterations 1e-8 a
            sample or 0.01, whichever is more.
        topology: "cyclic", "left_right", or a (state, state) mask of the allowed transitions.
        min_duration: The shortest run, the first and last too, in samples or as a time ("2h").
        sticky: Pseudo counts added to each state's stays.
        startprob, transmat: Starting values. Their zeros stay zero.
        fixed: The names of those starting values that are not to change.
    """

    n_states: int | None = None
    _: KW_ONLY
    n_init: int = 10
    max_iter: int = 1000
    tol: float | str | None = "auto"
    topology: Any = None
    min_duration: Any = None
    sticky: float = 0.0
    startprob: Any = None
    transmat: Any = None
    fixed: Any = ()
    random_state: Any = 0
    n_jobs: int = 1

    _tries_every_count = False  # or stop at the second count that is no better
    _has_memory = True

    def fit(self, X: Any, y: Any = None, *, lengths: Any = None, states: Any = None) -> Self:
        """`states` gives each sample's state where it is known, and -1 or NaN elsewhere."""
        columns, series = self._learn_columns(X, name="X")
        self._fit_series(columns, cut_by_lengths(series, lengths, y), states)
        return self

    def fit_predict(self, X: Any, y: Any = None, *, lengths: Any = None) -> Any:
        return self.fit(X, y, lengths=lengths).predict(X, lengths=lengths)

    def _learn_columns(self, X: Any, **options: Any) -> tuple[Columns, Series]:
        return Columns.learn(X, None, None, **options)

    def _fit_series(self, columns: Columns, series: Series, states: Any = None) -> None:
        self._train(self._training(series, _known_states(states, series)), columns, series)

    def _fit_count(self, blank: Model, training: Training, series: Series) -> Fit:
        return training.fit(blank)

    def _evidence(self, fit: Fit, n_parameters: int, n_samples: int) -> float:
        return fit.merit - n_parameters * math.log(n_samples) / 2

    def _training(self, series: Series, known: Ints | None, samples: Any = None) -> Training:
        """`samples` stands in for those of `series` where they lie on other machines."""
        thread_count(self.n_jobs)
        fixed = (self.fixed,) if isinstance(self.fixed, str) else tuple(self.fixed)
        for name in fixed:
            if check_choice("fixed", name, PARAMETERS) not in self._given:
                raise ValueError(f"{name} is to stay fixed, but no value is given for it")
        late_tol = None
        if isinstance(self.tol, str) and check_choice("tol", self.tol, ("auto",)):
            tol: float | None = GAIN_PER_SAMPLE * len(series)
            late_tol = max(LATE_GAIN, 100 * GAIN_PER_SAMPLE * len(series))
        else:
            tol = None if self.tol is None else check_number("tol", self.tol)
        samples = samples_of(series) if samples is None else samples
        return Training(
            samples=samples,
            pilot=with_examples(pilot_of(samples, self._duration(series)), samples, known),
            known=known,
            given=self._given,
            fixed=fixed,
            n_init=check_count("n_init", self.n_init),
            max_iter=check_count("max_iter", self.max_iter),
            tol=tol,
            rng=np.random.default_rng(self.random_state),
            e_step=e_step_on(samples, known, self.n_jobs),
            unused_states=unused_states,
            late_tol=late_tol,
        )

    def _train(self, training: Training, columns: Columns, series: Series) -> None:
        fits, sizes = {}, {}
        evidence: dict[int, float] = {}
        for n_states in self._counts(training.known):
            emissions = blank_emissions(self, n_states, columns, training.pilot.values)
            blank = Model(self._blank_chain(n_states), emissions, self._duration(series))
            fits[n_states] = fit = self._fit_count(blank, training, series)
            sizes[n_states] = _n_parameters(blank, training.fixed)
            visits = fit.counts.starts + fit.counts.transitions.sum(axis=0)
            if not evidence or visits.min() > 0.5:  # or else it is a fit of fewer states
                evidence[n_states] = self._evidence(fit, sizes[n_states], len(series))
            best = max(evidence, key=evidence.__getitem__)
            if n_states >= best + 2 and not self._tries_every_count:
                break
        fit = fits[best]
        model = fit.model.reordered(self._order(fit.model, training))
        self._keep(model, columns, sizes[best])
        self.evidence_, self.history_ = evidence, np.array(fit.history)
        self.n_iter_, self.converged_ = len(fit.history), fit.converged
        self.unused_states_ = training.unused_states(model, training.samples)
        if not fit.converged and self.tol is not None:
            message = f"EM was still improving after max_iter={self.max_iter} iterations"
            warn(message, ConvergenceWarning)

    @property
    def _given(self) -> tuple[str, ...]:
        return tuple(name for name in PARAMETERS if getattr(self, name, None) is not None)

    def _duration(self, series: Series) -> int:
        wanted = self.min_duration
        return 1 if wanted is None else series.samples_in("min_duration", wanted)

    def _counts(self, known: Ints | None) -> range:
        """The counts of states to try."""
        shaped = [getattr(self, name) for name in self._given if name != "covariances"]
        shaped += [self.topology] if np.ndim(self.topology) else []
        least = 1 if known is None else int(known.max()) + 1
        if self.n_states is None and not shaped and known is None:
            return range(1, MOST_CHOSEN + 1)
        implied = len(np.atleast_1d(shaped[0])) if shaped else least
        n_states = implied if self.n_states is None else self.n_states
        if check_count("n_states", n_states, most=MOST_STATES) < least:
            raise ValueError(f"states holds the state {least - 1}, but n_states is {n_states}")
        return range(n_states, n_states + 1)

    def _blank_chain(self, n_states: int) -> Chain:
        startprob, transmat = blank_chain(self.topology, n_states).weights()
        allowed = transmat > 0
        if self.startprob is not None:
            startprob = as_distribution("startprob", self.startprob, (n_states,))
        if self.transmat is not None:
            transmat = as_distribution("transmat", self.transmat, (n_states, n_states))
            if transmat[~allowed].any():
                raise ValueError("transmat has a transition that topology does not allow")
        return Chain(startprob, transmat, check_number("sticky", self.sticky))

    def _order(self, model: Model, training: Training) -> Ints:
        """By mean, unless the user's parameters, labels or topology give an order."""
        if self._given or training.known is not None:
            return np.arange(len(model.chain.startprob))
        return order_by_mean(model, self.topology)

    def _take_given(self, columns: Columns, emissions: Emissions) -> Self:
        """Become fitted with the given parameters as they are."""
        duration = (
            1 if self.min_duration is None else check_count("min_duration", self.min_duration)
        )
        model = Model(self._blank_chain(self._counts(None)[0]), emissions, duration)
        self._keep(model, columns, _n_parameters(model, ()))
        return self


def order_by_mean(model: Model, topology: Any) -> Ints:
    """A ring is turned to begin with its lowest state; any other topology keeps its own order."""
    by_mean = np.lexsort(model.emissions.moments()[0].T[::-1])
    if topology is None:
        return by_mean
    is_ring = isinstance(topology, str) and topology == "cyclic"
    return np.roll(np.arange(len(by_mean)), -by_mean[0] if is_ring else 0)


def _n_parameters(model: Model, fixed: tuple[str, ...]) -> int:
    return model.chain.n_parameters(fixed) + model.emissions.n_parameters(fixed)


def _known_states(states: Any, series: Series) -> Ints | None:
    if states is None:
        return None
    parts = list(states) if is_several(states) else [states]
    given = np.concatenate([as_floats(part, "states").ravel() for part in parts])
    if len(given) != len(series):
        raise ValueError(f"states has {len(given)} entries, but there are {len(series)} samples")
    given = np.nan_to_num(given, nan=-1)
    wrong = (given != np.floor(given)) | (given < -1) | (given >= MOST_STATES)
    if wrong.any():
        raise ValueError(f"states[{wrong.argmax()}] is {given[wrong][0]:g}, not a state, -1 or NaN")
    known = np.empty(len(series), np.int64)
    places = series.to_user(np.arange(len(series)))
    known[np.concatenate(places) if isinstance(places, list) else places] = given
    return known if known.max() >= 0 else None
