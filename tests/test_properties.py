"""What must hold for every method of `discretize` and `segment`, whatever the data."""

from functools import cache, partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tsdisc import _segment, discretize, segment
from tsdisc._discretize import methods
from tsdisc.cli import main

RNG = np.random.default_rng(0)
STEPS = np.repeat([0, 2, 1, 0, 2, 1], [50, 40, 60, 30, 70, 50]) + RNG.normal(0, 0.12, 300)
X = np.rint(1000 * STEPS)  # whole numbers, which every type holds exactly
CALLS = {name: partial(discretize, method=name) for name in methods.METHODS} | {
    f"segment {name}": partial(segment, method=name) for name in _segment.METHODS
}
every_call = pytest.mark.parametrize("call", CALLS)
every_method = pytest.mark.parametrize("method", methods.METHODS)


def read_only(x):
    x.flags.writeable = False
    return x


KINDS = {
    "read-only": read_only,
    "int16": lambda x: x.astype(np.int16),
    "float32": lambda x: x.astype(np.float32),
    "big-endian": lambda x: x.astype(">f8"),
    "strided": lambda x: np.repeat(x, 2)[::2],
    "backwards": lambda x: x[::-1].copy()[::-1],
    "Fortran": lambda x: np.asfortranarray(x[:, None]),
    "masked": np.ma.array,
    "objects": lambda x: x.astype(object),
    "nullable": lambda x: pd.Series(x, dtype="Int32"),
}
CONTAINERS = {
    "list": np.ndarray.tolist,
    "masked": np.ma.masked_invalid,
    "list of one": lambda x: [x],
    "pandas": pd.Series,
    "pandas with dates": lambda x: pd.DataFrame(x, pd.date_range("2024", periods=len(x), freq="s")),
    "arrow": lambda x: pd.Series(x, dtype="float64[pyarrow]"),
    "polars": partial(pl.Series, nan_to_null=True),
    "polars frame": lambda x: pl.DataFrame({"x": x}),
}


def labels_of(call, x, count=None, **options):
    return np.ravel(CALLS[call](x, count, **options).labels).tolist()


@cache
def expected(call, count=None):
    return labels_of(call, X, count)


@every_call
@pytest.mark.parametrize("count", [None, 3])
def test_units_and_offsets_change_no_label(call, count):
    for scale, shift in [(1e-200, 0), (1e-3, 0), (0.7, -5e3), (1, 1e12), (1e200, 1e204)]:
        assert labels_of(call, scale * X + shift, count) == expected(call, count), (scale, shift)


@every_call
def test_every_kind_of_array_gives_the_labels_of_float64_and_is_left_alone(call):
    for kind, convert in KINDS.items():
        assert labels_of(call, x := convert(X.copy())) == expected(call), kind
        assert np.ravel(x).tolist() == X.tolist(), kind
    is_high = X > 1500
    assert labels_of(call, is_high.astype(np.uint8), 2) == labels_of(call, is_high * 1.0, 2)


@every_call
def test_a_wide_range_in_float32_cancels_nothing(call):
    x = np.repeat([0, 9999, 0, 9999], 50) + np.random.default_rng(2).normal(size=200).round(1)
    x = x.astype(np.float32)
    count = 2 if call in methods.METHODS else 4
    result = CALLS[call](x, count)
    assert result.labels.tolist() == labels_of(call, x.astype(float), count)
    assert (result.intervals["deviation"] >= 0).all()


@every_call
def test_gaps_give_the_same_labels_in_every_container(call):
    x = X.copy()
    x[[0, 7, 8, 120]] = x[190:245] = np.nan
    before, labels = x.copy(), labels_of(call, x)
    assert {*labels[190:245]} == {-1}
    for name, convert in CONTAINERS.items():
        assert labels_of(call, convert(x)) == labels, name
    np.testing.assert_array_equal(x, before)


