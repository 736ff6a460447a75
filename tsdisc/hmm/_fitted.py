"""The uses of a fitted model, whatever its emissions and however it was fitted."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from tsdisc._checks import check_count, check_output
from tsdisc._estimator import Estimator
from tsdisc._series import Series
from tsdisc._typing import Array, Bools, Floats, Ints
from tsdisc._warnings import MisfitWarning, warn
from tsdisc.hmm import _engine, _forecast
from tsdisc.hmm._chain import Chain, as_distribution
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._em import Model
from tsdisc.hmm._emissions import Emissions
from tsdisc.hmm._forecast import Forecast, Wait
from tsdisc.hmm._markov import draw_path
from tsdisc.hmm._misfit import misfits
from tsdisc.hmm._problem import Problem, as_samples, samples_of
from tsdisc.hmm._stream import Stream, age_shares, new_filter, push_all

SAMPLES_PROBED = 256
MOST_MISFITS = 0.25  # of the probed samples


class FittedModel(Estimator):
    """Data are one sequence, a list of arrays, or one array cut by `lengths` as in hmmlearn."""

    n_jobs: int
    startprob_: Floats
    transmat_: Floats
    emissions_: Emissions
    min_duration_: int
    columns_: Columns
    n_states_: int
    n_parameters_: int

    def predict(self, X: Any, *, lengths: Any = None, out: Ints | None = None) -> Any:
        """The most probable path. It is written to `out`, an int64 array, if that is given."""
        series = self._read(X, lengths, warns=True)
        check_output(out, (len(series),), np.int64, series.values)
        return series.to_user(_engine.viterbi(self._problem(series), out).states)

    def predict_proba(self, X: Any, *, lengths: Any = None, out: Floats | None = None) -> Any:
        """Each state's probability at each sample, given the whole sequence."""
        series = self._read(X, lengths, warns=True)
        check_output(out, (len(series), self.n_states_), np.float64, series.values)
        return series.to_user(_engine.posteriors(self._problem(series), out=out)[1])

    def filter(self, X: Any, *, lengths: Any = None) -> Any:
        """Each state's probability at each sample, given only the samples up to it."""
        series = self._read(X, lengths, warns=True)
        problem = self._problem(series)
        table = _engine.try_filter(problem)
        if table is None:
            table = np.empty((len(series), self.n_states_))
            for start, stop in pairwise(problem.samples.offsets):
                push_all(new_filter(self._model)[0], series.values[start:stop], table[start:stop])
        return series.to_user(table)

    def score(self, X: Any, y: Any = None, *, lengths: Any = None) -> float:
        """The total log-likelihood."""
        return _engine.log_likelihood(self._problem(self._read(X, lengths, y=y)))

    def score_sequences(self, X: Any, *, lengths: Any = None) -> Floats:
        """The log-likelihood of each sequence."""
        series = self._read(X, lengths)
        problem, scores = self._problem(series), []
        cuts = problem.samples.offsets
        for first, last in pairwise(np.searchsorted(cuts, series.offsets).tolist()):
            own = cuts[first : last + 1]
            samples = as_samples(series.values[own[0] : own[-1]], own - own[0])
            scores.append(_engine.log_likelihood(problem._replace(samples=samples)))
        return np.array(scores)

    def aic(self, X: Any, *, lengths: Any = None) -> float:
        """Akaike's criterion; lower is better. Fixed parameters and structural zeros are free."""
        log_likelihood = _engine.log_likelihood(self._problem(self._read(X, lengths)))
        return 2 * (self.n_parameters_ - log_likelihood)

    def bic(self, X: Any, *, lengths: Any = None) -> float:
        """The Bayesian information criterion; lower is better."""
        series = self._read(X, lengths)
        penalty = self.n_parameters_ * math.log(max(1, len(series) - series.missing.sum()))
        return penalty - 2 * _engine.log_likelihood(self._problem(series))

    def impute(self, X: Any, *, lengths: Any = None) -> Any:
        """A copy of `X` as an array, with each missing value replaced by the model's best guess."""
        series = self._read(X, lengths)
        values = series.values.astype(np.float64)
        if series.has_missing:
            rows = np.isnan(values).any(axis=1)
            posteriors = _engine.posteriors(self._problem(series))[1][rows]
            guesses = self.emissions_.expected(values[rows], posteriors)
            values[rows] = np.where(np.isnan(values[rows]), guesses, values[rows])
        return series.to_user(replace(self.columns_, is_table=series.is_table).restore(values))

    def sample(self, n_samples: int = 1, *, random_state: Any = 0) -> tuple[Array, Ints]:
        """Values drawn from the model, and their states."""
        model, rng = self._model, np.random.default_rng(random_state)
        states = draw_path(self.startprob_, self.transmat_, model.duration, n_samples, rng)
        return self.columns_.restore(model.emissions.draw(states, rng)), states

    def stream(self, *, lag: int = 0, patience: int = 0) -> Stream:
        """A live labeller; see `Stream`."""
        return Stream(self._model, self.columns_, self._read, lag, patience)

    def forecast(self, X: Any, steps: int) -> Forecast:
        """The state and the value at each of the `steps` samples that follow `X`."""
        steps = check_count("steps", steps)
        return _forecast.forecast(self._model, self.columns_, self._belief_after(X), steps)

    def time_until(self, X: Any, state: int, *, horizon: int | None = None) -> Wait:
        """The samples from the last of `X` until the chain is in `state`; 0 if it is already.

        The distribution runs to `horizon`, or else until a millionth is left (100,000 at most).
        """
        belief = self._belief_after(X)
        state = check_count("state", state, least=0, most=self.n_states_ - 1)
        horizon = None if horizon is None else check_count("horizon", horizon)
        return _forecast.time_until(self._model, belief, state, horizon)

    @property
    def _model(self) -> Model:
        self._check_fitted()
        n = self.n_states_  # users may have assigned to the chain, and kernels check nothing
        startprob = as_distribution("startprob_", self.startprob_, (n,))
        transmat = as_distribution("transmat_", self.transmat_, (n, n))
        duration = check_count("min_duration_", self.min_duration_)
        return Model(Chain(startprob, transmat), self.emissions_, duration)

    def _is_sound(self) -> bool:
        """For `tsdisc.load`."""
        if not self.__sklearn_is_fitted__():
            return True
        shape = self._model.emissions.moments()[0].shape
        return shape == (self.n_states_, self.n_features_in_) and shape[1] == self.columns_.width

    def _keep(self, model: Model, columns: Columns, n_parameters: int) -> None:
        self.startprob_, self.transmat_ = model.chain.startprob, model.chain.transmat
        self.emissions_, self.min_duration_ = model.emissions, model.duration
        self.columns_, self.n_features_in_ = columns, columns.width
        self.n_states_, self.n_parameters_ = len(self.startprob_), n_parameters

    def _problem(self, series: Series) -> Problem:
        return self._model.problem(samples_of(series), self.n_jobs)

    def _read(self, X: Any, lengths: Any = None, *, y: Any = None, warns: bool = False) -> Series:
        self._check_fitted()
        series = cut_by_lengths(self.columns_.read(X, self._check_width, name="X"), lengths, y)
        if warns:
            probed = series.values[:: -(-len(series) // SAMPLES_PROBED)]
            share = np.count_nonzero(misfits(self.emissions_, probed)) / len(probed)
            if share > MOST_MISFITS:
                message = f"about {share:.0%} of the samples are far from every state of the model"
                warn(message, MisfitWarning)
        return series

    def _label(self, series: Series) -> tuple[Ints, Floats, Bools]:
        """For `discretize`: the best path, the probability of each of its states, and outliers."""
        problem = self._problem(series)
        states = _engine.viterbi(problem).states
        confidence = _engine.posteriors(problem, states)[1][:, 0]
        return states, np.minimum(confidence, 1, out=confidence), self._outliers(series, states)

    def _outliers(self, series: Series, states: Ints) -> Bools:
        return misfits(self.emissions_, series.values)

    def _belief_after(self, X: Any) -> Floats:
        series = self._read(X)
        if series.is_list:
            raise ValueError("X must be one sequence")
        model, values = self._model, series.values[samples_of(series).offsets[-2] :]
        if (table := _engine.try_filter(model.problem(as_samples(values)))) is not None:
            return table[-1][:, None]
        kernel, _ = new_filter(model)
        push_all(kernel, values)
        return age_shares(kernel)


def cut_by_lengths(series: Series, lengths: Any, y: Any = None) -> Series:
    if np.ndim(y) == 1 and len(y) < len(series) == np.sum(np.asarray(y) if _are_whole(y) else 0):
        raise ValueError("the second argument is y, which is ignored; pass lengths as lengths=")
    if lengths is None:
        return series
    if series.is_list or series.axes is not None:
        raise ValueError("lengths cuts one plain array; pass series with time stamps as a list")
    sizes = np.asarray(lengths)
    if sizes.ndim != 1 or not _are_whole(sizes) or sizes.min() < 1 or sizes.sum() != len(series):
        raise ValueError(f"lengths must be positive whole numbers that sum to {len(series)}")
    return replace(series, offsets=np.append(0, np.cumsum(sizes, dtype=np.int64)))


def _are_whole(numbers: Any) -> bool:
    return np.asarray(numbers).dtype.kind in "iu"
