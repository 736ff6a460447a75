from itertools import pairwise

import numpy as np
import pytest

import tsdisc
from tsdisc._series import as_series
from tsdisc.segmentation import OptimalPartition, _count, _sweep
from tsdisc.segmentation._base import Recording
from tsdisc.segmentation._costs import Costs
from tsdisc.segmentation._outliers import clipped

COSTS = ["mean", "gaussian", "linear", "robust"]


def cost_table(x, cost, time):
    """table[s, t] from the definitions, by prefix sums in extended precision."""
    costs = Costs.of(Recording.of(as_series(x)), cost)
    if cost == "robust":
        costs = clipped(costs).costs
        x = costs.values.T * costs.units
    table = np.zeros((len(x) + 1, len(x) + 1))
    for y, floor in zip(x.T, costs.variance_floors * costs.units**2, strict=True):
        seen = ~np.isnan(y)
        y, u = np.where(seen, y, 0).astype(np.longdouble), time * seen
        sums = [np.append(0, np.cumsum(v)) for v in (seen, y, y * y, u, u * u, u * y)]
        n, sy, syy, su, suu, suy = (s - s[:, None] for s in sums)
        m = np.maximum(n, 1).astype(np.longdouble)
        error = np.where(n > 1, np.maximum(syy - sy**2 / m, 0), 0)
        if cost == "linear":
            error -= np.where(
                n > 1, (suy - su * sy / m) ** 2 / np.maximum(suu - su**2 / m, 1e-9), 0
            )
        table += n * np.log(error / m + floor) if cost == "gaussian" else error
    return table


def least_costs(table, size):
    """The unpruned programme: the least cost of 1, 2, ... segments."""
    s, t = np.indices(table.shape)
    table = np.where(t - s >= size, table, np.inf)
    layers = [table[0]]
    while len(layers) < (len(table) - 1) // size:
        layers.append((layers[-1][:, None] + table).min(axis=0))
    return np.array(layers)[:, -1]


def cost_of(table, breaks, size):
    edges = [0, *breaks, len(table) - 1]
    assert np.diff(edges).min() >= size
    return sum(table[s, t] for s, t in pairwise(edges))


def random_case(rng, size):
    n, d = rng.integers(2 * size, 2 * size + 110), rng.choice([1, 1, 2, 3])
    levels = rng.normal(0, 2, (n, d))[np.cumsum(rng.random(n) < rng.choice([0.01, 0.1]))[:n] % n]
    x = levels + rng.normal(size=(n, d))
    match rng.integers(5):
        case 0:
            x = x.round()
        case 1:
            x = x.cumsum(axis=0) / 5
        case 2:
            x[1:, 1:][rng.random((n - 1, d - 1)) < 0.2] = np.nan
    return x, np.cumsum(rng.integers(1, 4, n))


@pytest.mark.parametrize("size", [1, 2, 3, 7, 16, 17, 40])
@pytest.mark.parametrize("cost", COSTS)
def test_searches_equal_the_unpruned_programme(cpu_level, monkeypatch, cost, size):
    monkeypatch.setattr(_sweep, "STARTS_IN_A_CALL", 48)
    monkeypatch.setattr(_count, "FEW_LAYERS", 3)
    rng = np.random.default_rng([size, COSTS.index(cost), len(cpu_level)])
    for _ in range(3):
        x, time = random_case(rng, size)
        table = cost_table(x, cost, time)
        least = least_costs(table, size)
        options = {"cost": cost, "min_duration": size, "time": time}
        for penalty in (0, 1.5, 8, 40):
            breaks = tsdisc.segment(x, penalty=penalty, **options).breaks
            expected = (least + penalty * np.arange(len(least))).min()
            found = cost_of(table, breaks, size) + penalty * len(breaks)
            assert found == pytest.approx(expected, abs=1e-5)
        for count in {2, len(least), *rng.integers(1, len(least) + 1, 3)}:
            breaks = tsdisc.segment(x, count, **options).breaks
            assert len(breaks) == count - 1
            assert cost_of(table, breaks, size) == pytest.approx(least[count - 1], abs=1e-5)


