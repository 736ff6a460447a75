import numpy as np
import pandas as pd
import polars as pl
import pytest

import tsdisc
from tsdisc import discretize

TRUTH = np.repeat([0, 1, 0, 1], [30, 40, 20, 30])
TIME = pd.date_range("2024", periods=len(TRUTH), freq="h", tz="Asia/Tokyo")


def long_table(shift=0):
    """Two pumps with their rows interleaved; the second is listed newest first."""
    rng = np.random.default_rng(0)
    a = pd.DataFrame({"pump": "z", "at": TIME, "truth": TRUTH, "flow": 10.0 * TRUTH})
    b = a.assign(pump="a", truth=1 - TRUTH, flow=shift + 10.0 * (1 - TRUTH))[::-1]
    table = pd.concat([a, b]).iloc[np.arange(2 * len(a)).reshape(2, -1).T.ravel()]
    table["flow"] += rng.normal(0, 0.3, len(table))
    table = table.set_axis(rng.permutation(len(table)))
    return table.drop(columns="truth"), table["truth"]


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize(
    "call",
    [
        lambda t: (t, {"by": "pump"}),
        lambda t: (t, {"by": t["pump"]}),
        lambda t: (t, {"by": ["pump"]}),
        lambda t: (pl.from_pandas(t), {"by": "pump"}),
        lambda t: (t.set_index(["pump", "at"]), {}),
        lambda t: (t.set_index("pump"), {"by": "pump"}),
        lambda t: (t["flow"].tolist(), {"by": t["pump"].tolist(), "time": t["at"].tolist()}),
    ],
)
def test_each_row_gets_its_label_and_each_interval_its_key(call, shared):
    table, truth = long_table()
    x, options = call(table)
    result = discretize(x, 2, shared=shared, **options)
    np.testing.assert_array_equal(result.labels, truth)
    assert result.keys == ["z", "a"]
    assert result.intervals["group"].tolist() == ["z"] * 4 + ["a"] * 4
    assert result.intervals["start"].tolist() == [0, 30, 70, 90, 90, 50, 30, 0]
    rows = result.to_pandas(per_sample=True)
    assert rows.iloc[:, 0].tolist() == table["pump"].tolist()
    assert rows.iloc[:, 1].tolist() == table["at"].tolist()
    np.testing.assert_array_equal(result.apply(x, **options).labels, truth)


def test_one_group_is_a_result_of_its_own():
    table, truth = long_table()
    result = discretize(table, 2, by="pump")
    pd.testing.assert_series_equal(result.labels, truth.rename("label"))
    pd.testing.assert_series_equal(result["a"].labels, result.labels[table["pump"] == "a"])
    alone = result.apply(table[table["pump"] == "a"].drop(columns="pump"))
    pd.testing.assert_frame_equal(result["a"].to_pandas(), alone.to_pandas())
    assert result.summary(per_series=True)["share"] * 120 == pytest.approx([50, 70, 70, 50])
    with pytest.raises(KeyError):
        result["b"]


def test_levels_of_their_own_are_those_of_each_series_alone(tmp_path):
    table, truth = long_table(shift=100)
    result = discretize(table, 2, by="pump", shared=False, names=["off", "on"], n_jobs=2)
    parts = [part["flow"].set_axis(part["at"]) for _, part in table.groupby("pump", sort=False)]
    as_list = discretize(parts, 2, shared=False)
    for i, key in enumerate(result.keys):
        alone = discretize(parts[i], 2)
        np.testing.assert_array_equal(result.levels[key].ravel(), alone.levels)
        np.testing.assert_array_equal(as_list.levels[i], alone.levels)
        pd.testing.assert_series_equal(as_list.labels[i], alone.labels)
    assert result.n_levels == {"z": 2, "a": 2}
    assert result.to_pandas(per_sample=True)["name"].tolist() == [["off", "on"][t] for t in truth]
    np.testing.assert_allclose(result.reconstruct()["flow"], table["flow"], atol=2)
    assert result["a"].stream().update(110.0) == 1

    tsdisc.save(result.model, tmp_path / "pumps.json")
    model = tsdisc.load(tmp_path / "pumps.json")
    np.testing.assert_array_equal(model.apply(table[::-1]).labels, truth[::-1])
    with pytest.raises(ValueError, match="no levels for the group 'new'"):
        model.apply(table.replace({"pump": {"a": "new"}}))
    with pytest.raises(ValueError, match="levels of their own for 2 series"):
        as_list.apply(parts[:1])
    with pytest.raises(ValueError, match=r"result\[key\].stream"):
        result.stream()


def test_several_columns_make_a_key():
    table, _ = long_table()
    result = discretize(table.assign(label=table["at"].dt.day), 2, by=["pump", "label"])
    assert result.keys[:2] == [("z", 1), ("a", 5)]
    assert list(result.to_pandas().columns[:2]) == ["pump", "label_"]


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2, 3], {"by": [1, None, 1]}, r"by\[1\] is missing"),
        ([1, 2, 3], {"by": pd.Series(["a", "a", None])}, r"by\[2\] is missing"),
        ([1, 2, 3], {"by": [1, 2]}, "there are 3 samples"),
        ([1, 2, 3], {"by": "pump"}, "nor a column"),
        ([np.ones(2)], {"by": [1, 1]}, "is a list of them already"),
        ([1] * 5, {"by": [*"baaaa"], "time": [0, 1, 3, 2, 4]}, "out of order at position 3"),
        ([1, 2, np.nan], {"by": [*"aab"], "shared": False}, "series 'b': every sample"),
    ],
)
def test_bad_groups_are_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        discretize(x, **options)


@pytest.mark.parametrize("max_gap", [None, "3h"])
def test_each_group_has_the_intervals_that_it_has_alone(max_gap):
    hours = np.arange(48)
    kinds = {
        "even": ("2024-06-01", hours),
        "newest first": ("2024-06-01", hours[::-1]),
        "uneven": ("2024-06-01", hours + hours // 7 * 4),
        "hole": ("2024-06-01", hours + 500 * (hours > 30)),
        "repeated": ("2024-06-01", hours // 2),
        "spring": ("2024-03-30", hours + (hours >= 26)),
        "autumn": ("2024-10-26", hours - (hours > 26)),
    }
    parts = [
        pd.DataFrame({"key": key, "t": np.datetime64(day, "h") + at, "v": hours // 12 % 2})
        for key, (day, at) in kinds.items()
    ]
    options = {"method": "kmeans", "max_gap": max_gap}
    together = discretize(pd.concat(parts, ignore_index=True), 2, by="key", **options).intervals
    for key, part in zip(kinds, parts, strict=True):
        alone = discretize(part[["t", "v"]], 2, **options).intervals
        for field in ("start", "stop", "stop_time", "duration", "cut_off"):
            np.testing.assert_array_equal(together[field][together["group"] == key], alone[field])
