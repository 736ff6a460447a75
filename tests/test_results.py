"""What results say of themselves, in text, HTML and frames."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tsdisc import discretize, segment
from tsdisc._text import duration_text, number_texts

TRUTH = np.repeat([0, 1, 0], [30, 60, 30])
X = pd.Series(10.0 * TRUTH, pd.date_range("2024", periods=120, freq="h", name="at"), name="power")
MARKUP = "<script>&\n\x1b[2J"


def test_a_discretization_prints_its_levels():
    x = X.where(np.arange(120) != 5)
    assert str(discretize(x, 2, method="hmm", names=["off", "on"])).splitlines() == [
        "2 levels and 3 intervals from 120 samples of power",
        "label  name  level  share  duration  intervals  mean_duration",
        "    0   off      0  50.0%    2d 12h          2          1d 6h",
        "    1    on     10  50.0%    2d 12h          1         2d 12h",
        "1 missing sample",
    ]


def test_a_segmentation_prints_its_segments_in_local_time():
    headline, header, *rows = str(segment(X.tz_localize("Asia/Tokyo"), 3)).splitlines()
    assert headline == "3 segments from 120 samples of power"
    assert header.split()[:4] == ["start", "stop", "label", "mean"]
    assert "2024-01-02 06:00    2d 12h" in rows[1]


def test_long_and_wide_tables_print_short():
    table = np.random.default_rng(0).normal(size=(500, 40))
    lines = str(segment(table, 100, method="tree")).splitlines()
    assert len(lines) == 23
    assert {len(line.split()) for line in lines[1:]} == {12}


@pytest.mark.parametrize(
    "call",
    [
        lambda frame: discretize(frame, 2, by="key", shared=False, names=[MARKUP, "on"]),
        lambda frame: segment(frame, by="key"),
    ],
)
def test_users_text_stays_text(call):
    result = call(X.to_frame(MARKUP).assign(key=MARKUP))
    assert "<script>" not in result._repr_html_()
    assert result._repr_html_().count("&lt;script&gt;&amp;") >= 3
    assert "\x1b" not in str(result)
    assert result.to_pandas()["key"][0] == MARKUP


@pytest.mark.parametrize("result", [discretize(X[::-1], 2), segment(X[::-1], 3)])
def test_labels_come_back_on_the_index(result):
    assert result.labels.name == "power"
    assert result.labels.index.equals(X.index[::-1])
    assert result.labels["2024-01-01 00:00"] == 0
    assert result.labels["2024-01-03 00:00"] == 1
    for rows in (result.to_pandas(per_sample=True), result.to_polars(per_sample=True)):
        assert list(rows["at"]) == list(X.index[::-1])
        assert list(rows["label"]) == result.labels.tolist()
    assert [piece.tolist() for piece in result.pieces()] == [[0] * 30, [10] * 60, [0] * 30]


def test_levels_of_categories_are_named_after_their_commonest_symbol():
    weather = np.array(["sun", "rain"])[TRUTH]
    weather[[10, 50]] = "rain", "sun"
    result = discretize(weather, 2)
    assert result.intervals["name"].tolist() == ["sun", "rain", "sun"]
    assert result.reconstruct().tolist() == np.array(["sun", "rain"])[TRUTH].tolist()
    assert result.pieces()[0].sum() == 29
    drizzly = np.where((TRUTH == 1) & (np.arange(120) % 3 == 0), "rain", "sun")
    assert discretize(drizzly, 2, method="variational", min_duration=20).names == ["sun", "sun (2)"]


def test_groups_are_segmented_each_in_its_own_rows():
    table = pd.concat({"a": X, "b": X[10:]}).swaplevel().sort_index()
    result = segment(table, 6)
    assert [breaks.tolist() for breaks in result.breaks] == [[30, 90], [20, 80]]
    assert result.labels.xs("b", level=1).tolist() == [3] * 20 + [4] * 60 + [5] * 30
    assert result.to_pandas()["group"].tolist() == [*"aaabbb"]


def test_numbers_and_durations_as_text():
    assert number_texts(np.array([1e9, 1e9 + 2.5])) == ["1000000000", "1000000002.5"]
    assert number_texts(np.array([0.123456, 12345.6, np.nan])) == ["0.12346", "12346", "-"]
    texts = list(map(duration_text, [0, 0.02, 59, 3599, 3660, 86399, 90000]))
    assert texts == ["0s", "20ms", "59s", "59min 59s", "1h 1min", "24h", "1d 1h"]


ORDER = ["off", "low", "high"]
RANKS = np.repeat([0, 2, 1, 0], 30)


@pytest.mark.parametrize(
    "x",
    [
        pd.Series(pd.Categorical.from_codes(RANKS, ORDER, ordered=True)),
        pl.Series(ORDER, dtype=pl.Enum(ORDER)).gather(RANKS),
    ],
)
def test_ordered_categories_keep_their_order(x):
    result = discretize(x)
    assert (result.names, result.labels.tolist()) == (ORDER, RANKS.tolist())


@pytest.mark.parametrize(
    "container",
    [
        list,
        np.array,
        pd.Series,
        pd.Categorical,
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
    ],
)
def test_text_with_gaps_is_the_same_in_every_container(container):
    texts = [None if t % 17 == 3 else "ba"[level] for t, level in enumerate(TRUTH)]
    result = discretize(container(texts), 2)
    assert result.labels.tolist() == (1 - TRUTH).tolist()
    assert result.missing.tolist() == [text is None for text in texts]
