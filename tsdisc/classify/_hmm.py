"""One hidden Markov model for each class."""

from typing import Any, Self

import numpy as np

from tsdisc._estimator import clone
from tsdisc._series import as_series
from tsdisc._threads import map_tasks
from tsdisc._typing import Floats
from tsdisc.classify._classifier import Classifier
from tsdisc.hmm import GaussianHMM


class HMMClassifier(Classifier):
    """The class whose HMM makes the series likeliest, weighted by how common the class is.

    Each class fits a copy of `model`, by default a `GaussianHMM`, with `n_states` if that is given
    and otherwise with the count that the model itself chooses.

    Attributes:
        models_: The fitted model of each of `classes_`.
    """

    def __init__(self, n_states: int | None = None, *, model: Any = None, n_jobs: int = 1) -> None:
        self.n_states = n_states
        self.model = model
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        series, codes = self._training_set(X, y)
        template = GaussianHMM() if self.model is None else self.model
        changes = {} if self.n_states is None else {"n_states": self.n_states}

        def fit_class(code: int) -> Any:
            return clone(template, **changes).fit(list(series[np.flatnonzero(codes == code)]))

        self.models_ = map_tasks(fit_class, range(len(self.classes_)), self.n_jobs)
        self.class_prior_ = np.bincount(codes) / len(codes)
        return self

    def log_likelihoods(self, X: Any) -> Floats:
        """Of each series (a row) under the model of each class (a column)."""
        sequences = as_series(list(self._like_training(X)), name="X")
        scores = map_tasks(
            lambda model: model.score_sequences(sequences), self.models_, self.n_jobs
        )
        return np.column_stack(scores)

    def predict_proba(self, X: Any) -> Floats:
        scores = self.log_likelihoods(X)
        impossible = np.isneginf(scores).all(axis=1)
        if impossible.any():
            raise ValueError(f"X[{impossible.argmax()}] is impossible under every class's model")
        weights = np.exp(scores - scores.max(axis=1, keepdims=True)) * self.class_prior_
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))
