"""What a fitted model is used for: filtering, streams, forecasts, imputation and sampling."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hmm_reference import recurse, sticky, with_sub_states
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import tsdisc
from tsdisc import hmm

START = np.array([0.5, 0.3, 0.2])
TRANSMAT = np.array([[0.9, 0.07, 0.03], [0.1, 0.8, 0.1], [0.0, 0.15, 0.85]])
MEANS, DEVIATIONS = np.array([0.0, 2, 5]), np.array([1, 0.8, 1.5])
durations = pytest.mark.parametrize("duration", [1, 4])


def gaussian(duration=1):
    return hmm.GaussianHMM.from_params(START, TRANSMAT, MEANS, DEVIATIONS**2, min_duration=duration)


X = gaussian().sample(150)[0]
X[[20, 21, 90]] = np.nan


def plain_chain(x, duration):
    """The log-likelihoods, start and transitions of the sub-states."""
    table = np.nan_to_num(stats.norm.logpdf(x[:, None], MEANS, DEVIATIONS))
    return with_sub_states(table, START, TRANSMAT, duration)[:3]


def by_state(shares):
    return shares.reshape(*shares.shape[:-1], 3, -1).sum(axis=-1)


def reference(x, duration):
    with np.errstate(invalid="ignore"):
        return recurse(*plain_chain(x, duration))


def mixed():
    like = pd.DataFrame({"sky": ["rain", "sun"], "cars": [0, 1], "heat": [0.0, 1.0]})
    return hmm.MixedHMM.from_params(
        [0.5, 0.5], sticky(2, 0.95), like=like, counts="cars", means=[5, 25], covariances=[4, 9],
        rates=[10, 2], emissionprob=[[0.8, 0.2], [0.1, 0.9]],
    )  # fmt: skip


@pytest.mark.usefixtures("cpu_level")
@durations
def test_filter_and_stream_equal_the_forward_recursion(duration):
    expected, model = by_state(reference(X, duration)[4]), gaussian(duration)
    assert_allclose(model.filter(X), expected, atol=1e-10)
    assert_allclose(model.filter([X[:50], X])[1], expected, atol=1e-10)
    stream = model.stream()
    for value, shares in zip(X.tolist(), expected, strict=True):
        assert stream.update(value) == shares.argmax()
        assert_allclose(stream.probabilities, shares, atol=1e-10)


@durations
def test_a_lagged_label_is_the_best_given_the_samples_up_to_the_lag(duration):
    x, lag, stream = X[:60], 5, gaussian(duration).stream(lag=5)
    labels = [stream.update(value) for value in x]
    assert labels[:lag] == [None] * lag
    for t in range(lag, len(x)):
        smoothed = by_state(reference(x[: t + 1], duration)[1]).argmax(axis=1)
        assert labels[t] == smoothed[t - lag]
    assert_array_equal(stream.flush(), smoothed[-lag:])


@durations
@pytest.mark.parametrize("lag", [0, 3])
def test_blocks_of_any_size_and_any_future_give_the_same_labels(duration, lag):
    model = gaussian(duration)
    whole, stream = model.stream(lag=lag).update(X), model.stream(lag=lag)
    blocks = [stream.update(block) for block in np.split(X, [1, 1, 2, 10, 77])]
    assert_array_equal(np.concatenate(blocks), whole)
    assert_array_equal(model.stream(lag=lag).update(X[:40]), whole[: 40 - lag])


def test_a_stream_takes_rows_dicts_and_frames():
    model = mixed()
    frame = pd.DataFrame(model.sample(40)[0], columns=["sky", "cars", "heat"]).infer_objects()
    expected = model.filter(frame).argmax(axis=1).tolist()
    assert model.stream().update(frame[["heat", "sky", "cars"]]).tolist() == expected
    for rows in (frame.to_dict("records"), frame.values.tolist(), [r for _, r in frame.iterrows()]):
        assert list(map(model.stream().update, rows)) == expected


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (["snow", 1, 2.0], "'snow' is not one"),
        (["sun", 1.5, 2.0], "column 'cars' has 1.5"),
        (["sun", 1, np.inf], "infinite"),
        (["sun", 1], "must have 3 values"),
        ({"sky": "sun"}, "lacks the column 'cars'"),
    ],
)
def test_a_stream_goes_on_after_a_bad_sample(sample, message):
    stream = mixed().stream()
    with pytest.raises(ValueError, match=message):
        stream.update(sample)
    assert (stream.update(["sun", 2, 25.0]), stream.n_seen) == (1, 1)


def test_a_stream_keeps_no_history():
    stream = gaussian().stream(lag=2)
    tracemalloc.start()
    for _ in range(200):
        stream.update(X)
        stream.update(1.0)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 20_000


def test_data_that_fit_no_state_are_reported():
    model = gaussian()
    stream = model.stream(patience=1)
    assert [stream.update(value) for value in (5.0, 90.0, 90.0, np.nan)] == [2, 2, -1, -1]
    assert (stream.fits, stream.n_misfits) == (False, 2)
    assert (stream.update(5.0), stream.fits) == (2, True)
    for use in (model.predict, model.predict_proba, model.filter):
        with pytest.warns(hmm.MisfitWarning, match="far from every state"):
            use(X + 100)


def test_a_stream_finds_a_state_that_it_had_all_but_ruled_out():
    model = hmm.GaussianHMM.from_params([0.5, 0.5], np.eye(2), [0, 5], [1, 1])
    x = np.repeat([0.0, 5.0], [500, 501])
    assert model.stream().update(x)[[998, 1000]].tolist() == [0, 1]
    assert model.filter(x)[-1, 1] > 0.99


def test_an_unseen_symbol_is_an_error_that_names_it():
    model = hmm.CategoricalHMM(2).fit(list("aaabbbaab"))
    for use in (model.score, model.predict, model.filter, model.impute, model.stream().update):
        with pytest.raises(ValueError, match="the symbol 'c'"):
            use(list("abc"))


@pytest.mark.parametrize("method", ["hmm", "variational", "hybrid"])
def test_where_the_training_data_began_says_nothing_of_new_data(method):
    x = np.repeat([5.0, 0, 5, 0], 50) + np.random.default_rng(0).normal(size=200)
    result = tsdisc.discretize(x, 2, method=method)
    assert result.apply([1.5]).labels[0] == result.stream().update(1.5) == 0


@durations
def test_a_forecast_carries_the_filtered_state_forward(duration):
    shares, transmat = reference(X, duration)[4][-1], plain_chain(X, duration)[2]
    expected = by_state(
        np.array([shares @ np.linalg.matrix_power(transmat, h) for h in range(1, 9)])
    )
    forecast = gaussian(duration).forecast(X, 8)
    assert_allclose(forecast.probabilities, expected, atol=1e-10)
    assert_array_equal(forecast.states, expected.argmax(axis=1))
    assert_allclose(forecast.values, expected @ MEANS)
    squares = expected @ (MEANS**2 + DEVIATIONS**2)
    assert_allclose(forecast.deviations, np.sqrt(squares - forecast.values**2))


def test_a_forecast_of_a_table_is_in_its_own_columns():
    today = pd.DataFrame({"sky": ["sun"], "cars": [1], "heat": [26.0]})
    forecast = mixed().forecast(today, 1)
    assert forecast.values[0].tolist() == ["sun", pytest.approx(2.4), pytest.approx(24)]
    assert np.isnan(forecast.deviations[0]).tolist() == [True, False, False]


@durations
@pytest.mark.parametrize("state", range(3))
def test_time_until_equals_the_first_passage_of_the_sub_states(duration, state):
    shares, transmat = reference(X, duration)[4][-1], plain_chain(X, duration)[2]
    target, arrivals = np.arange(3 * duration) // duration == state, []
    for _ in range(2000):
        arrivals.append(shares[target].sum())
        shares = (shares * ~target) @ transmat
    wait = gaussian(duration).time_until(X, state)
    assert_allclose(wait.probabilities, arrivals[: len(wait.probabilities)], atol=1e-10)
    assert wait.probabilities.sum() > 1 - 1e-6
    assert_allclose(wait.expected, np.arange(2000) @ arrivals, atol=1e-9)
    assert len(gaussian(duration).time_until(X, state, horizon=5).probabilities) == 6


def test_a_state_that_may_never_come_is_infinitely_far():
    fork = [[0.5, 0.2, 0.3], [0, 1, 0], [0, 0, 1]]
    wait = hmm.GaussianHMM.from_params([1, 0, 0], fork, MEANS, [1, 1, 1]).time_until([0.0], 1)
    assert wait.expected == np.inf
    assert_allclose(wait.probabilities.sum(), 0.4, atol=1e-5)


def test_gaps_take_their_posterior_mean_and_the_rest_is_kept():
    expected = np.where(np.isnan(X), reference(X, 1)[1] @ MEANS, X)
    assert_allclose(gaussian().impute(X), expected)
    assert np.isnan(X).sum() == 3


def test_a_missing_symbol_takes_the_likeliest_one():
    frame = pd.DataFrame({"sky": [None, "sun"], "cars": [12, None], "heat": [4.0, 26.0]})
    assert mixed().impute(frame).tolist() == [["rain", 12, 4], ["sun", pytest.approx(2), 26]]


def test_nothing_is_carried_across_a_hole_in_the_recording():
    stamps = pd.date_range("2024", periods=150, freq="5min")
    stamps = stamps[:70].append(stamps[70:] + pd.Timedelta(days=3))
    assert_allclose(gaussian().score(pd.Series(X, stamps)), gaussian().score([X[:70], X[70:]]))


@durations
def test_samples_follow_the_model(duration):
    x, states = gaussian(duration).sample(100_000)
    runs = np.array([(state, len(list(run))) for state, run in itertools.groupby(states.tolist())])
    assert runs[:-1, 1].min() == duration
    whole_runs = slice(-runs[-1, 1])
    fitted = hmm.GaussianHMM(min_duration=duration).fit(x[whole_runs], states=states[whole_runs])
    assert_allclose(fitted.transmat_, TRANSMAT, atol=0.01)
    assert_allclose(fitted.means_.ravel(), MEANS, atol=0.03)
    assert_allclose(fitted.covariances_.ravel(), DEVIATIONS**2, rtol=0.03)
    assert_array_equal(gaussian(duration).sample(100_000)[0], x)
    assert not np.array_equal(gaussian(duration).sample(50, random_state=1)[0], x[:50])


def test_samples_of_a_table_follow_each_family():
    table, states = mixed().sample(20_000)
    sky, cars, heat = table[states == 1].T
    assert_allclose([(sky == "sun").mean(), cars.mean(), heat.var()], [0.9, 2, 9], rtol=0.05)
    covariance = [[4e6, -1e3], [-1e3, 1]]
    model = hmm.GaussianHMM.from_params([1], [[1]], [[0, 0]], [covariance])
    assert_allclose(np.cov(model.sample(20_000)[0].T), covariance, rtol=0.05)


def test_known_states_that_the_model_rules_out_are_an_error():
    with pytest.raises(ValueError, match="sample 2 has probability zero"):
        hmm.GaussianHMM(topology="left_right").fit([0.0, 1, 0], states=[0, 1, 0])
    with pytest.raises(ValueError, match="runs of at least 2"):
        hmm.GaussianHMM(min_duration=2).fit([0.0, 1, 0], states=[0, 1, 0])
