"""From too many states down to the levels, one merge at a time."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tsdisc import _kernels
from tsdisc._levels.contrast import Contrast, Contrasts
from tsdisc._levels.correlation import tempered
from tsdisc._levels.strays import merits_of
from tsdisc._levels.survey import Survey, chain_of, numbers_of, with_numbers
from tsdisc._typing import Floats, Ints
from tsdisc.hmm import _engine
from tsdisc.hmm._em import Fit, Model, run_em
from tsdisc.hmm._emissions.robust import LEAST_OF_SPREAD, Robust
from tsdisc.hmm._problem import Problem

TRIAL_ITERATIONS, FIRST_ITERATIONS, LATER_ITERATIONS = 4, 12, 3
GAIN = 1e-4  # per sample
INLIER_SCALES = 4
# A switch is this much less likely if the states' gap, in summed scales, is under the first
# figure; from the second on it is not held back.
RELUCTANCE, OVERLAP = 0.15, (1.5, 2.2)
LEAST_INLIERS = 0.7


class Found(NamedTuple):
    model: Model
    labels: Ints
    inliers: Floats
    supports: dict[int, float]  # by count of states, of the pair that is least like two levels

    @property
    def n_levels(self) -> int:
        return len(self.model.chain.startprob)


class Settled(NamedTuple):
    model: Model
    labels: Ints
    inliers: Floats  # the numbers, with NaN for those far from their state
    merits: Floats  # of each state as a level


@dataclass
class Merging:
    survey: Survey
    wanted: int | None
    reluctance: float
    valleys: dict[float, Contrast] = field(default_factory=dict)  # clear ones, by their value

    def run(self, start: Model) -> Found:
        now = self._settled(start, FIRST_ITERATIONS)
        if len(self.survey.floors) > 1:
            now = self._settled(self._model_of(now.labels, now.inliers), TRIAL_ITERATIONS)
        supports: dict[int, float] = {}
        while (n_states := len(now.merits)) > 1:
            support, pair = self._weakest_pair(now.model, now.labels, now.inliers)
            if support > 0 and n_states > (self.wanted or 1) and now.merits.min() <= 0:
                model = _only(now.model, np.delete(np.arange(n_states), now.merits.argmin()))
            elif n_states > self.wanted if self.wanted else support <= 0:
                supports[n_states], model = support, self._merged(now, pair)
            else:
                if support <= 0:
                    now = self._with_outlier_level(now, pair)
                break
            now = self._settled(model, LATER_ITERATIONS)
        if np.count_nonzero(now.inliers == now.inliers) < LEAST_INLIERS * self.survey.n_seen:
            everything = self.survey.numbers  # so many are no outliers, and the levels must widen
            now = now._replace(model=self._model_of(now.labels, everything), inliers=everything)
        return Found(now.model, now.labels, now.inliers, supports | self._supports_below(now))

    def fit(self, model: Model, n_iterations: int) -> Fit:
        tol = GAIN * len(self.survey.values)
        return run_em(
            lambda now: _engine.expect(self._problem(now)), model, n_iterations, tol, ("startprob",)
        )

    def _problem(self, model: Model) -> Problem:
        """Switching between states that overlap costs extra, or they would slice up the noise."""
        numbers, problem = numbers_of(model), model.problem(self.survey.samples)
        transmat = problem.transmat.copy()
        _kernels.level_states.hold_back(
            numbers.means, numbers.scales, self.reluctance, *OVERLAP, transmat
        )
        return problem._replace(transmat=transmat)

    def _settled(self, model: Model, n_iterations: int) -> Settled:
        """Fit, drop the strays, and order the rest by mean."""
        model = self.fit(model, n_iterations).model
        model = model.reordered(np.argsort(numbers_of(model).means[:, 0], kind="stable"))
        labels, numbers = _engine.viterbi(self._problem(model)).states, numbers_of(model)
        offsets = np.abs(self.survey.numbers - numbers.means[labels])
        is_near = offsets <= INLIER_SCALES * numbers.scales[labels]
        merits = merits_of(numbers, labels, np.count_nonzero(is_near, axis=1) > 0)
        n_kept = max(int((merits.as_part > 0).sum()), self.wanted or 1)
        if n_kept < len(merits.as_part):
            kept = np.argsort(-merits.as_part, kind="stable")[:n_kept]
            return self._settled(_only(model, kept), LATER_ITERATIONS)
        inliers = np.where(is_near, self.survey.numbers, np.nan)
        return Settled(model, labels, inliers, merits.as_level)

    def _weakest_pair(
        self, model: Model, labels: Ints, inliers: Floats
    ) -> tuple[float, tuple[int, int]]:
        contrasts = Contrasts(self.survey, labels, inliers, numbers_of(model))
        found = {pair: contrasts.between(*pair) for pair in _neighbours(model)}
        if self.survey.values.shape[1] == 1:
            self._keep_valleys(found, numbers_of(model).means[:, 0])
        pair = min(found, key=lambda pair: found[pair].rank)
        return found[pair].support, pair

    def _keep_valleys(self, found: dict[tuple[int, int], Contrast], means: Floats) -> None:
        """A clear gap stays one, however wide the states on its sides grow by merging."""
        for pair, contrast in found.items():
            low, high = means[list(pair)]
            known = [kept for value, kept in self.valleys.items() if low < value < high]
            if known and contrast.support <= 0:
                found[pair] = known[0]
            elif not known and contrast.is_clear:
                self.valleys[(low + high) / 2] = contrast

    def _merged(self, now: Settled, pair: tuple[int, int]) -> Model:
        floors = numbers_of(now.model).floors.copy()
        sizes = np.bincount(now.labels, minlength=len(floors))[list(pair)] + 1
        floors[pair[0]] = np.sqrt(np.average(floors[list(pair)] ** 2, axis=0, weights=sizes))
        model = self._model_of(_joined(now.labels, pair), now.inliers)
        inherited = np.delete(floors, pair[1], axis=0)[: len(model.chain.startprob)]
        return with_numbers(model, floors=np.maximum(numbers_of(model).floors, inherited))

    def _with_outlier_level(self, now: Settled, pair: tuple[int, int]) -> Settled:
        """Asked for more levels than there are, it is better to keep outliers than to cut noise."""
        numbers = numbers_of(now.model)
        offsets = np.nan_to_num(self.survey.numbers - numbers.means[now.labels])
        distances = np.linalg.norm(offsets / numbers.scales[now.labels], axis=1)
        if gaps_of(numbers)[pair] > 1 or distances.max() < 2 * INLIER_SCALES:
            return now
        farthest, typical = distances.argmax(), np.median(numbers.scales, axis=0)
        offsets = np.abs(self.survey.numbers - self.survey.numbers[farthest])
        is_alike = ~(offsets > 2 * typical).any(axis=1) & (distances > INLIER_SCALES)
        labels = np.where(is_alike, len(now.merits) - 1, _joined(now.labels, pair))
        inliers = np.where(is_alike[:, None], self.survey.numbers, now.inliers)
        return self._settled(self._model_of(labels, inliers), LATER_ITERATIONS)

    def _model_of(self, labels: Ints, inliers: Floats) -> Model:
        """No state can later shrink to a part of its samples, such as the exact zeros."""
        model = tempered(self.survey.model_of(labels, inliers), labels, inliers)
        floors = np.maximum(LEAST_OF_SPREAD * numbers_of(model).scales, self.survey.floors)
        return with_numbers(model, floors=floors)

    def _supports_below(self, now: Settled) -> dict[int, float]:
        """For the record: go on merging, without fitting again."""
        supports, model, labels = {}, now.model, now.labels
        while (n_states := len(model.chain.startprob)) > 1:
            supports[n_states], pair = self._weakest_pair(model, labels, now.inliers)
            labels = _joined(labels, pair)
            model = self.survey.model_of(labels, now.inliers)
        return supports


def gaps_of(numbers: Robust) -> Floats:
    """Between each two states, in units of their summed scales."""
    gaps = np.empty((len(numbers.means), len(numbers.means)))
    _kernels.level_states.gaps(numbers.means, numbers.scales, gaps)
    return gaps


def _joined(labels: Ints, pair: tuple[int, int]) -> Ints:
    first, second = pair
    return np.where(labels == second, first, labels - (labels > second))


def _only(model: Model, states: Ints) -> Model:
    model = model.reordered(states)
    return model._replace(chain=chain_of(model.chain.transmat + 1e-6))


def _neighbours(model: Model) -> list[tuple[int, int]]:
    """The pairs that might be one level: next in value, or in a table nearest or most visited."""
    numbers, n_states = numbers_of(model), len(model.chain.startprob)
    if model.emissions.width == 1:
        return [(state, state + 1) for state in range(n_states - 1)]
    means, scales = numbers.means, numbers.scales
    variances = scales**2 + scales[:, None] ** 2
    distances = (means - means[:, None]) ** 2 / variances / 2  # twice Bhattacharyya's
    distances += np.log(variances / (2 * scales * scales[:, None]))
    own = np.diag(np.full(n_states, np.inf))
    nearest, likeliest = (
        (distances.sum(axis=2) + own).argmin(1),
        (own - model.chain.transmat).argmin(1),
    )
    pairs = np.column_stack([np.tile(np.arange(n_states), 2), np.append(nearest, likeliest)])
    return sorted({(min(pair), max(pair)) for pair in pairs.tolist()})
