"""The interface of `discretize`. The accuracy of each method is tested with that method."""

import itertools

import numpy as np
import pandas as pd
import pytest

import tsdisc
from tsdisc import binning, discretize, hmm, preprocess, symbolic
from tsdisc._discretize.methods import METHODS
from tsdisc._discretize.misfits import without_context
from tsdisc._series import as_series, blocks

TRUTH = np.repeat([1, 0, 1, 0, 1, 0], [60, 80, 70, 50, 70, 70])
X = 10 + 10 * TRUTH + np.random.default_rng(0).normal(0, 0.5, len(TRUTH))
KINDS = ["auto", "hmm", "kmeans"]
SEPARATING = [name for name in METHODS if name != "mdl"]  # which cuts where the density changes


@pytest.mark.parametrize(
    "method",
    [*SEPARATING, binning.KMeans1D(5), hmm.GaussianHMM(n_init=2), hmm.GaussianMixture()],
    ids=str,
)
def test_every_method_finds_two_clear_levels_and_keeps_them(method, tmp_path):
    result = discretize(X, 2, method=method)
    np.testing.assert_array_equal(result.labels, TRUTH)
    np.testing.assert_allclose(result.levels, [10, 20], atol=0.3)
    np.testing.assert_array_equal(result.reconstruct(), result.levels[TRUTH])
    assert result.intervals["stop"].tolist() == [60, 140, 210, 260, 330, 400]
    assert result.confidence.min() > 0.9
    assert not result.missing.any()
    tsdisc.save(result.model, tmp_path / "model.json")
    for model in (result, tsdisc.load(tmp_path / "model.json")):
        np.testing.assert_array_equal(model.apply(X[::-1]).labels, TRUTH[::-1])
        np.testing.assert_array_equal(model.stream().update(np.array([10.0, 10.1])), [0, 0])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_chooses_a_count_of_its_own(method):
    result = discretize(X, method=method)
    assert result.labels.max() < result.n_levels == len(result.summary())
    assert result.summary()["share"].sum() == pytest.approx(1)


def test_an_estimator_given_as_the_method_is_left_unfitted():
    method = binning.KMeans1D(3)
    assert discretize(X, method=method).n_levels == 3
    assert not hasattr(method, "cuts_")


@pytest.mark.parametrize(
    "smooth", ["mean", "median", "savgol", "paa", "tree", ("mean", 9), preprocess.RunningMedian(9)]
)
def test_smoothing_changes_the_labels_but_not_the_means_of_intervals(smooth):
    noisy = X + np.random.default_rng(1).normal(0, 4, len(X))
    raw, smoothed = (discretize(noisy, 2, method="kmeans", smooth=s) for s in (None, smooth))
    assert len(smoothed.intervals) < len(raw.intervals) / 2
    start, stop, mean = smoothed.intervals[["start", "stop", "mean"]][0]
    assert mean == pytest.approx(noisy[start:stop].mean())
    np.testing.assert_array_equal(smoothed.apply(noisy).labels, smoothed.labels)
    with pytest.raises(ValueError, match="looks ahead"):
        smoothed.stream()


@pytest.mark.parametrize("method", KINDS)
def test_the_start_of_the_training_data_is_not_learned(method):
    result = discretize(X, 2, method=method)
    assert result.apply([10.0]).labels.tolist() == [0]
    assert result.stream().update(10.0) == 0


@pytest.mark.parametrize("method", KINDS)
def test_a_stream_does_not_see_the_future(method):
    noisy = X + np.random.default_rng(1).normal(0, 3, len(X))
    result = discretize(noisy, 2, method=method)
    whole, one_by_one = result.stream().update(noisy), result.stream()
    np.testing.assert_array_equal(result.stream().update(noisy[:65]), whole[:65])
    assert [one_by_one.update(value) for value in noisy.tolist()] == whole.tolist()


@pytest.mark.parametrize("method", KINDS)
def test_data_that_fit_no_level_are_reported_and_not_labelled(method):
    result = discretize(X, 2, method=method)
    with pytest.warns(tsdisc.MisfitWarning, match="far from every level"):
        assert (result.apply(X + 1000).labels == -1).all()
    broken = X.copy()
    broken[150:210] = 1000
    with pytest.warns(tsdisc.MisfitWarning):
        partly = result.apply(broken)
    np.testing.assert_array_equal(partly.labels, np.where(broken == 1000, -1, TRUTH))
    assert partly.intervals["cut_off"].tolist() == [True, False, True, True, False, True]
    assert "no level fits 60 samples" in str(partly)
    stream = result.stream()
    assert stream.update(np.full(10, 1000.0))[-1] == -1
    assert not stream.fits


