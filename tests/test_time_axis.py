import datetime
import itertools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tsdisc import discretize
from tsdisc._series import as_series, blocks, intervals

X = np.repeat([0.0, 5.0, 0.0], 12)
ZONED = pd.date_range("2023-10-29", periods=36, freq="10min", tz="Europe/Oslo", unit="us")
FRAME = pd.DataFrame({"at": ZONED, "power": X})
IN_ARROW = pa.Table.from_pandas(FRAME).to_pandas(types_mapper=pd.ArrowDtype)


def table_of(x, **options):
    return discretize(x, 2, method="equal_width", **options).to_pandas()


@pytest.mark.parametrize(
    ("x", "time"),
    [
        (pd.Series(X, ZONED), None),
        (FRAME, None),
        (FRAME[::-1], "at"),
        (FRAME, FRAME["at"]),
        (FRAME.set_index("at", drop=False).assign(logged=ZONED), None),
        (IN_ARROW, None),
        (IN_ARROW.set_index("at"), None),
        (pl.from_pandas(FRAME), None),
        (pl.Series(X), pl.Series(ZONED)),
        (pa.array(X), pa.array(ZONED)),
        (X.tolist(), list(ZONED)),
        (X.tolist(), list(ZONED.to_pydatetime())),
    ],
)
def test_the_zone_comes_back(x, time):
    result = discretize(x, 2, method="equal_width", time=time)
    for frame in (result.to_pandas(), result.to_polars().to_pandas()):
        assert frame["start_time"].tolist() == list(ZONED[::12])
        assert str(frame["start_time"].dt.tz) == "Europe/Oslo"
        assert frame["duration"].tolist() == [pd.Timedelta("2h")] * 3


def test_iso_text_is_time_and_other_spellings_are_refused():
    for frame in (FRAME.astype({"at": str}), FRAME.astype({"at": str}).set_index("at")):
        assert table_of(frame)["start_time"].tolist() == list(ZONED[::12])
    with pytest.raises(ValueError, match="ISO 8601 text, not '29/10/2023 00:00'"):
        discretize(FRAME.assign(at=ZONED.strftime("%d/%m/%Y %H:%M")))


@pytest.mark.parametrize("zone", ["Europe/Oslo", "Europe/London", "US/Eastern", "Australia/Sydney"])
@pytest.mark.parametrize("step", ["h", "30min", "1min"])
def test_local_stamps_without_a_zone_give_the_true_durations(zone, step):
    zoned = pd.date_range("2023-03-01", "2023-11-10", freq=step, tz=zone)
    x = 1.0 * (zoned.day % 10 < 5)
    expected = table_of(x, time=zoned)["duration"].tolist()
    assert table_of(x, time=zoned.tz_localize(None))["duration"].tolist() == expected
    assert table_of(x[::-1], time=zoned.tz_localize(None)[::-1])["duration"].tolist() == expected


def test_a_lost_hour_or_two_swapped_rows_on_an_ordinary_night_are_no_clock_change():
    time = pd.date_range("2023-03-19", periods=37, freq="h")
    assert table_of(X, time=time.delete(2))["duration"].sum() == pd.Timedelta("37h")
    with pytest.raises(ValueError, match="out of order at position 3"):
        table_of(X, time=time[[0, 1, 3, 2, *range(4, 36)]])


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
@pytest.mark.parametrize("step", ["MS", "ME", "QS", "YS", "28D", "W"])
def test_the_last_month_has_its_own_length(step, zone):
    time = pd.date_range("2020-03-01", periods=37, freq=step, tz=zone)
    assert table_of(X, time=time[:-1])["stop_time"].iloc[-1] == time[-1]


@pytest.mark.parametrize(
    ("x", "time", "end"),
    [
        (pd.Series(X, pd.period_range("2020-03", periods=36, freq="M")), None, "2023-03-01"),
        (X, np.arange("2020-03", "2023-03", dtype="M8[M]").astype(str), "2023-03-01"),
        (X, [datetime.date(year, 1, 1) for year in range(1900, 1936)], "1936-01-01"),
        (X, [datetime.time(1, minute) for minute in range(36)], "0 days 01:36:00"),
        (pd.Series(X, pd.Index(range(1900, 1936), name="year")), None, "1936"),
        (pd.Series(X, range(1900, 1936)), np.arange(18, 0, -0.5), "18.5"),
    ],
)
def test_other_axes(x, time, end):
    assert str(table_of(x, time=time)["stop_time"].iloc[-1]).startswith(end)


def test_shares_are_of_time_and_not_of_samples():
    time = np.append(np.arange(12), 12 + 10 * np.arange(24))
    summary = discretize(X, 2, method="equal_width", time=time).summary()
    assert summary["duration"].tolist() == [12 + 120, 120]
    assert summary["share"] == pytest.approx([132 / 252, 120 / 252])


def test_repeated_stamps_share_their_time():
    time = ZONED[:12].repeat(3)
    assert table_of(X, time=time)["duration"].tolist() == [pd.Timedelta("40min")] * 3
    assert as_series(X, time=time).samples_in("min_duration", "20min") == 6


def test_a_slower_rate_is_no_hole():
    slow = np.append(np.arange(100), 100 + 300 * np.arange(20))
    assert as_series(np.ones(120), time=slow).spans.tolist() == [[0, 120]]
    slow[110:] += 10**6
    assert as_series(np.ones(120), time=slow).spans.tolist() == [[0, 110], [110, 120]]
    both = as_series([np.ones(100), np.ones(3)], time=[np.arange(100), 300 * np.arange(3)])
    assert both.spans.tolist() == [[0, 100], [100, 103]]


def test_a_list_may_have_one_axis_for_all_and_its_columns_in_any_order():
    assert table_of([X, X], time=list(ZONED))["start_time"].tolist() == list(ZONED[::12]) * 2
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert as_series([frame, frame[["b", "a"]]]).values[:, 0].tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("seed", range(20))
def test_intervals_agree_with_a_plain_scan_whatever_the_blocks(seed, monkeypatch):
    for module in (blocks, intervals):
        monkeypatch.setattr(module, "ROWS_IN_A_BLOCK", 16)
    rng = np.random.default_rng(seed)
    x = np.repeat(rng.choice([0, 1, np.nan], 80, p=[0.4, 0.4, 0.2]), rng.integers(1, 5, 80))
    time = np.cumsum(rng.choice([1, 2, 50], len(x), p=[0.8, 0.15, 0.05]))
    stretch = np.cumsum(np.diff(time, prepend=0) > 20)
    expected = []
    for (value, _), rows in itertools.groupby(range(len(x)), lambda t: (str(x[t]), stretch[t])):
        rows = list(rows)
        if value != "nan":
            expected.append((rows[0], rows[-1] + 1, float(value), time[rows[0]]))
    table = discretize(x, 2, method="equal_width", time=time, max_gap=20).intervals
    assert table[["start", "stop", "mean", "start_time"]].tolist() == expected


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ({"a": [1, 2]}, "is a dict"),
        (pl.DataFrame({"a": [1, 2]}).lazy(), "is a LazyFrame"),
        (iter([1, 2]), "pass a plain array"),
        ("meter.csv", "name of a file"),
        ([[1, 2], [3]], "pass a list of arrays"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "several columns of one name"),
        ([pd.Series(X, ZONED), pd.Series(X, ZONED.tz_localize(None))], "same kind of time axis"),
    ],
)
def test_containers_that_cannot_be_read_are_named(x, message):
    with pytest.raises((TypeError, ValueError), match=message):
        discretize(x)
