"""The default method as an estimator."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_count
from tsdisc._levels import long_series
from tsdisc._levels.correlation import tempered
from tsdisc._levels.merging import GAIN, Found
from tsdisc._levels.ordered import follow_topology
from tsdisc._levels.search import find_levels
from tsdisc._levels.survey import Survey, chain_of, numbers_of, with_numbers
from tsdisc._series import Series
from tsdisc._series.blocks import blocks
from tsdisc._threads import thread_count
from tsdisc._typing import Bools, Floats, Ints
from tsdisc.hmm import MixedHMM, _engine
from tsdisc.hmm._base import order_by_mean
from tsdisc.hmm._chain import allowed_transitions
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._em import Model, run_em
from tsdisc.hmm._fitted import FittedModel
from tsdisc.hmm._misfit import misfit_limit
from tsdisc.hmm._pilot import pilot_of
from tsdisc.hmm._problem import MOST_STATES, samples_of

FINAL_ITERATIONS = 4
DIGITS = 10  # of the range
SEARCHES = 3  # of a long series, while stretches of it fit no level


@dataclass(repr=False, eq=False)
class LevelHMM(FittedModel):
    """An HMM with heavy tails and outliers, whose states are the levels that one would see.

    Attributes:
        evidence_: For each count of levels, its score in nats relative to the best.
    """

    n_states: int | None = None
    _: KW_ONLY
    topology: Any = None
    min_duration: Any = None
    random_state: Any = 0
    n_jobs: int = 1

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit_series(*self._learn_columns(X, name="X"))
        return self

    @property
    def means_(self) -> Floats:
        """(state, column)"""
        return self._model.emissions.moments()[0][:, : self.columns_.n_numbers]

    def _learn_columns(self, X: Any, **options: Any) -> tuple[Columns, Series]:
        return Columns.learn(X, "auto", None, **options)

    def _fit_series(self, columns: Columns, series: Series) -> None:
        if columns.n_numbers:
            model, self.evidence_ = self._fit_numbers(columns, series)
        else:  # symbols have no noise to split, so plain BIC counts well
            plain = MixedHMM(**self.get_params())
            plain._fit_series(columns, series)
            best = max(plain.evidence_.values())
            model = plain._model
            self.evidence_ = {count: score - best for count, score in plain.evidence_.items()}
        self._keep(model, columns, model.chain.n_parameters() + model.emissions.n_parameters())

    def _fit_numbers(self, columns: Columns, series: Series) -> tuple[Model, dict[int, float]]:
        thread_count(self.n_jobs)
        samples, rng = samples_of(series), np.random.default_rng(self.random_state)
        duration = 1
        if self.min_duration is not None:
            duration = series.samples_in("min_duration", self.min_duration)
        n_symbols = [len(symbols) for _, symbols in columns.symbols]
        survey, found, stride = self._search(samples, duration, n_symbols, rng)
        model = found.model
        if self.topology is not None:
            model = follow_topology(survey, found, self.topology, self._wanted(), rng)
        model = survey.in_user_units(model)._replace(duration=duration)
        if samples.n_samples > long_series.PILOT_SIZE:
            model = self._at_full_rate(model, samples, stride)
        model = run_em(
            lambda model: _engine.expect(model.problem(samples, self.n_jobs)),
            model,
            FINAL_ITERATIONS,
            GAIN * len(series),
            ("startprob",),
        ).model
        model = _rounded(model)
        return model.reordered(order_by_mean(model, self.topology)), _evidence(found.supports)

    def _wanted(self) -> int | None:
        if self.n_states is not None:
            return check_count("n_levels", self.n_states, most=MOST_STATES)
        return len(self.topology) if np.ndim(self.topology) else None

    def _search(
        self, samples: Any, duration: int, n_symbols: list[int], rng: np.random.Generator
    ) -> tuple[Survey, Found, int]:
        wanted = self._wanted()
        allowed_transitions(self.topology, wanted or 1)
        stride = long_series.stride_for(samples.values)
        pilot = pilot_of(samples, duration, long_series.PILOT_SIZE, stride)
        for remaining in reversed(range(SEARCHES)):
            survey = Survey.of(pilot, n_symbols)
            found = find_levels(survey, wanted if self.topology is None else None, rng)
            if not remaining or samples.n_samples <= long_series.PILOT_SIZE:
                break
            before = len(pilot.values)
            pilot = long_series.with_misfits(pilot, samples, survey.in_user_units(found.model))
            if len(pilot.values) == before:
                break
        return survey, found, int(np.diff(pilot.positions[:2]).sum()) or 1

    def _at_full_rate(self, model: Model, samples: Any, stride: int) -> Model:
        """From the steps of the pilot to those of the series. What it missed stays possible."""
        transmat, n_states = model.chain.transmat, len(model.chain.startprob)
        steps = transmat + (stride - 1) * np.eye(n_states)
        steps += allowed_transitions(self.topology, n_states) / long_series.PILOT_SIZE
        model = model._replace(chain=replace(chain_of(steps), startprob=model.chain.startprob))
        if stride == 1 or numbers_of(model).width == 1:
            return model
        pilot = pilot_of(samples)
        labels = _engine.viterbi(model.problem(pilot.samples)).states
        return tempered(model, labels, pilot.values[:, : numbers_of(model).width])

    def _outliers(self, series: Series, states: Ints) -> Bools:
        """Those far from their own level: a spike may happen to reach another."""
        width = self.columns_.n_numbers
        if width == 0 or self.min_duration_ > 1 or self.topology is not None:  # labels are forced
            return super()._outliers(series, states)
        means, deviations = numbers_of(self._model).core().moments()
        found = np.empty(len(states), bool)
        for rows in blocks(len(states)):
            with np.errstate(over="ignore"):
                scores = series.values[rows, :width] - means.take(states[rows], axis=0)
                scores /= deviations.take(states[rows], axis=0)
                np.fmax(scores * scores, 0, out=scores)  # NaN becomes 0
                found[rows] = np.einsum("tc->t", scores) > 2 * misfit_limit(width)
        return found


def _rounded(model: Model) -> Model:
    """A level that reads exactly 0 is 0, not what rounding errors leave of it."""
    numbers = numbers_of(model)
    places = [DIGITS - math.floor(math.log10(reach)) for reach in numbers.reaches]
    means = [list(map(round, row, places)) for row in numbers.means.tolist()]
    return with_numbers(model, means=np.array(means) + 0.0)


def _evidence(supports: dict[int, float]) -> dict[int, float]:
    """Each count's score: every merge from the best count gives up its support, or its lack."""
    best = max((count for count, support in supports.items() if support > 0), default=1)
    evidence = {best: 0.0}
    for count in range(best, 1, -1):
        evidence[count - 1] = evidence[count] - abs(supports.get(count, 0))
    total = 0.0
    for count in sorted(count for count in supports if count > best):
        evidence[count] = total = total + supports[count]
    return dict(sorted(evidence.items()))
