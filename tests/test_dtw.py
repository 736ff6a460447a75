import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tsdisc.distance import dtw, dtw_matches, dtw_path, nearest, pairwise


def naive_dtw(x, y, window=None):
    n, m = len(x), len(y)
    costs = ((np.reshape(x, (n, 1, -1)) - np.reshape(y, (1, m, -1))) ** 2).sum(axis=2).tolist()
    shift = n + m if window is None else window
    above = [0.0] + [np.inf] * m
    for i in range(n):
        row = [np.inf] * (m + 1)
        for j in range(max(0, i - shift - max(0, n - m)), min(m, i + shift + max(0, m - n) + 1)):
            row[j + 1] = costs[i][j] + min(above[j], above[j + 1], row[j])
        above = row
    return above[m] ** 0.5


def walks(lengths, n_variables=1, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(n, n_variables)).cumsum(axis=0) for n in lengths]


def check_path(x, y, window):
    path, distance = dtw_path(x, y, window=window)
    assert distance == dtw(x, y, window=window) == dtw(y, x, window=window)
    assert path[[0, -1]].tolist() == [[0, 0], [len(x) - 1, len(y) - 1]]
    assert set(map(tuple, np.diff(path, axis=0).tolist())) <= {(0, 1), (1, 0), (1, 1)}
    assert np.sqrt(((x[path[:, 0]] - y[path[:, 1]]) ** 2).sum()) == pytest.approx(distance)
    if window is not None:
        shifts, excess = path[:, 1] - path[:, 0], len(y) - len(x)
        assert min(0, excess) - window <= shifts.min() <= shifts.max() <= max(0, excess) + window


@pytest.mark.parametrize("window", [None, 0, 1, 3, 10**30])
@pytest.mark.parametrize("n_variables", [1, 3])
def test_every_kernel_agrees_with_the_plain_programme(cpu_level, window, n_variables):
    series = walks([1, 2, 3, 4, 5, 8, 9, 10, 10, 17, 24, 33], n_variables)
    pairs = np.array([[dtw(x, y, window=window) for y in series] for x in series])
    expected = [[naive_dtw(x, y, window) for y in series] for x in series]
    np.testing.assert_allclose(pairs, expected, rtol=1e-12)
    np.testing.assert_array_equal(pairwise(series, window=window), pairs)
    for x, y in zip(series, series[::-1], strict=True):
        check_path(x, y, window)


@pytest.mark.parametrize(
    ("n", "m", "window"),
    [
        (256, 257, None),
        (513, 40, None),
        (40, 513, 2),
        (600, 600, 0),
        (700, 650, 9),
        (512, 600, 300),
    ],
)
def test_series_of_several_strips(cpu_level, n, m, window):
    x, y = walks([n, m], 2)
    assert dtw(x, y, window=window) == pytest.approx(naive_dtw(x, y, window), rel=1e-12)
    assert pairwise([x], [y, y], window=window)[0, 0] == dtw(x, y, window=window)
    check_path(x, y, window)


@pytest.mark.parametrize("window", [None, 0, 1, 7])
def test_against_dtaidistance_if_installed(cpu_level, window):
    peer = pytest.importorskip("dtaidistance.dtw_ndim")
    series = walks([5, 10, 10, 33, 300, 310], 2)
    wider = None if window is None else window + 1
    expected = [[peer.distance_fast(x, y, window=wider) for y in series] for x in series]
    np.testing.assert_allclose(pairwise(series, window=window), expected, rtol=1e-12)
    assert dtw(*series[-2:], window=window) == pytest.approx(expected[-1][-2], rel=1e-12)


def test_narrow_band_widens_by_the_difference_in_length():
    x, y = np.repeat([0.0, 1, 2, 3, 4], 2), np.arange(5.0)
    assert dtw(x, y, window=1) == 0
    check_path(*walks([10, 5]), window=1)


def test_equal_series_align_on_the_diagonal():
    assert dtw_path(np.zeros(4), np.zeros(4)).path.tolist() == [[i, i] for i in range(4)]


@pytest.mark.parametrize("length", [20, 900])
def test_cutoff(cpu_level, length):
    x, y = walks([length, length + 7])
    distance = dtw(x, y)
    assert dtw(x, y, cutoff=distance) == dtw(x, y, cutoff=np.inf) == distance
    assert dtw(x, y, cutoff=np.nextafter(distance, 0)) == dtw(x, y, cutoff=0) == np.inf


