import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

import tsdisc
from tsdisc._segment import METHODS
from tsdisc.segmentation import GMerg

COSTS = ["auto", "mean", "gaussian", "linear", "robust"]
CALLS = [{"method": name} for name in METHODS] + [{"cost": name} for name in COSTS[1:]]


def steps(seed=0):
    return np.repeat([0.0, 8.0, 3.0], 200) + np.random.default_rng(seed).normal(size=600)


@pytest.mark.parametrize("n_segments", [None, 3])
def test_breaks_labels_and_intervals_agree(n_segments):
    result = tsdisc.segment([0, 0, 5, 5, 5, 5, 5, 5, 9, 9], n_segments)
    assert result.breaks.tolist() == [2, 8]
    assert result.labels.tolist() == [0, 0, 1, 1, 1, 1, 1, 1, 2, 2]
    columns = result.intervals[["start", "stop", "mean", "deviation"]]
    assert columns.tolist() == [(0, 2, 0, 0), (2, 8, 5, 0), (8, 10, 9, 0)]
    assert [piece.tolist() for piece in result.pieces()] == [[0, 0], [5] * 6, [9, 9]]


def test_the_odd_interval_is_the_most_unusual_and_the_large_step_the_strongest():
    x = np.repeat([0, 3, 0, 20, 0], [200, 200, 200, 30, 200])
    result = tsdisc.segment(x + np.random.default_rng(0).normal(size=830))
    table = result.to_pandas()
    assert table["unusualness"].tolist() == pytest.approx([0, 3, 0, 20, 0], rel=0.1, abs=0.3)
    assert table["strength"].tolist()[1:] == result.strengths.tolist()
    assert result.strengths[2:].min() > 5 * result.strengths[:2].max()


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("n_segments", [None, 4])
def test_units_and_offsets_do_not_matter(call, n_segments):
    x = steps()
    expected = tsdisc.segment(x, n_segments, **call)
    for changed in (x * 1e-200, x * 1e200, x * 0.001 + 5, x + 1e9):
        result = tsdisc.segment(changed, n_segments, **call)
        assert result.breaks.tolist() == expected.breaks.tolist()
        assert result.strengths == pytest.approx(expected.strengths, rel=1e-3)
        scores = expected.intervals["unusualness"]
        assert result.intervals["unusualness"] == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("sentinel", [-9999, 9.99e37, 1e300, -1.7e308])
def test_one_wild_value_hides_no_step(sentinel):
    x = steps()
    x[100] = sentinel
    assert tsdisc.segment(x).breaks.tolist() == tsdisc.segment(x, 3).breaks.tolist() == [200, 400]
    for call in CALLS:
        assert np.isfinite(tsdisc.segment(x, **call).strengths).all()
        assert tsdisc.segment(x, 6, **call).n_segments == 6


def test_ties_do_not_depend_on_units():
    tent = np.abs(np.arange(-50.0, 70.0))
    found = {tuple(tsdisc.segment(a * tent + 0.3).breaks) for a in (1, 0.1, 3.7, 1e-3, 1e7 / 3)}
    assert found == {(50,)}


def test_each_variable_is_weighed_by_its_own_noise():
    x = np.column_stack([steps(), np.random.default_rng(1).normal(size=600)])
    for scales in ([1e-9, 1e9], [1e150, 1e-150]):
        assert tsdisc.segment(x * scales).breaks.tolist() == [200, 400]


@pytest.mark.parametrize("call", CALLS)
def test_array_kinds_give_the_same_breaks(call):
    x = (20 * steps()).round()
    x.flags.writeable = False
    expected = tsdisc.segment(x, **call).breaks.tolist()
    kinds = [x.astype(t) for t in (np.int16, np.float32, ">f8")]
    for kind in (*kinds, x.repeat(2)[::2], x[:, None], x.tolist(), pd.Series(x)):
        assert tsdisc.segment(kind, **call).breaks.tolist() == expected


@pytest.mark.parametrize("method", METHODS)
def test_missing_samples(method):
    x = steps()
    x[[0, 50, 51, 200, 599]] = x[450:520] = np.nan
    result = tsdisc.segment(x, 4, method=method)
    assert 520 in result.breaks
    assert np.flatnonzero(result.labels < 0).tolist() == list(range(450, 520))
    assert result.intervals["start"].tolist() == [0, *result.breaks]
    for kind in (pd.Series(x), pd.DataFrame({"a": x}), np.ma.masked_invalid(x)):
        assert tsdisc.segment(kind, 4, method=method).breaks.tolist() == result.breaks.tolist()


