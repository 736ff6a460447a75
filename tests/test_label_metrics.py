from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from tsdisc import metrics

SCORES = [
    metrics.matched_accuracy,
    metrics.normalized_mutual_information,
    metrics.adjusted_rand_index,
    metrics.rand_index,
    metrics.purity,
]


@pytest.mark.parametrize("seed", range(12))
def test_scores_match_scikit_learn_and_brute_force(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(5, 60)
    truth, found = rng.integers(-1, rng.integers(1, 4), n), rng.integers(0, rng.integers(1, 5), n)
    for ours, theirs in [
        (metrics.normalized_mutual_information, reference.normalized_mutual_info_score),
        (metrics.adjusted_rand_index, reference.adjusted_rand_score),
        (metrics.rand_index, reference.rand_score),
        (metrics.confusion_matrix, reference.confusion_matrix),
    ]:
        assert ours(truth, found) == pytest.approx(theirs(truth, found), abs=1e-12)
    best = max(np.mean(np.array(names)[found] == truth) for names in permutations(range(-1, 4)))
    assert metrics.matched_accuracy(truth, found) == pytest.approx(best)
    majorities = sum(np.bincount(truth[found == group] + 1).max() for group in set(found))
    assert metrics.purity(truth, found) == pytest.approx(majorities / n)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(
    "renamed",
    [
        ["b", "b", "a", "c"],
        [np.nan, np.nan, 0.5, 2.0],
        [None, None, "a", 3],
        [-(2**62), -(2**62), 2**62, 0],
        np.array([-128, -128, 127, 0], np.int8),
        pd.Series([None, None, "x", "y"], dtype="string"),
        pd.Series([float("nan"), float("nan"), "x", "y"], dtype=object),
        [np.array([5, 5]), np.array([6, 7])],
    ],
)
def test_names_of_labels_do_not_matter(score, renamed):
    assert score([0, 0, 1, 2], renamed) == 1


@pytest.mark.parametrize("score", SCORES)
def test_trivial_partitions_agree_with_themselves(score):
    for labels in ([3], [3, 3, 3], np.arange(20_000)):
        assert score(labels, labels) == 1


def test_pair_counts_do_not_overflow():
    time = np.arange(200_000)
    truth, found = time >= 100_000, time >= 150_000
    assert metrics.rand_index(truth, found) == pytest.approx(0.6249981, abs=1e-7)
    expected = reference.adjusted_rand_score(truth, found)
    assert metrics.adjusted_rand_index(truth, found) == pytest.approx(expected)


def test_confusion_of_names_with_numbers_is_rectangular():
    assert metrics.confusion_matrix(["b", "a", "a"], [2, 0, 1]).tolist() == [[1, 1, 0], [0, 0, 1]]


def test_bad_labels_are_refused():
    with pytest.raises(ValueError, match="truth has 2 labels, but found has 1"):
        metrics.purity([0, 1], [0])
    with pytest.raises(ValueError, match="one label for each sample"):
        metrics.purity([], [])
    with pytest.raises(ValueError, match="limit"):
        metrics.confusion_matrix(np.arange(20_000), np.arange(20_000))