def test_memory_is_linear():
    x, y = walks([100_000, 100_000])
    tracemalloc.start()
    distances = dtw(x, y, window=500), dtw(x, y + 1e4, cutoff=1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert distances[0] < distances[1] == np.inf
    assert peak < 5 * x.nbytes


@pytest.mark.parametrize("unit", [1e-200, 1e-3, 1e200])
def test_units(unit):
    x, y = walks([30, 300])
    assert dtw(x * unit, y * unit) / unit == pytest.approx(dtw(x, y))
    np.testing.assert_array_equal(dtw_path(x * unit, y * unit).path, dtw_path(x, y).path)
    found, expected = dtw_matches(x * unit, y * unit, 3), dtw_matches(x, y, 3)
    np.testing.assert_array_equal(found[["start", "stop"]], expected[["start", "stop"]])


def test_gaps_are_bridged_and_missing_ends_dropped():
    x, y = np.array([np.nan, 0, np.nan, 2, 5, np.nan]), [0, 1, 2, 5]
    assert dtw(x, y) == dtw(pd.Series(x), y, window=0) == 0
    assert dtw_path(x, y).path.tolist() == [[1, 0], [2, 1], [3, 2], [4, 3]]
    assert np.isnan(x).sum() == 3


def test_array_kinds():
    x, y = np.array([0, 1, 1, 0, 1, 0]), np.array([3.0, 0, 2])
    frozen = x.astype(float)
    frozen.flags.writeable = False
    kinds = [x.astype(kind) for kind in ("i2", "f4", "?", ">f8")]
    kinds += [frozen, np.repeat(frozen, 2)[::2], np.ma.masked_equal([*x, 9], 9), x.tolist()]
    assert {dtw(kind, y) for kind in kinds} == {naive_dtw(x, y)}
    table = np.column_stack([x, -x])
    assert dtw(np.asfortranarray(table), table[::-1]) == naive_dtw(table, table[::-1])


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, np.inf], {}, r"x\[1\] is infinite"),
        ([np.nan], {}, "every sample of x is missing"),
        (1, {}, "must have the shape"),
        ([], {}, "x is empty"),
        ([[1, 2]], {}, "x has 2 variables, but y has 1"),
        ([1], {"window": 0.1}, "window must be a whole number"),
        ([1], {"cutoff": -1}, "cutoff must be"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(ValueError, match=message):
        dtw(np.array(x, float), np.array([1.0, 2]), **options)


@pytest.mark.parametrize("window", [None, 0, 4])
@pytest.mark.parametrize("n_variables", [1, 2])
@pytest.mark.parametrize("spread", [1, 30])
def test_search_is_exact(cpu_level, window, n_variables, spread):
    series = walks(40 - np.random.default_rng(1).integers(spread, size=90), n_variables)
    X, Y = series[:30], series[25:] + series[25:28]
    matrix = pairwise(X, Y, window=window)
    for k in (1, 5):
        distances, indices = nearest(X, Y, k, window=window)
        np.testing.assert_array_equal(indices, np.argsort(matrix, kind="stable")[:, :k])
        np.testing.assert_array_equal(distances, np.sort(matrix)[:, :k])


small_series = st.lists(st.integers(0, 3), min_size=1, max_size=22).map(np.array)


@given(st.lists(small_series, min_size=2, max_size=20), st.none() | st.integers(0, 3))
def test_search_breaks_ties_by_index(series, window):
    expected = np.argsort(pairwise(series, window=window), kind="stable")[:, :2]
    np.testing.assert_array_equal(nearest(series, series, 2, window=window).indices, expected)


@given(small_series.map(lambda x: x[:4]), small_series)
def test_each_match_is_the_best_stretch_still_free(pattern, x):
    free = np.ones(len(x), bool)
    costs = {(a, b): dtw(pattern, x[a:b]) for b in range(len(x) + 1) for a in range(b)}
    for start, stop, distance in dtw_matches(pattern, x, None):
        assert free[start:stop].all()
        assert distance == costs[start, stop]
        assert distance == min(cost for (a, b), cost in costs.items() if free[a:b].all())
        free[start:stop] = False
    assert not free.any()


def test_matches_find_stretched_copies(cpu_level):
    pattern = 5 * np.sin(np.linspace(0.5, 6, 300))
    x = np.random.default_rng(0).normal(20, 1, 5000)
    x[100:400], x[2000:3500] = pattern + 0.01, np.repeat(pattern, 5)
    found = dtw_matches(pattern, x, None, cutoff=1)
    assert found[["start", "stop"]].tolist() == [(2004, 3496), (100, 400)]


def test_no_match_spans_a_hole_and_positions_are_the_users():
    stamps = pd.date_range("2020", periods=12, freq="min").to_numpy().copy()
    stamps[3:] += np.timedelta64(3, "D")
    x = pd.Series([9, 1, 2, 3, 4, 9, 9, 1, 2, 3, 4.5, 9], stamps)
    assert dtw_matches([1, 2, 3, 4], x).tolist() == [(7, 11, 0.5)]
    assert dtw_matches([1, 2, 3, 4], x[::-1]).tolist() == [(1, 5, 0.5)]
    gap = np.concatenate([[np.nan, 0], np.full(99, np.nan), [100, 40, 50, 61]])
    assert dtw_matches([40, 50, 60], gap).tolist() == [(102, 105, 1.0)]
