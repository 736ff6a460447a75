"""From a blank model to a fitted one: compare starts on a pilot, then run EM on everything."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Ints
from tsdisc.hmm import _engine, _starts
from tsdisc.hmm._chain import allowed_transitions
from tsdisc.hmm._em import EStep, Fit, Model, run_em
from tsdisc.hmm._emissions import Categorical
from tsdisc.hmm._pilot import Pilot
from tsdisc.hmm._problem import Counts, as_samples

TRIAL_ITERATIONS = 50
TRIAL_GAIN = 1e-5  # per sample
FINALISTS = 3
EXACTING_ITERATIONS = 100
SAMPLES_DECODED_AT_ONCE = 2**18


@dataclass
class Training:
    samples: Any
    pilot: Pilot
    known: Ints | None  # the state of each sample, or -1
    given: tuple[str, ...]  # the parameters that the blank model holds as starting values
    fixed: tuple[str, ...]
    n_init: int
    max_iter: int
    tol: float | None
    rng: np.random.Generator
    e_step: EStep
    unused_states: Callable[[Model, Any], Ints]
    late_tol: float | None = None  # takes over from `tol` after EXACTING_ITERATIONS

    def fit(self, blank: Model, first_partition: Ints | None = None) -> Fit:
        labelings = self._partitions(blank)
        if first_partition is not None:
            labelings = itertools.chain([first_partition], labelings)
        is_decided = len(blank.chain.startprob) == 1 or self._has_given_emissions
        is_decided |= self.known is not None and self.known.min() >= 0
        starts = [
            _starts.model_from(blank, self.pilot, self._with_known(labels, blank), self.given)
            for labels in itertools.islice(labelings, 1 if is_decided else self.n_init)
        ]
        start = starts[0] if len(starts) == 1 else self._best(blank, starts)
        return self._converge(start)

    def _converge(self, start: Model) -> Fit:
        """EM that has not settled soon is crawling along a ridge of models that fit alike."""
        n_first = self.max_iter if self.late_tol is None else EXACTING_ITERATIONS
        first = run_em(self.e_step, start, min(n_first, self.max_iter), self.tol, self.fixed)
        if first.converged or self.max_iter <= n_first:
            return first
        rest = run_em(self.e_step, first.model, self.max_iter - n_first, self.late_tol, self.fixed)
        return rest._replace(history=first.history + rest.history)

    @property
    def _has_given_emissions(self) -> bool:
        return bool({"means", "rates", "emissionprob"} & {*self.given})

    def _partitions(self, blank: Model) -> Iterator[Ints]:
        n_states, transmat = len(blank.chain.startprob), blank.chain.transmat
        if self._has_given_emissions:
            yield self._likeliest_states(blank)
        if n_states > 1 and not np.tril(transmat, -1).any():
            yield from self._partitions_in_time(n_states)
        features = blank.emissions.features(self.pilot.values)
        is_symmetric = (
            np.ptp(transmat[~np.eye(n_states, dtype=bool)]) == 0 if n_states > 1 else True
        )
        options = features, n_states, self.pilot.duration, self.rng
        found = _starts.partitions(*options)
        is_ring = np.array_equal(transmat > 0, allowed_transitions("cyclic", n_states))
        if is_ring and 2 < n_states < len(features):
            found = itertools.chain.from_iterable(zip(found, _starts.phases(*options), strict=True))
        for labels in found:
            yield labels if is_symmetric else _starts.along_topology(labels, transmat)

    def _partitions_in_time(self, n_states: int) -> Iterator[Ints]:
        """For a chain that only moves on: each sequence in equal parts, then in random ones."""
        offsets, positions = self.samples.offsets, self.pilot.positions
        sequence = np.searchsorted(offsets, positions, side="right") - 1
        progress = (positions - offsets[sequence]) / np.diff(offsets)[sequence]
        shares = np.full(n_states, 1 / n_states)
        while True:
            yield np.searchsorted(np.cumsum(shares)[:-1], progress, side="right")
            shares = self.rng.dirichlet(np.ones(n_states))

    def _with_known(self, labels: Ints, blank: Model) -> Ints:
        if self.known is None:
            return labels
        # Partitions of running means blur the known samples into their neighbours.
        sharp = self._likeliest_states(_starts.model_from(blank, self.pilot, labels, self.given))
        known = self.known[self.pilot.positions]
        return _starts.along_known(sharp, known, len(blank.chain.startprob))

    def _likeliest_states(self, model: Model) -> Ints:
        table = np.empty((len(self.pilot.values), len(model.chain.startprob)))
        model.emissions.kernel().tabulate(self.pilot.samples, 0, table)
        return table.argmax(axis=1)

    def _best(self, blank: Model, starts: list[Model]) -> Model:
        """Trials leave the start probabilities alone: EM sends them to a corner too soon."""
        pilot = self.pilot
        is_whole = np.array_equal(pilot.offsets, self.samples.offsets)
        known = None if self.known is None else self.known[pilot.positions]
        if known is not None and not is_whole:  # cut runs could break the duration or the topology
            lengths = np.diff(pilot.offsets)
            known[np.repeat(lengths > 1, lengths)] = -1
        e_step = e_step_on(pilot.samples, known, 1)

        def trial(model: Model, gain: float, fixed: tuple[str, ...]) -> Fit:
            if not is_whole:  # a stretch may begin in any state
                model = model._replace(chain=model.chain.from_anywhere())
            iterations = min(self.max_iter, TRIAL_ITERATIONS)
            model = model._replace(duration=pilot.duration)
            return run_em(e_step, model, iterations, gain * len(pilot.values), fixed)

        held = self.fixed if blank.chain.independent else (*self.fixed, "startprob")
        fits = [trial(start, TRIAL_GAIN, held) for start in starts]
        fits = sorted(fits, key=lambda fit: -round(fit.merit, 6))
        if is_whole:
            fits = [trial(fit.model, TRIAL_GAIN / 100, self.fixed) for fit in fits[:FINALISTS]]
            return max(fits, key=lambda fit: round(fit.merit, 6)).model
        # A transition that the pilot did not see must stay possible.
        model = blank._replace(emissions=fits[0].model.emissions)
        if blank.chain.independent:
            return model._replace(chain=fits[0].model.chain)
        return _starts.with_chain(model, fits[0].counts.transitions + 0.1, self.fixed)


def e_step_on(samples: Any, known: Ints | None, n_jobs: int) -> EStep:
    """A known state is one more column, whose symbol only that state can emit."""
    if known is None:
        return lambda model: _engine.expect(model.problem(samples, n_jobs))
    codes = np.where(known < 0, np.nan, known)
    labelled = as_samples(np.column_stack([samples.values, codes]), samples.offsets)

    def e_step(model: Model) -> tuple[float, Counts]:
        problem = model.problem(labelled, n_jobs)
        labels = Categorical(np.eye(len(problem.startprob))).kernel(samples.n_columns)
        both = _kernels.hmm.Product(problem.emission, labels)
        log_likelihood, counts = _engine.expect(problem._replace(emission=both))
        return log_likelihood, counts._replace(emissions=counts.emissions[: -labels.n_statistics])

    return e_step


def unused_states(model: Model, samples: Any) -> Ints:
    """The states that the best path never visits, found piece by piece."""
    unused = np.ones(len(model.chain.startprob), bool)
    start, length = 0, SAMPLES_DECODED_AT_ONCE // 32
    while start < samples.n_samples and unused.any():
        values = samples.values[start : start + length]
        offsets = np.unique(np.clip(samples.offsets - start, 0, len(values)))
        unused[_engine.viterbi(model.problem(as_samples(values, offsets))).states] = False
        start, length = start + length, SAMPLES_DECODED_AT_ONCE
        model = model._replace(chain=model.chain.from_anywhere())
    return np.flatnonzero(unused)
