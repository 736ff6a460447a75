import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from tsdisc import _kernels
from tsdisc.classify import HMMClassifier, KNeighbors, TimeSeriesForest
from tsdisc.cluster import Agglomerative, Divisive, KMedoids
from tsdisc.distance import pairwise
from tsdisc.distance._metrics import METRICS
from tsdisc.features import SeriesFeatures
from tsdisc.hmm import CategoricalHMM, GaussianHMM

CLASSIFIERS = [KNeighbors(), TimeSeriesForest(20), HMMClassifier()]


def bumps(n=40, seed=0, ragged=False):
    """Noise with a bump up or down in its first variable."""
    rng = np.random.default_rng(seed)
    series = [rng.normal(size=(rng.integers(40, 60) if ragged else 50, 2)) for _ in range(n)]
    for i, x in enumerate(series):
        x[15:30, 0] += 5 if i % 2 else -5
    return series, np.array(["down", "up"] * (n // 2))


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
def test_ragged_gapped_tables_in_any_unit(model):
    (train, classes), (test, truth) = bumps(ragged=True), bumps(20, 1, ragged=True)
    train[0][3], test[0][-2:, 1] = np.nan, np.nan
    expected = model.fit(train, classes).predict_proba(test)
    np.testing.assert_array_equal(model.predict(test), truth)
    for unit, offset in [(1e-200, 0), (1e200, 0), (1, 1e9)]:
        model.fit([x * unit + offset for x in train], classes)
        found = model.predict_proba([x * unit + offset for x in test])
        np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("metric", [name for name in METRICS if name != "sax"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_neighbors_against_scikit_learn(metric, weights):
    (train, classes), (test, _) = bumps(), bumps(10, 1)
    test.append(train[3])
    peer = KNeighborsClassifier(5, weights=weights, metric="precomputed")
    peer.fit(pairwise(train, metric=metric), classes)
    np.testing.assert_allclose(
        KNeighbors(5, weights=weights, metric=metric).fit(train, classes).predict_proba(test),
        peer.predict_proba(pairwise(test, train, metric=metric)),
    )


def test_a_tied_vote_goes_to_the_nearest():
    assert KNeighbors(2).fit([[0], [3]], ["a", "b"]).predict([[1], [2]]).tolist() == ["a", "b"]


def test_the_training_set_is_copied():
    X = np.array([[0.0, 0], [5, 5]])
    model = KNeighbors().fit(X, [0, 1])
    X[:] = X[::-1].copy()
    assert model.predict([[0, 0]]) == 0


def test_grid_search_over_ragged_series():
    search = GridSearchCV(KNeighbors(), {"window": [0, 5]}, cv=2).fit(*bumps(ragged=True))
    assert search.best_score_ == 1


def test_a_tree_is_scikit_learns_on_the_plain_interval_features():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 30)).cumsum(axis=1), rng.integers(3, size=300)
    X[:, 10:20] = X[:, 10:11]
    model = TimeSeriesForest(1, n_intervals=40).fit(X[:150], y[:150])
    draws = np.random.default_rng(0)
    questions, seed = model._draw(1, draws)[0], draws.integers(2**31)
    z = (X - X[:150].mean()) / X[:150].std()
    plain = []
    for _, start, stop, _ in questions[::3]:
        part, n = z[:, start:stop], stop - start
        plain += [part.mean(axis=1), part.std(axis=1), n * np.polyfit(np.arange(n), part.T, 1)[0]]
    answers = np.empty((120, 300), np.float32)
    _kernels.interval_forest.answers(*model._running_sums(X[None]), questions, answers)
    np.testing.assert_allclose(answers, plain, atol=1e-6)
    peer = DecisionTreeClassifier(criterion="entropy", random_state=seed)
    peer.fit(answers.T[:150], y[:150])
    np.testing.assert_array_equal(model.predict_proba(X), peer.predict_proba(answers.T))


def test_hmms_tell_the_same_levels_apart_by_their_dwell():
    truths = [
        GaussianHMM.from_params([0.5, 0.5], [[p, 1 - p], [1 - p, p]], [0, 4], [1, 1])
        for p in (0.95, 0.6)
    ]
    classes = np.arange(40) % 2
    series = [truths[k].sample(100 + i, random_state=i)[0] for i, k in enumerate(classes)]
    model = HMMClassifier(n_jobs=2).fit(series[:20], classes[:20])
    assert model.score(series[20:], classes[20:]) == 1
    symbols = [x > 2 for x in series]
    model = HMMClassifier(2, model=CategoricalHMM(symbols=[0, 1])).fit(symbols[:20], classes[:20])
    assert model.score(symbols[20:], classes[20:]) == 1


def test_one_state_gives_bayes_rule():
    X, y = [[-1, 1], [1, -1], [1, 3]], [0, 0, 1]
    found = HMMClassifier(1).fit(X, y).predict_proba([[1], [0]])[:, 1]
    np.testing.assert_allclose(found, [1 / 3, 1 / (1 + 2 * np.exp(2))], rtol=1e-6)


def test_the_forest_does_not_depend_on_threads():
    series, classes = bumps()
    one, two = (TimeSeriesForest(8, n_jobs=n).fit(series, np.sort(classes)) for n in (1, 2))
    np.testing.assert_array_equal(one.predict_proba(series * 7), two.predict_proba(series * 7))


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
@pytest.mark.parametrize(
    "model",
    [
        KNeighbors(),
        TimeSeriesForest(5),
        HMMClassifier(2),
        Agglomerative(),
        Divisive(),
        KMedoids(2),
        SeriesFeatures(),
    ],
    ids=repr,
)
def test_scikit_learn_conventions(model):
    known = {"check_fit2d_predict1d": "1-D input is refused, but in other words"}
    check_estimator(model, on_skip=None, expected_failed_checks=known)


@pytest.mark.parametrize(
    ("y", "message"),
    [([0], "there are 2 series"), ([0, np.nan], r"y\[1\] is NaN"), (["a", None], "missing")],
)
def test_bad_classes(y, message):
    with pytest.raises(ValueError, match=message):
        KNeighbors().fit([[0], [1]], y)
