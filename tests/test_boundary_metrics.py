import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from tsdisc import metrics


@pytest.mark.parametrize("seed", range(20))
def test_scores_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    truth, found = (np.unique(rng.integers(1, 60, rng.integers(1, 12))) for _ in range(2))
    apart = np.abs(truth[:, None] - found)
    n_matched = (apart <= 3)[linear_sum_assignment(apart > 3)].sum()
    assert metrics.boundary_precision(truth, found, margin=3) == n_matched / len(found)
    assert metrics.boundary_recall(truth, found, margin=3) == n_matched / len(truth)
    f1 = 2 * n_matched / (len(truth) + len(found))
    assert metrics.boundary_f1(truth, found, margin=3) == pytest.approx(f1)
    assert metrics.hausdorff_distance(truth, found) == max(apart.min(0).max(), apart.min(1).max())
    true_sets, found_sets = ([set(p) for p in np.split(np.arange(60), b)] for b in (truth, found))
    covered = sum(len(a) * max(len(a & b) / len(a | b) for b in found_sets) for a in true_sets)
    assert metrics.cover(truth, found, 60) == pytest.approx(covered / 60)


def test_no_break_scores_as_published_on_the_nile():
    # Van den Burg and Williams (2020): three of five annotators mark the dam.
    annotations = {"a": [], "b": [28], "c": [], "d": [28], "e": [28]}
    assert metrics.cover(annotations, [], 100) == pytest.approx(0.758, abs=5e-4)
    assert metrics.boundary_f1(annotations, [], count_start=True) == pytest.approx(0.824, abs=5e-4)


def test_empty_sets():
    assert metrics.boundary_f1([], []) == 1
    assert metrics.boundary_f1([], [4]) == metrics.boundary_f1([4], []) == 0
    assert metrics.hausdorff_distance([], []) == 0
    assert metrics.hausdorff_distance([], [4]) == np.inf


def test_merging_everything_scores_well_by_merges():
    truth = [200, 400, 600, 800]
    assert metrics.merge_precision(truth, [], 1000, n_bins=100) == pytest.approx(95 / 99)
    assert metrics.merge_recall(truth, [], 1000, n_bins=100) == 1
    assert metrics.merge_precision(truth, [202, 500], 1000, n_bins=100) == pytest.approx(94 / 97)
    assert metrics.merge_recall(truth, [202, 500], 1000, n_bins=100) == pytest.approx(94 / 95)


def test_bad_breaks_are_refused():
    with pytest.raises(ValueError, match="whole numbers"):
        metrics.boundary_f1([1.5], [2])
    with pytest.raises(ValueError, match="beyond the 10 samples"):
        metrics.cover([5], [12], 10)
