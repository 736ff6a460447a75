"""The model behind `discretize`."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_count
from tsdisc._discretize.by_bins import BinStream, bounds_of, check_one_variable, label_by_bins
from tsdisc._discretize.methods import estimator_for
from tsdisc._estimator import Estimator
from tsdisc._results.discretization import Discretization
from tsdisc._series import Series, run_starts
from tsdisc._series.series import TYPICAL_STEPS_IN_A_HOLE
from tsdisc._typing import Array, Bools, Ints
from tsdisc._warnings import MisfitWarning
from tsdisc.binning import Binning
from tsdisc.hmm import GaussianMixture, Stream
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._fitted import MOST_MISFITS
from tsdisc.hmm._mixture import MemorylessHMM

PATIENCE = 3  # misfits in a row that a stream labels from their context


@dataclass(repr=False, eq=False)
class Discretizer(Estimator):
    """`discretize` as an estimator, with the same options. It is the `model` of the result.

    Attributes:
        estimator_: The fitted method.
        levels_: The value of each level, or a row of them for a table.
        names_: The name of each level, or None.
        evidence_: For each count of levels that was weighed, the method's score: higher is better.
    """

    n_levels: int | None = None
    _: KW_ONLY
    method: Any = "auto"
    max_gap: Any = None
    min_duration: Any = None
    topology: Any = None
    smooth: Any = None
    names: Any = None
    random_state: Any = 0
    n_jobs: int = 1

    def fit(self, X: Any, y: Any = None, *, time: Any = None) -> Self:
        self._fit(X, time)
        return self

    def fit_apply(self, x: Any, *, time: Any = None) -> Discretization:
        return self._discretize(self._fit(x, time))

    def apply(self, x: Any, *, time: Any = None) -> Discretization:
        """Label new data with the same levels. Warns if much of it fits none of them."""
        result = self._discretize(self._read(x, time))
        n_outliers, n_seen = result.n_outliers, result.n_samples - result.n_missing
        if n_outliers > MOST_MISFITS * n_seen or (n_outliers and result.n_misfit_stretches):
            message = f"{n_outliers} of {n_seen} samples are far from every level of the model"
            warnings.warn(message, MisfitWarning, stacklevel=2)
        return result

    def predict(self, X: Any) -> Any:
        return self.apply(X).labels

    def stream(self, *, lag: int = 0, patience: int = PATIENCE) -> Stream | BinStream:
        """A live labeller; see `tsdisc.hmm.Stream`."""
        self._check_fitted()
        if self.smoother_ is not None:
            raise ValueError("a model with smooth= looks ahead, so it cannot label a stream")
        if isinstance(self.estimator_, Binning):
            return BinStream(np.ravel(self.estimator_.cuts_), self.bounds_)
        return self.estimator_.stream(lag=lag, patience=patience)

    def _fit(self, x: Any, time: Any) -> Series:
        n_levels = None if self.n_levels is None else check_count("n_levels", self.n_levels)
        offered = {"random_state": self.random_state, "n_jobs": self.n_jobs}
        estimator = estimator_for(
            self.method,
            n_levels,
            {"min_duration": self.min_duration, "topology": self.topology},
            offered if isinstance(self.method, str) else {},
        )
        if isinstance(estimator, GaussianMixture):
            estimator = MemorylessHMM(**estimator._options())
        options = {"time": time, "max_gap": self.max_gap}
        if isinstance(estimator, Binning):
            columns, series = Columns.learn(x, None, None, **options)
            check_one_variable(estimator, series)
        else:
            columns, series = estimator._learn_columns(x, **options)
        self.columns_, self.n_features_in_ = columns, columns.width
        self.smoother_ = self._fit_smoother(series)
        self._fit_estimator(estimator, self._smoothed(series))
        self.names_ = self._level_names()
        return series

    def _fit_smoother(self, series: Series) -> Any:
        if self.smooth is None:
            return None
        if self.columns_.n_numbers < self.columns_.width:
            raise ValueError("smooth= is for numbers, not for categories or counts")
        from tsdisc._smoothing import fit_smoother

        return fit_smoother(series, self.smooth)

    def _smoothed(self, series: Series) -> Series:
        if self.smoother_ is None:
            return series
        from tsdisc._smoothing import smooth_series

        return smooth_series(series, self.smoother_)

    def _fit_estimator(self, estimator: Any, series: Series) -> None:
        if isinstance(estimator, Binning):
            levels = np.reshape(estimator.fit(series).levels_, (-1, 1))
            self.bounds_ = bounds_of(series)
        else:
            estimator._fit_series(self.columns_, series)
            _forget_start(estimator)
            blank = np.full((estimator.n_states_, series.n_variables), np.nan)
            levels = estimator.emissions_.expected(blank, np.eye(estimator.n_states_))
        self.estimator_, self.levels_ = estimator, self.columns_.restore(levels)
        self.evidence_ = dict(getattr(estimator, "evidence_", {}))

    def _level_names(self) -> list[Any] | None:
        if self.names is None:
            return None
        names = [self.names] if isinstance(self.names, str) else list(self.names)
        if len(names) != len(self.levels_):
            raise ValueError(
                f"names has {len(names)} entries, but there are {len(self.levels_)} levels"
                + "; pass n_levels to fix their count" * (self.n_levels is None)
            )
        return names

    def _read(self, x: Any, time: Any) -> Series:
        self._check_fitted()
        return self.columns_.read(x, self._check_width, time=time, max_gap=self.max_gap)

    def _discretize(self, series: Series) -> Discretization:
        smoothed = self._smoothed(series)
        if isinstance(self.estimator_, Binning):
            cuts = np.ravel(self.estimator_.cuts_)
            labels, confidence, outliers = label_by_bins(smoothed, cuts, self.bounds_)
        else:
            labels, confidence, outliers = self.estimator_._label(smoothed)
        misfit_stretches = _without_context(series, outliers)
        for start, stop in np.concatenate([series.gaps, misfit_stretches]):
            labels[start:stop] = -1
        confidence[labels < 0] = np.nan
        return Discretization(self, series, labels, confidence, outliers, len(misfit_stretches))


def _forget_start(hmm: Any) -> None:
    """Where the training data happened to start says nothing about new data."""
    is_ordered = isinstance(hmm.topology, str) and hmm.topology == "left_right"
    if not (
        is_ordered or isinstance(hmm, MemorylessHMM) or getattr(hmm, "startprob", None) is not None
    ):
        hmm.startprob_ = np.full(hmm.n_states_, 1 / hmm.n_states_)


def _without_context(series: Series, outliers: Bools) -> Ints:
    """(start, stop) of the stretches of outliers that are too long to label from either side."""
    if not outliers.any():
        return np.empty((0, 2), np.int64)
    unseen: Array = outliers | series.missing
    edges = np.union1d(run_starts(unseen), np.append(series.spans, len(series)))
    stretches = np.column_stack([edges[:-1], edges[1:]])[unseen[edges[:-1]]]
    flagged = np.flatnonzero(outliers)
    n_outliers = np.diff(np.searchsorted(flagged, stretches), axis=1)[:, 0]
    fills_span = np.isin(stretches, series.spans).all(axis=1) & (n_outliers > 0)
    return stretches[fills_span | (n_outliers > TYPICAL_STEPS_IN_A_HOLE)]