@pytest.mark.parametrize("method", KINDS)
def test_one_spike_is_an_outlier_that_moves_no_mean(method):
    spiked = X.copy()
    spiked[30] = 1000
    result = discretize(X, 2, method=method).apply(spiked)
    assert result.outliers[30]
    assert result.intervals["mean"][0] == pytest.approx(20, abs=0.3)


@pytest.mark.parametrize("seed", range(20))
def test_stretches_of_misfits_agree_with_a_plain_scan(seed, monkeypatch):
    monkeypatch.setattr(blocks, "ROWS_IN_A_BLOCK", 37)
    rng = np.random.default_rng(seed)
    kinds = np.repeat(rng.choice(3, 30, p=[0.3, 0.5, 0.2]), rng.integers(1, 45, 30))
    series = as_series(np.where(kinds == 2, np.nan, 1), max_gap=10**6)
    expected, at = [], 0
    for fits, run in itertools.groupby(kinds, lambda kind: kind == 0):
        run = list(run)
        if not fits and run.count(1) > 50:
            expected.append([at, at + len(run)])
        at += len(run)
    assert without_context(series, kinds == 1).tolist() == expected


@pytest.mark.parametrize("container", [np.array, list, pd.Series, pd.DataFrame])
def test_a_model_labels_short_gaps_and_binning_does_not(container):
    x = X.copy()
    x[20:25] = x[335:395] = np.nan
    model, bins = (discretize(container(x), 2, method=method) for method in ("auto", "kmeans"))
    expected = TRUTH.copy()
    expected[335:395] = -1
    np.testing.assert_array_equal(model.labels, expected)
    np.testing.assert_array_equal(bins.labels, np.where(np.isnan(x), -1, TRUTH))
    for result in (model, bins):
        np.testing.assert_array_equal(result.missing, np.isnan(x))
        np.testing.assert_array_equal(np.isnan(result.confidence), result.labels == -1)
        np.testing.assert_array_equal(np.isnan(np.ravel(result.reconstruct())), result.labels == -1)


@pytest.mark.parametrize("method", KINDS)
def test_no_interval_spans_a_hole_in_the_recording(method):
    time = np.datetime64("2024-01-01T00:00") + np.arange(len(X)) * np.timedelta64(5, "m")
    time[100:] += np.timedelta64(3, "D")
    result = discretize(X, 2, method=method, time=time)
    assert result.intervals["start"].tolist() == [0, 60, 100, 140, 210, 260, 330]
    assert result.intervals["duration"].sum() == len(X) * np.timedelta64(5, "m")
    assert "1 hole in the recording" in str(result)
    assert len(discretize(X, 2, method=method, time=time, max_gap="4 days").intervals) == 6


@pytest.mark.parametrize("method", KINDS)
def test_truth_values_and_masks(method):
    np.testing.assert_array_equal(discretize(TRUTH > 0, 2, method=method).labels, TRUTH)
    masked = np.ma.array(np.where(np.arange(len(X)) == 5, 1e9, X), mask=np.arange(len(X)) == 5)
    assert np.flatnonzero(discretize(masked, 2, method=method).missing).tolist() == [5]


def test_min_duration_may_be_a_time():
    x = X.copy()
    x[100:104] = 20
    time = pd.date_range("2024", periods=len(x), freq="10min")
    result = discretize(x, 2, method="hmm", time=time, min_duration="0.5h 30min")
    assert result.intervals["duration"].min() >= np.timedelta64(1, "h")


