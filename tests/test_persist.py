from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tsdisc.binning import Persist
from tsdisc.datasets import enduring_states, load_ventilation


def persistence(x, cuts, divergence="kl"):
    """The score from its definition."""
    labels = np.where(np.isnan(x), -1, np.searchsorted(cuts, x, side="right"))
    terms = []
    for level in range(len(cuts) + 1):
        following = labels[1:][(labels[:-1] == level) & (labels[1:] >= 0)]
        shares = np.mean(labels[labels >= 0] == level), np.mean(following == level)
        p, a = np.clip(shares, 1e-6, 1 - 1e-6)
        both_ways = sum(
            u * np.log(u / v) + (1 - u) * np.log((1 - u) / (1 - v)) for u, v in [(a, p), (p, a)]
        )
        terms.append(np.sign(a - p) * both_ways / 2 if divergence == "kl" else a - p)
    return np.mean(terms)


@pytest.mark.parametrize("divergence", ["kl", "wasserstein"])
def test_greedy_search_follows_the_definition(divergence):
    x = enduring_states(1000, 4, random_state=2).values
    grid = np.linspace(x.min(), x.max(), 101) if divergence != "kl" else np.sort(x)[::10]
    free, chosen = set(range(5, 96)), []
    for n_levels in (2, 3, 4):
        best = max(free, key=lambda i: persistence(x, grid[sorted([*chosen, i])], divergence))
        chosen.append(best)
        free -= set(range(best - 4, best + 5))
        labels = Persist(n_levels, divergence=divergence).fit_transform(x)
        np.testing.assert_array_equal(labels, np.searchsorted(grid[sorted(chosen)], x, "right"))


@pytest.mark.parametrize("seed", range(3))
def test_exact_search_against_all_cuts_with_ties_and_gaps(seed):
    x = np.round(enduring_states(400, 4, random_state=seed).values)
    x[::17] = np.nan
    seen = x[~np.isnan(x)]
    allowed = (
        cuts
        for cuts in combinations(np.unique(seen)[1:], 3)
        if np.bincount(np.searchsorted(cuts, seen, "right")).min() >= len(seen) // 20
    )
    best = max(persistence(x, cuts) for cuts in allowed)
    assert persistence(x, Persist(4, search="exact").fit(x).cuts_) == pytest.approx(best)


def test_no_step_crosses_a_sequence_a_gap_or_a_hole():
    x = enduring_states(300, 3, dwell=(2, 6)).values
    pairs = x.reshape(-1, 2)
    expected = Persist(5).fit(np.column_stack([pairs, np.full(150, np.nan)]).ravel()).cuts_
    assert not np.array_equal(Persist(5).fit(x).cuts_, expected)
    np.testing.assert_array_equal(Persist(5).fit(list(pairs)).cuts_, expected)
    time = (1000.0 * np.arange(150)[:, None] + [0, 1]).ravel()
    np.testing.assert_array_equal(Persist(5).fit(pd.Series(x, time)).cuts_, expected)


def test_the_count_is_found():
    assert Persist().fit(enduring_states(5000, 4, separation=(2, 3)).values).n_levels_ == 4
    assert Persist().fit(load_ventilation(1).values).n_levels_ == 2


def test_a_cut_can_lie_just_above_a_tied_value():
    x = np.tile(np.r_[np.zeros(70), 100 + np.random.default_rng(0).random(30)], 5)
    np.testing.assert_array_equal(Persist(2).fit_transform(x), x > 0)


def test_more_levels_than_the_least_share_allows():
    with pytest.raises(ValueError, match="min_share"):
        Persist(21).fit(np.arange(100))