def test_one_variable_may_be_missing_while_another_is_seen():
    x = np.column_stack([steps(0), steps(1)])
    x[:260, 0] = x[380:440, 1] = np.nan
    assert tsdisc.segment(x).breaks.tolist() == [200, 400]
    assert np.isfinite(tsdisc.segment(x, 3, method="gmerg").intervals["unusualness"]).all()


@pytest.mark.parametrize("method", METHODS)
def test_no_interval_spans_a_hole(method):
    time = pd.date_range("2024-03-01", periods=600, freq="5min", tz="Europe/Oslo")
    time += pd.to_timedelta(3 * (np.arange(600) >= 310), "D")
    result = tsdisc.segment(pd.Series(steps(), time), method=method, min_duration="1h")
    table = result.to_pandas()
    assert 310 in result.breaks
    assert table["duration"].sum() == pd.Timedelta(minutes=3000)
    assert table["duration"].min() >= pd.Timedelta("1h")
    with pytest.raises(ValueError, match="2 unbroken stretches"):
        tsdisc.segment(steps(), 1, method=method, time=time)


def test_newest_first_gives_the_users_positions():
    x = steps()[:550]
    x[250:320] = np.nan
    forward, backward = tsdisc.segment(x), tsdisc.segment(x[::-1], time=np.arange(550)[::-1])
    assert forward.breaks.tolist() == [200, 320, 400]
    assert backward.breaks.tolist() == [150, 300, 350]
    assert backward.labels.tolist() == forward.labels[::-1].tolist()
    assert backward.intervals["strength"][1:].tolist() == forward.strengths.tolist()


def test_several_series_are_cut_each_on_its_own():
    result = tsdisc.segment([steps(), np.full(4, np.nan), steps(1)[150:350]])
    assert [breaks.tolist() for breaks in result.breaks] == [[200, 400], [], [50]]
    assert result.intervals["series"].tolist() == [0, 0, 0, 2, 2]
    assert np.isnan(result.intervals["strength"]).tolist() == [True, False, False, True, False]


@pytest.mark.parametrize("call", CALLS)
def test_tiny_and_constant_series_are_one_segment(call):
    assert tsdisc.segment([1, 9, 1, 9, 5], min_duration=10, **call).labels.tolist() == [0] * 5
    assert tsdisc.segment([3.0], **call).labels.tolist() == [0]
    assert tsdisc.segment(np.full(500, 0.1), **call).n_segments == 1


@given(
    st.lists(st.sampled_from([0.0, 0.0, 1.0, 0.1, -7.0, 1e12, np.nan]), max_size=60),
    st.sampled_from(CALLS),
    st.sampled_from([None, 1, 2, 5]),
)
def test_any_series_is_tiled_by_its_intervals(values, call, size):
    result = tsdisc.segment([2.0, *values], min_duration=size, max_gap=100, **call)
    assert result.intervals["start"].tolist() == [0, *result.breaks]
    assert result.intervals["stop"].tolist() == [*result.breaks, len(values) + 1]
    assert result.intervals["duration"].min() >= min(size or 1, len(values) + 1)
    assert (result.strengths >= 0).all()


def test_an_estimator_is_copied_and_the_result_pickles():
    model = GMerg(n_bins=30)
    result = pickle.loads(pickle.dumps(tsdisc.segment(steps(), 3, method=model)))
    assert result.breaks.tolist() == [200, 400]
    assert repr(result.model) == "GMerg(n_segments=3, n_bins=30)"
    assert vars(model) == vars(GMerg(n_bins=30))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_segments": 0}, "n_segments must be a whole number"),
        ({"n_segments": 7, "min_duration": 100}, "at most 6 segment"),
        ({"n_segments": 2, "penalty": 3}, "not both"),
        ({"penalty": -1}, "penalty must be"),
        ({"cost": "l2"}, "cost must be one of"),
        ({"method": "pelt"}, "method must be one of"),
        ({"method": "gmerg", "penalty": 3}, "penalty is for the methods"),
        ({"min_duration": "2h"}, "needs a time axis"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        tsdisc.segment(steps(), **options)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", METHODS.values())
def test_scikit_learn_conventions(method):
    check_estimator(method(), expected_failed_checks={"check_fit1d": "1-D input is one series"})


def test_values_at_both_ends_of_the_range_of_floats_are_cut_and_printed():
    result = tsdisc.segment(np.repeat([1.7e308, -1.7e308], 20), 2)
    assert result.breaks.tolist() == [20]
    assert "-1.7e+308" in str(result)
