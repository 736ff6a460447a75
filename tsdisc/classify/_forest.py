"""The time series forest (Deng, Runger, Tuv and Martyanov 2013)."""

import math
from typing import Any, Self

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count
from tsdisc._optional import require
from tsdisc._series.collection import Collection
from tsdisc._threads import detached, map_tasks
from tsdisc._typing import Array, Floats, Ints
from tsdisc.classify._classifier import Classifier
from tsdisc.features._batch import standardized
from tsdisc.symbolic import paa

SHORTEST_INTERVAL = 3
SERIES_PER_TASK = 120


class TimeSeriesForest(Classifier):
    """Trees that each see the mean, deviation and slope of their own random intervals.

    `n_intervals` defaults to the square root of the samples in a series. Series of other lengths
    than the median one are brought to it by PAA. scikit-learn grows the trees, which are kept as
    plain arrays, so `predict` does not need it.
    """

    def __init__(
        self,
        n_estimators: int = 200,
        *,
        n_intervals: int | None = None,
        random_state: int | None = 0,
        n_jobs: int = 1,
    ) -> None:
        self.n_estimators = n_estimators
        self.n_intervals = n_intervals
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        n_trees = check_count("n_estimators", self.n_estimators)
        series, codes = self._training_set(X, y)
        series = series.trimmed().bridged()
        self.length_ = int(np.median(series.lengths))
        values = self._at_one_length(series)
        # The trees work in float32 and ignore small differences, so they get z-scores.
        _, self.center_, spread = standardized(values.reshape(len(values), -1))
        self.scale_ = np.where(spread > 0, spread, 1)
        sums = self._running_sums(values)

        rng = np.random.default_rng(self.random_state)
        tasks = list(zip(self._draw(n_trees, rng), rng.integers(2**31, size=n_trees), strict=True))
        trees = map_tasks(lambda task: _grow(sums, codes, *task), tasks, self.n_jobs)
        self.questions_, self.thresholds_, children, self.shares_ = map(
            np.concatenate, zip(*trees, strict=True)
        )
        sizes = np.array([len(tree[0]) for tree in trees], np.int64)
        self.roots_ = np.cumsum(sizes) - sizes
        self.children_ = np.where(children < 0, -1, children + self.roots_.repeat(sizes)[:, None])
        return self

    def predict_proba(self, X: Any) -> Floats:
        values = self._at_one_length(self._like_training(X).trimmed().bridged())
        votes = np.zeros((values.shape[1], len(self.classes_)))
        trees = self.roots_, self.questions_, self.thresholds_, self.children_, self.shares_

        def vote(first: int) -> None:
            part = slice(first, first + SERIES_PER_TASK)
            _kernels.interval_forest.vote(*self._running_sums(values[:, part]), *trees, votes[part])

        map_tasks(vote, range(0, len(votes), SERIES_PER_TASK), self.n_jobs)
        return votes / len(self.roots_)

    def _is_sound(self) -> bool:
        """For `tsdisc.load`: the kernel trusts these positions, and that every path ends."""
        n = len(self.children_)
        tables = self.questions_, self.thresholds_, self.children_, self.shares_
        if [table.shape for table in tables] != [(n, 4), (n,), (n, 2), (n, len(self.classes_))]:
            return False
        inner = np.flatnonzero(self.children_[:, 0] >= 0)
        ranges = (
            (self.roots_, 0, n - 1),
            (self.children_[inner], inner[:, None] + 1, n - 1),
            (self.questions_[inner, :3], 0, [self.n_variables_ - 1, self.length_, self.length_]),
        )
        is_inside = all(((low <= v) & (v <= high)).all() for v, low, high in ranges)
        return is_inside and self.center_.shape == self.scale_.shape == (self.n_variables_,)

    def _at_one_length(self, series: Collection) -> Floats:
        """(variables, series, time)"""
        values = np.empty((series.n_variables, len(series), self.length_))
        for members, batch in series.batches():
            if batch.shape[-1] != self.length_:
                batch = paa(batch.transpose(0, 2, 1), self.length_).transpose(0, 2, 1)
            values[:, members] = batch.transpose(1, 0, 2)
        return values

    def _running_sums(self, values: Floats) -> tuple[Floats, Floats]:
        """The sums and means that `_ext/interval_forest.pyx` describes."""
        scores = (values - self.center_[:, None, None]) / self.scale_[:, None, None]
        means = scores.mean(axis=2)
        x = (scores - means[..., None]).transpose(0, 2, 1)
        sums = np.zeros((len(x), self.length_ + 1, 3, x.shape[2]))
        for i, factor in enumerate((1, x, np.arange(self.length_)[:, None])):
            np.cumsum(x * factor, axis=1, out=sums[:, 1:, i])
        return sums, means

    def _draw(self, n_trees: int, rng: np.random.Generator) -> Ints:
        """For each tree, its questions: (variable, start, stop, kind)."""
        n_intervals = math.isqrt(self.length_ * self.n_variables_)
        if self.n_intervals is not None:
            n_intervals = check_count("n_intervals", self.n_intervals)
        shape, shortest = (n_trees, n_intervals, 1), min(SHORTEST_INTERVAL, self.length_)
        start, last = np.sort(
            rng.integers(self.length_ - shortest, size=(2, *shape), endpoint=True), axis=0
        )
        variable = rng.integers(self.n_variables_, size=shape)
        kind = np.arange(_kernels.interval_forest.N_KINDS)
        parts = np.broadcast_arrays(variable, start, last + shortest, kind)
        return np.stack(parts, axis=-1).reshape(n_trees, -1, 4)


def _grow(
    sums: tuple[Floats, Floats], codes: Ints, questions: Ints, seed: int
) -> tuple[Ints, Floats, Ints, Array]:
    """For each node of a new tree: its question, threshold, children and class shares."""
    answers = np.empty((len(questions), len(codes)), np.float32)
    _kernels.interval_forest.answers(*sums, questions, answers)
    model = require("sklearn.tree", "ml").DecisionTreeClassifier(
        criterion="entropy", random_state=seed
    )

    def fit() -> Any:
        with require("sklearn", "ml").config_context(skip_parameter_validation=True):
            return model.fit(answers.T, codes, check_input=False).tree_

    tree = detached(fit, answers.size * len(codes).bit_length())  # it sorts them at every depth
    children = np.column_stack([tree.children_left, tree.children_right]).astype(np.int64)
    return questions[np.maximum(tree.feature, 0)], tree.threshold, children, tree.value[:, 0]