@pytest.mark.parametrize("cost", ["mean", "linear"])
def test_a_count_is_shared_out_best_over_holes(cost):
    x = np.random.default_rng(0).normal(size=(62, 1)).cumsum(axis=0)
    time = np.arange(62) + 1000 * np.searchsorted([25, 27], np.arange(62), "right")
    table = cost_table(x, cost, time)
    first, last = least_costs(table[:26, :26], 3), least_costs(table[27:, 27:], 3)
    for count in range(3, 21):
        breaks = tsdisc.segment(x, count, cost=cost, min_duration=3, time=time).breaks
        ways = [
            a + b for i, a in enumerate(first) for j, b in enumerate(last) if i + j == count - 3
        ]
        assert {25, 27} <= set(breaks)
        assert cost_of(table, breaks, 2) == pytest.approx(min(ways) + table[25, 27])


def test_dual_pruning_keeps_the_optimum_of_a_long_quiet_series(cpu_level):
    x = np.random.default_rng(1).normal(size=2500) + 0.25 * (np.arange(2500) > 1500)
    sums, best, last = np.append(0, np.cumsum(x)), np.zeros(2501), np.zeros(2501, int)
    for t in range(1, 2501):
        totals = best[:t] - (sums[t] - sums[:t]) ** 2 / (t - np.arange(t)) + 9
        best[t], last[t] = totals.min(), totals.argmin()
    expected = [2500]
    while last[expected[0]]:
        expected.insert(0, last[expected[0]])
    assert tsdisc.segment(x, penalty=9).breaks.tolist() == expected[:-1]


@pytest.mark.parametrize("cost", COSTS)
def test_a_huge_step_hides_no_small_one(cost):
    x = np.repeat([0, 1e9, 1e9 + 8, 1e9], 300) + np.random.default_rng(0).normal(size=1200)
    assert tsdisc.segment(x, cost=cost, penalty=60).breaks.tolist() == [300, 600, 900]


@pytest.mark.parametrize("cost", ["gaussian", "auto"])
def test_a_flat_stretch_has_breaks_at_both_ends(cost):
    x = np.random.default_rng(0).normal(size=300)
    x[100:150] = 0.25
    result = tsdisc.segment(x, cost=cost)
    assert result.breaks.tolist() == [100, 150]
    assert np.isfinite(result.strengths).all()


@pytest.mark.parametrize("cost", COSTS)
def test_more_segments_than_steps_keep_the_steps(cost):
    breaks = tsdisc.segment(np.repeat([0.1, 0.7, 0.3], 400), 40, cost=cost).breaks
    assert len(breaks) == 39
    assert {400, 800} <= set(breaks)


def test_a_chosen_cost_and_penalty_can_be_passed_back():
    x = 50 * (np.repeat([0, 2, 1], 200) + np.random.default_rng(0).normal(size=600))
    model = OptimalPartition().fit(x)
    again = OptimalPartition(cost=model.cost_, penalty=model.penalty_).fit(x)
    assert len(model.breaks_) == 2
    assert again.breaks_.tolist() == model.breaks_.tolist()


def test_strength_is_the_error_saved_over_the_residual_variance():
    result = tsdisc.segment([1, -1, 1, -1, 7, 5, 7, 5], 2, cost="mean")
    assert result.strengths == pytest.approx([72])


def test_a_search_of_hours_is_refused(monkeypatch):
    monkeypatch.setattr(_sweep, "MOST_PAIRS", 10**7)
    x = np.random.default_rng(0).normal(size=40_000)
    with pytest.raises(ValueError, match=r"limit of 1e\+07"):
        tsdisc.segment(x, cost="linear", penalty=50)
    assert len(tsdisc.segment(x, cost="mean", penalty=50).breaks) == 0
    assert len(tsdisc.segment(x + np.arange(40_000) / 100).breaks) == 0


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_a_ramp_that_defeats_pruning_is_cut_into_equal_parts(count):
    breaks = tsdisc.segment(np.arange(12_000), count, cost="mean").breaks
    assert breaks.tolist() == list(range(0, 12_000, 12_000 // count))[1:]


@pytest.mark.parametrize("cost", ["mean", "gaussian", "linear"])
def test_one_break_needs_no_sweep(cost, monkeypatch):
    monkeypatch.setattr(_sweep, "MOST_PAIRS", 0)
    x = np.repeat([0, 9], [700, 300]) + np.random.default_rng(0).normal(size=1000)
    assert tsdisc.segment(x, 2, cost=cost).breaks.tolist() == [700]
