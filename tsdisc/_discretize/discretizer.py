"""The model behind `discretize`."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_count
from tsdisc._discretize.by_bins import BinStream, check_one_variable, label_by_bins
from tsdisc._discretize.limits import check_width, checked_ranges, count_distinct
from tsdisc._discretize.methods import estimator_for
from tsdisc._discretize.misfits import warn_of_misfits, without_context
from tsdisc._discretize.names import given_names, level_names
from tsdisc._results.discretization import Discretization, Labelling
from tsdisc._series import Series
from tsdisc._series.reading import is_name, time_and_keys
from tsdisc._series.symbols import check_categories
from tsdisc._series.values import is_several
from tsdisc._transformer import Transformer
from tsdisc._typing import Array
from tsdisc.binning import Binning
from tsdisc.hmm import GaussianMixture, Stream
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._mixture import MemorylessHMM
from tsdisc.hmm._problem import MOST_STATES
from tsdisc.symbolic import SAX

PLAIN_HMMS = ("hmm", "variational", "hybrid")
PATIENCE = 3  # misfits in a row that a stream labels from their context


@dataclass(repr=False, eq=False)
class Discretizer(Transformer):
    """`discretize` as an estimator, with the same options. It is the `model` of the result.

    Attributes:
        estimator_: The fitted method.
        levels_: The value of each level, or a row of them for a table.
        names_: The name of each level, or None.
        time_, by_: The names of the columns of time and keys, which `apply` looks for.
        evidence_: For each count of levels that was weighed, its evidence in nats less the best.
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

    def fit(self, X: Any, y: Any = None, *, time: Any = None, by: Any = None) -> Self:
        return self._fit(*self._learn(X, time, by))

    def fit_apply(self, x: Any, *, time: Any = None, by: Any = None) -> Discretization:
        """Fit, and label the same data."""
        columns, series = self._learn(x, time, by)
        return Discretization(self._fit(columns, series), series, self._label(series))

    def apply(self, x: Any, *, time: Any = None, by: Any = None) -> Discretization:
        """Label new data with the same levels. Warns if much of it fits none of them."""
        series = self._read(x, time, by)
        return Discretization(self, series, self._label_new(series))

    def predict(self, X: Any) -> Any:
        """The labels of `apply`, as arrays."""
        series = self._read(X, None, None)
        return series.to_user(self._label_new(series).labels)

    def transform(self, X: Any) -> Any:
        """The labels as a table of one column, for the later steps of a pipeline."""
        series = self._read(X, None, None)
        output = series.to_user(self._label_new(series).labels[:, None])
        if isinstance(output, list):
            return list(map(self._in_container, output, series.indexes))
        return self._in_container(output, series.indexes[0])

    def fit_predict(self, X: Any, y: Any = None) -> Any:
        columns, series = self._learn(X, None, None)
        return series.to_user(self._fit(columns, series)._label(series).labels)

    def stream(self, *, lag: int = 0, patience: int = PATIENCE) -> Stream | BinStream:
        """A live labeller; see `tsdisc.hmm.Stream`."""
        self._check_fitted()
        if self.smoother_ is not None:
            raise ValueError("a model with smooth= or frames looks ahead, so it cannot stream")
        if isinstance(self.estimator_, Binning):
            return BinStream(np.ravel(self.estimator_.cuts_), self.bounds_)
        return self.estimator_.stream(lag=lag, patience=patience)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self._check_fitted()
        return np.array(["label"], object)

    def _new_estimator(self) -> Any:
        n_levels = None if self.n_levels is None else check_count("n_levels", self.n_levels)
        if (names := given_names(self.names)) and isinstance(self.method, str):
            n_levels = n_levels or len(names)
        offered = {"random_state": self.random_state, "n_jobs": self.n_jobs}
        estimator = estimator_for(
            self.method,
            n_levels,
            {"min_duration": self.min_duration, "topology": self.topology},
            offered if isinstance(self.method, str) else {},
        )
        if isinstance(estimator, GaussianMixture):
            return MemorylessHMM(**estimator._options())
        return estimator

    def _learn(self, x: Any, time: Any, by: Any) -> tuple[Columns, Series]:
        estimator = self._new_estimator()
        check_width(x)
        options = time_and_keys(x, time, by) | {"max_gap": self.max_gap}
        if not isinstance(estimator, Binning):
            columns, series = estimator._learn_columns(x, **options)
            for column, symbols in columns.symbols:
                check_categories(symbols, len(series), (series.names or {column: column})[column])
        else:
            columns, series = Columns.learn(x, None, None, **options)
            check_one_variable(estimator, series)
        return columns, series

    def _fit(self, columns: Columns, series: Series) -> Self:
        self.columns_, self.n_features_in_ = columns, columns.width
        self.time_ = series.axes[0].name if series.axes else None
        self.by_ = series.groups.names if series.groups else None
        self.smoother_ = self._fit_smoother(series)
        # SAX takes its cuts from the samples, and applies them to the means of frames.
        training = series if isinstance(self.method, SAX) else self._smoothed(series)
        self._fit_estimator(self._new_estimator(), training)
        is_categorical = bool(columns.symbols) and columns.width == 1
        self.names_ = level_names(self.names, self.levels_, is_categorical)
        return self

    def _fit_smoother(self, series: Series) -> Any:
        smooth = self._frames_of_sax(series) if isinstance(self.method, SAX) else self.smooth
        if smooth is None:
            return None
        if self.columns_.n_numbers < self.columns_.width:
            raise ValueError("smooth= is for numbers, not for categories or counts")
        from tsdisc._smoothing import fit_smoother

        return fit_smoother(series, smooth)

    def _frames_of_sax(self, series: Series) -> tuple[str, int] | None:
        if self.smooth is not None:
            raise ValueError("SAX averages over its own frames; with smooth=, use method='sax'")
        longest = int(np.diff(series.offsets).max())
        window = -(-longest // check_count("word_length", self.method.word_length))
        return ("paa", window) if window > 1 else None

    def _smoothed(self, series: Series) -> Series:
        if self.smoother_ is None:
            return series
        from tsdisc._smoothing import smooth_series

        return smooth_series(series, self.smoother_)

    def _fit_estimator(self, estimator: Any, series: Series) -> None:
        low, high = checked_ranges(series)[0]
        if isinstance(estimator, Binning):
            levels = np.reshape(estimator.fit(series).levels_, (-1, 1))
            self.bounds_ = np.array([low - (high - low), high + (high - low)])  # of what fits
        else:
            if self.method in PLAIN_HMMS and self.topology is None:
                self._drop_spare_states(estimator, series)
            estimator._fit_series(self.columns_, series)
            _forget_start(estimator)
            blank = np.full((estimator.n_states_, series.n_variables), np.nan)
            levels = estimator.emissions_.expected(blank, np.eye(estimator.n_states_))
        self.estimator_, self.levels_ = estimator, self.columns_.restore(levels)
        scores = getattr(estimator, "evidence_", {})
        self.evidence_ = {n: float(score - max(scores.values())) for n, score in scores.items()}

    def _drop_spare_states(self, hmm: Any, series: Series) -> None:
        """More states than there are values would give equal values different labels."""
        if hmm.n_states and self.columns_.n_numbers == self.columns_.width == 1:
            count = check_count("n_levels", hmm.n_states, most=MOST_STATES)
            hmm.n_states = count_distinct(series.values[:, 0], count)

    def _read(self, x: Any, time: Any, by: Any) -> Series:
        self._check_fitted()
        if time is None and is_name(x[0] if is_several(x) else x, self.time_):
            time = self.time_
        if by is None and self.by_ and all(is_name(x, name) for name in self.by_):
            by = self.by_[0] if len(self.by_) == 1 else self.by_
        options = time_and_keys(x, time, by)
        return self.columns_.read(x, self._check_width, max_gap=self.max_gap, **options)

    def _label_new(self, series: Series) -> Labelling:
        warn_of_misfits(series, labelling := self._label(series))
        return labelling

    def _label(self, series: Series) -> Labelling:
        smoothed = self._smoothed(series)
        if isinstance(self.estimator_, Binning):
            cuts = np.ravel(self.estimator_.cuts_)
            labels, confidence, outliers = label_by_bins(smoothed, cuts, self.bounds_)
        else:
            labels, confidence, outliers = self.estimator_._label(smoothed)
        misfit_stretches = without_context(series, outliers)
        for start, stop in np.concatenate([series.gaps, misfit_stretches]).tolist():
            labels[start:stop], confidence[start:stop] = -1, np.nan
        return Labelling(labels, confidence, outliers, misfit_stretches)


def _forget_start(hmm: Any) -> None:
    """Where the training data happened to start says nothing about new data."""
    is_ordered = isinstance(hmm.topology, str) and hmm.topology == "left_right"
    if not (
        is_ordered or isinstance(hmm, MemorylessHMM) or getattr(hmm, "startprob", None) is not None
    ):
        hmm.startprob_ = np.full(hmm.n_states_, 1 / hmm.n_states_)
