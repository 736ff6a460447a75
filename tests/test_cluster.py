from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score
from sklearn.utils.estimator_checks import check_clustering

from tsdisc.cluster import Agglomerative, Divisive, KMedoids, dunn_index, rand_index, silhouette
from tsdisc.cluster._hierarchy import LINKAGES
from tsdisc.distance import pairwise

CLUSTERERS = [Agglomerative, Divisive, KMedoids]
POINTS = np.random.default_rng(0).normal(size=(19, 3))


def three_shapes(n=24):
    rng = np.random.default_rng(0)
    shapes = [np.sin, np.cos, lambda t: t / 3 - 1]
    truth = np.arange(n) % 3
    times = [np.linspace(0, 2 * np.pi, length) for length in rng.integers(30, 60, n)]
    return [
        shapes[k](t) + rng.normal(0, 0.1, len(t)) for k, t in zip(truth, times, strict=True)
    ], truth


@pytest.mark.parametrize("kind", CLUSTERERS)
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_defaults_find_the_shapes_in_ragged_series(kind, unit):
    series, truth = three_shapes()
    series = [x * unit for x in series]
    model = kind().fit(series[:18])
    assert model.n_clusters_ == 3
    np.testing.assert_array_equal(model.labels_, truth[:18])
    np.testing.assert_array_equal(model.predict(series), truth)


@pytest.mark.parametrize("kind", CLUSTERERS)
def test_precomputed(kind):
    series, truth = three_shapes()
    square = pairwise(series)
    for given_as in (square, squareform(square)):
        model = kind(3, metric="precomputed").fit(given_as)
        np.testing.assert_array_equal(model.predict(square[:5]), truth[:5])
    check_clustering(kind.__name__, kind(metric="euclidean"))


@pytest.mark.parametrize("kind", CLUSTERERS)
@given(
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=3), min_size=1, max_size=9),
    st.none() | st.integers(1, 5),
)
def test_predict_gives_labels_despite_ties_and_duplicates(kind, series, n_clusters):
    model = kind(n_clusters and min(n_clusters, len(series))).fit(series)
    np.testing.assert_array_equal(model.predict(series), model.labels_)
    assert set(model.labels_) == set(range(model.n_clusters_))


@pytest.mark.parametrize("linkage", LINKAGES)
def test_agglomerative_is_scipys_in_any_unit(linkage):
    model = Agglomerative(4, linkage=linkage, metric="euclidean").fit(POINTS * 1e200)
    expected = hierarchy.linkage(POINTS, linkage)
    np.testing.assert_allclose(model.linkage_ / (1, 1, 1e200, 1), expected)
    assert model.n_clusters_ == 4
    if hierarchy.is_monotonic(expected):
        assert rand_index(hierarchy.fcluster(expected, 4, "maxclust"), model.labels_) == 1


def test_divisive_worked_example():
    model = Divisive(2, metric="precomputed").fit([2, 6, 10, 9, 5, 9, 8, 4, 5, 3])
    assert model.linkage_.tolist() == [[0, 1, 2, 2], [3, 4, 3, 2], [2, 6, 5, 3], [5, 7, 10, 5]]
    assert model.labels_.tolist() == [0, 0, 1, 1, 1]


def test_divisive_heights_are_diameters():
    tree = Divisive(metric="euclidean").fit(POINTS).linkage_
    assert hierarchy.is_valid_linkage(tree)
    assert hierarchy.is_monotonic(tree)
    for node in hierarchy.to_tree(tree, rd=True)[1][len(POINTS) :]:
        assert node.dist == pytest.approx(pdist(POINTS[node.pre_order()]).max())


@pytest.mark.parametrize("k", [1, 2, 3, 4, 17, 19])
def test_medoids_reach_the_optimum(cpu_level, k):
    square = squareform(pdist(POINTS))
    best = square[np.array(list(combinations(range(19), k)))].min(axis=1).sum(axis=1).min()
    for seed in range(3):
        model = KMedoids(k, metric="euclidean", random_state=seed, n_jobs=2).fit(POINTS)
        assert model.inertia_ == pytest.approx(best)
        assert model.labels_[model.medoid_indices_].tolist() == list(range(k))


def test_scores():
    labels = np.array(list("aabbbccccaabbbccccd"))
    assert silhouette(POINTS, labels, metric="euclidean") == pytest.approx(
        silhouette_score(POINTS, labels)
    )
    assert dunn_index([[0], [1], [5], [7]], [0, 0, 1, 1]) == 2
    assert dunn_index([[0], [0], [5]], [0, 0, 1]) == np.inf
    assert dunn_index([[0], [0]], [0, 1]) == silhouette([[0], [0], [0]], [0, 1, 1]) == 0


@pytest.mark.parametrize("n", [24, 150])
def test_dendrogram_has_a_colour_a_cluster_and_keeps_names_as_text(n):
    model = Divisive().fit(three_shapes(n)[0])
    ax = model.plot(names=[f"$_{i}_$" for i in range(n)], ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    assert len(ax.collections) == 3 + 1
    assert len(ax.get_xticklabels()) == min(n, 100)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: KMedoids(20).fit(POINTS), "only 19 series"),
        (lambda: Agglomerative(linkage="x").fit(POINTS), "linkage must be"),
        (lambda: Divisive(metric="precomputed").fit(abs(POINTS)), "square or condensed"),
        (lambda: Divisive(metric="precomputed").fit([[0, 1], [2, 0]]), "symmetric"),
        (lambda: Divisive(metric="precomputed").fit([1, np.nan, 2]), "finite"),
        (lambda: KMedoids().fit(POINTS).predict(POINTS.T), "as a list"),
        (lambda: silhouette(POINTS, [0, 1]), "there are 19 series"),
        (lambda: dunn_index(POINTS, [0] * 19), "at least 2 clusters"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