@every_call
def test_the_command_line_gives_the_labels_of_the_library(call, tmp_path):
    np.savetxt(source := tmp_path / "x.csv", X, "%d")
    *command, method = call.split()
    output = tmp_path / "labels.csv"
    assert main([*command, str(source), "--method", method, "--labels", str(output)]) == 0
    assert pl.read_csv(output)["label"].to_list() == expected(call)


@every_method
def test_threads_change_nothing(method):
    x = np.tile(STEPS, 250) + np.random.default_rng(1).normal(0, 0.2, 75_000)
    one, several = (discretize(x, 3, method=method, n_jobs=n_jobs) for n_jobs in (1, 3))
    for name in ("labels", "levels", "confidence"):
        np.testing.assert_array_equal(getattr(one, name), getattr(several, name))


@every_call
def test_builds_agree(call, cpu_level):
    assert labels_of(call, X, 3) == expected(call, 3)


@every_call
@pytest.mark.parametrize("x", [[7.5], [0.0] * 40, [-1e200] * 3, [0.1, np.nan, 0.1]], ids=len)
def test_one_sample_or_a_constant_is_one_level(call, x):
    result = CALLS[call](x)
    assert {*result.labels[~np.isnan(x)]} == {0}
    assert result.intervals["mean"][0] == x[0]
    if call in methods.METHODS:
        assert result.levels.tolist() == pytest.approx([x[0]], rel=1e-12)


@every_call
@pytest.mark.parametrize(
    ("x", "count", "message"),
    [
        ([], None, "empty"),
        (np.empty((0, 2)), None, "empty"),
        ([np.nan] * 5, None, "missing"),
        ([0, 1, np.inf], None, r"x\[2\] is infinite"),
        (np.zeros((2, 2, 2)), None, "shape"),
        (X, 0, "at least 1"),
        (X, 10**9, "limit|at most|only"),
    ],
    ids=["empty", "no rows", "missing", "infinite", "3-D", "none", "too many"],
)
def test_refusals(call, x, count, message):
    with pytest.raises(ValueError, match=message):
        CALLS[call](x, count)


def awkward_array(rng):
    shape = (rng.choice([1, 2, 3, 5, 9, 30, 200]), *[rng.integers(1, 4)] * (rng.random() < 0.3))
    noise = rng.normal(size=shape)
    kinds = [noise, 1 / noise, noise > 0, noise.cumsum(0), np.sort(noise.round(), 0)]
    kinds += [np.exp(4 * noise), 1 + noise.round() * 2.0**-52]
    x = kinds[rng.integers(len(kinds))] * rng.choice([1, 1, 1, 1e-320, 1e-200, 1e200])
    for value in rng.choice([np.nan, np.nan, 0, -9999, 1e200, 1e300, np.inf], rng.integers(3)):
        x[rng.random(shape) < rng.choice([0.01, 0.3, 0.9])] = value
    return read_only(x)


@every_call
@pytest.mark.filterwarnings("ignore::tsdisc.ConvergenceWarning")
def test_any_array_gives_a_valid_result_or_a_value_error(call):
    rng, n_valid = np.random.default_rng(0), 0
    for count in [None, None, 1, 2, 3, 7] * 5:
        try:
            result = CALLS[call](x := awkward_array(rng), count)
        except ValueError:
            continue
        check_result(call, x, result)
        n_valid += 1
    assert n_valid >= 8


def check_result(call, x, result):
    rebuilt = np.full(len(x), -1)
    for start, stop, label in result.intervals[["start", "stop", "label"]]:
        rebuilt[start:stop] = label
    np.testing.assert_array_equal(rebuilt, result.labels)
    assert "interval" in str(result) or "segment" in str(result)
    if call in methods.METHODS:
        assert np.isfinite(result.levels).all()
        assert result.labels.max() < result.n_levels
        assert x.ndim > 1 or (result.levels[1:] >= result.levels[:-1]).all()
        confidence = result.confidence[result.labels >= 0]
        assert ((confidence >= 0) & (confidence <= 1)).all()
