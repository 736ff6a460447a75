import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tsdisc._series import as_collection, as_series, interval_table, run_starts

MINUTE = np.timedelta64(1, "m")


def table_of(x, labels, **options):
    series = as_series(x, **options)
    labels = np.asarray(labels)
    starts = run_starts(labels)
    return interval_table(series, starts, labels[starts])


def minutes(offsets, start="2024-01-01T00:00"):
    return np.datetime64(start) + np.asarray(offsets) * MINUTE


@pytest.mark.parametrize(
    "x",
    [
        [1, None, 3],
        np.array([1, np.nan, 3], ">f8"),
        np.array([1, 9, np.nan, 9, 3], np.float32)[::2],
        np.ma.array([1, 2, 3], mask=[0, 1, 0], dtype=np.int16),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.DataFrame({"a": pd.array([1, None, 3], dtype="Float64")}),
        pl.Series([1, None, 3]),
        pl.DataFrame({"a": [1, None, 3]}),
    ],
)
def test_containers_give_the_same_values(x):
    series = as_series(x)
    np.testing.assert_array_equal(series.values, [[1], [np.nan], [3]])
    assert series.missing.tolist() == [False, True, False]


def test_nested_lists_are_a_table_and_a_list_of_arrays_is_several_series():
    assert as_series([[1, 2], [3, 4]]).values.shape == (2, 2)
    several = as_series([np.array([1, 2]), np.array([3, 4, 5])])
    assert several.offsets.tolist() == [0, 2, 5]
    assert [part.tolist() for part in several.to_user(np.arange(5))] == [[0, 1], [2, 3, 4]]


def test_collections_are_stacked_unless_ragged():
    assert as_collection([[1, 2, 3], [4, 5, 6]]).shape == (2, 3, 1)
    assert [part.shape for part in as_collection([[1, 2, 3], [4]])] == [(3, 1), (1, 1)]


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "x is empty"),
        ([1, np.nan, np.inf], {}, r"x\[2\] is infinite"),
        ([np.ones(2), np.array([1, -np.inf])], {}, r"x\[1\]\[1\] is infinite"),
        ([1, "high"], {}, "real numbers.*high"),
        (np.ones((2, 2, 2)), {}, r"not \(2, 2, 2\)"),
        ([np.ones((2, 2)), np.ones((2, 3))], {}, r"x\[1\] has 3 variables"),
        ([1, 2], {"time": [1, 2, 3]}, "there are 2 samples"),
        ([1, 2], {"time": [1, np.nan]}, r"time\[1\] is missing"),
        ([1, 2, 3, 4], {"time": [1, 3, 2, 4]}, "out of order at position 2"),
        ([1, 2], {"time": "when"}, "nor a column"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        as_series(x, **options)


def test_intervals_hold_the_moments_of_their_samples():
    x = 1e9 + np.array([1, 3, np.nan, 10, 20, 30])
    table = table_of(x, [0, 0, 0, 1, 1, 1])
    assert table[["start", "stop", "label", "duration"]].tolist() == [(0, 3, 0, 3), (3, 6, 1, 3)]
    np.testing.assert_allclose(table["mean"] - 1e9, [2, 20])
    np.testing.assert_allclose(table["deviation"], [1, np.std([10, 20, 30])])


def test_no_interval_spans_a_hole_and_durations_leave_it_out():
    time = minutes([0, 5, 10, 15, 4335, 4340, 4345])
    table = table_of(np.ones(7), [0, 1, 0, 0, 0, 0, 0], time=time)
    assert table["start"].tolist() == [0, 1, 2, 4]
    assert (table["duration"] / MINUTE).tolist() == [5, 5, 10, 15]
    assert table["cut_off"].tolist() == [True, False, True, True]
    assert table["stop_time"][2] == minutes(20)


def test_a_long_run_of_missing_samples_is_a_hole_and_a_short_one_is_not():
    x = np.ones(300)
    x[:2] = x[10:15] = x[100:200] = np.nan
    assert as_series(x).spans.tolist() == [[0, 100], [200, 300]]
    assert as_series(x).gaps.tolist() == [[100, 200]]
    assert as_series(x, max_gap=3).spans.tolist() == [[0, 10], [15, 100], [200, 300]]


def test_newest_first_gives_the_same_times_at_mirrored_positions():
    x, time, labels = np.array([1.0, 1, 5, 5, 5]), minutes([0, 1, 2, 4, 5]), [0, 0, 1, 1, 1]
    forward, backward = table_of(x, labels, time=time), table_of(x[::-1], labels, time=time[::-1])
    fields = ["mean", "start_time", "stop_time", "duration"]
    assert forward[fields].tolist() == backward[fields].tolist()
    assert backward[["start", "stop"]].tolist() == [(3, 5), (0, 3)]


@pytest.mark.parametrize("library", [pd, pl])
def test_the_date_column_of_a_frame_is_its_axis(library):
    series = as_series(
        library.DataFrame({"at": minutes([0, 2, 4]).astype("M8[us]"), "v": [1, 2, 3]})
    )
    assert (series.names, series.step) == (["v"], 120)


@pytest.mark.parametrize(
    "duration", [12, "1h", "56 min", "3600s", datetime.timedelta(hours=1), 60 * MINUTE]
)
def test_durations_become_samples(duration):
    assert as_series([1, 2, 3], time=minutes([0, 5, 10])).samples_in("d", duration) == 12