def test_named_columns_are_found_again_in_new_data():
    other = np.random.default_rng(1).normal(size=len(X))
    frame = pd.DataFrame({"km": 0.5 * np.arange(len(X)), "a": X, "b": other})
    result = discretize(frame, 2, time="km")
    again = result.apply(frame[["b", "km", "a"]].assign(note="ignored"))
    np.testing.assert_array_equal(again.labels, TRUTH)
    assert again.intervals["duration"].sum() == 200
    with pytest.raises(ValueError, match="lack the column 'b'"):
        result.apply(frame[["km", "a"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_levels": 0}, "n_levels must be a whole number"),
        ({"method": "best"}, "method must be one of 'auto'"),
        ({"method": preprocess.MovingAverage()}, "method must be of tsdisc.binning"),
        ({"method": "kmeans", "min_duration": 3}, "KMeans1D does not take min_duration"),
        ({"n_levels": 2, "names": ["off"]}, "names has 1 entries, but there are 2"),
        ({"n_levels": 2, "names": ["on", "on"]}, "names must all differ"),
        ({"names": {0: "off", 1: "on"}}, "names must be a list"),
        ({"max_gap": "2h"}, "needs a time axis"),
        ({"max_gap": 0}, "must be positive"),
        ({"smooth": "loess"}, "smooth must be one of"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        discretize(X, **options)


def test_names_give_the_count():
    assert discretize(X, method="equal_width", names=["off", "on"]).labels.tolist() == [*TRUTH]


@pytest.mark.parametrize(
    ("texts", "message"),
    [(X.round(1).astype(str), "numbers as text"), (np.char.add("id", X.astype(str)), "every row")],
)
def test_text_that_is_no_category_is_refused(texts, message):
    with pytest.raises(ValueError, match=f"column 'b'.*{message}"):
        discretize(pd.DataFrame({"a": X, "b": texts}))


def test_shares_go_by_samples_if_they_all_have_one_stamp():
    result = discretize(X, time=np.full(len(X), np.datetime64("2024-01-01")))
    assert result.summary()["share"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("method", ["auto", "hmm"])
def test_the_evidence_and_the_runner_up(method):
    result = discretize(X, method=method)
    assert result.evidence[2] == 0 > result.evidence[result.runner_up] > result.evidence[1]
    assert f"runner-up: {result.runner_up} levels, " in str(result)


def test_the_summary_says_if_another_count_is_ahead():
    assert "2 levels would be" in str(discretize(X, 1))


def test_a_fridge_that_flickers_while_it_is_off_has_one_interval_for_each_run():
    rng, is_on = np.random.default_rng(0), np.tile(np.repeat([False, True], [700, 250]), 28)
    watts = np.where(is_on, rng.normal(132, 3, len(is_on)), 2 * (rng.random(len(is_on)) < 0.012))
    result = discretize(2 * np.round(watts / 2))
    np.testing.assert_array_equal(result.labels, is_on)


def test_a_table_on_its_side_is_refused():
    with pytest.raises(ValueError, match="10,001 variables, above the limit"):
        discretize(np.zeros((3, 10_001)))


@pytest.mark.parametrize("method", KINDS)
@pytest.mark.parametrize("x", [1e-310 * X, np.append(X, -1.7e308)], ids=["tiny", "huge"])
def test_sizes_at_the_ends_of_float64_are_refused(method, x):
    with pytest.raises(ValueError, match="outside the limits"):
        discretize(x, method=method)


@pytest.mark.parametrize("method", ["auto", "variational"])
@pytest.mark.parametrize("container", [np.array, list, pd.Series, pd.DataFrame])
def test_truth_values_are_the_numbers_0_and_1(method, container):
    flickering = (TRUTH == 1) ^ (np.random.default_rng(0).random(len(TRUTH)) < 0.03)
    found = discretize(container(flickering), method=method)
    expected = discretize(container(flickering.astype(float)), method=method)
    np.testing.assert_array_equal(found.labels, expected.labels)
    np.testing.assert_array_equal(found.levels, expected.levels, strict=True)


@pytest.mark.parametrize("word_length", [8, 50, len(X)])
@pytest.mark.parametrize("standardize", [True, False])
def test_sax_as_the_method_gives_each_sample_the_symbol_of_its_frame(
    word_length, standardize, tmp_path
):
    sax, x = symbolic.SAX(word_length, 5, standardize=standardize), (X - 14) / 6
    expected = np.repeat(sax.transform(x), len(x) // word_length)
    result = discretize(x, method=sax)
    np.testing.assert_array_equal(result.labels, expected)
    tsdisc.save(result.model, tmp_path / "sax.json")
    np.testing.assert_array_equal(tsdisc.load(tmp_path / "sax.json").predict(x), expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda: discretize(X).apply(X + 1000),
        lambda: discretize([X, X], shared=False).apply([X, X + 1000]),
        lambda: discretize(X, method=hmm.GaussianHMM(4, max_iter=2)),
        lambda: hmm.GaussianMixture(4, max_iter=2).fit(X),
        lambda: hmm.GaussianMixture(2).fit(X).predict(X + 1000),
    ],
)
def test_warnings_point_at_the_line_of_the_user(call):
    with pytest.warns(UserWarning, match="far from|still improving") as caught:
        call()
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize("method", ["auto", "hmm", "variational", "hybrid", "kmeans"])
def test_there_are_no_more_levels_than_values(method):
    result = discretize([0.05, 0.05, 0.95], 10, method=method)
    assert (result.labels.tolist(), result.n_levels) == ([0, 0, 1], 2)
    assert discretize([0.1, np.nan, 0.1], 3, method=method).n_levels == 1
