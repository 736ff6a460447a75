"""What must hold for `segment`, and for every estimator and function outside the HMMs."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import tsdisc
from tsdisc import binning, classify, cluster, distance, features, preprocess, symbolic
from tsdisc._estimator import clone
from tsdisc._segment import METHODS
from tsdisc.distance._metrics import METRICS

RNG = np.random.default_rng(0)
STEPS = np.repeat([0, 900, 300, 1500, 0, 900], 80) + RNG.normal(0, 100, 480)
X = np.where(RNG.random(480) < 0.05, np.nan, STEPS)
CLASSES = np.arange(12) % 2

BINNINGS = [
    *(kind(4) for kind in (binning.EqualWidth, binning.EqualFrequency, binning.SAXBinning)),
    *(
        kind(count)
        for kind in (binning.KMeans1D, binning.MixtureBinning, binning.Persist, binning.SingleLink)
        for count in (None, 3)
    ),
    binning.MDLHistogram(),
]
FILTERS = [
    preprocess.MovingAverage(),
    preprocess.MovingAverage(41),
    preprocess.RunningMedian(),
    preprocess.SavitzkyGolay(),
    preprocess.FrameMean(),
    preprocess.TreeSmoother(),
    *map(preprocess.FillGaps, ["mean", "median", "random", "forward", "backward", "rolling"]),
    *map(preprocess.FillGaps, ["linear", "spline"]),
    preprocess.Lag([0, 3]),
    preprocess.Difference(2),
    preprocess.RemovePeriods(),
    preprocess.RemoveSeason(12),
    *(preprocess.Resample(3, how=how) for how in ("mean", "median", "last", "previous", "linear")),
]
CLUSTERINGS = [cluster.Agglomerative(), cluster.Divisive(3), cluster.KMedoids()]
CLASSIFIERS = [classify.KNeighbors(3), classify.TimeSeriesForest(3), classify.HMMClassifier(2)]


def transformed(estimator, x):
    return clone(estimator).fit_transform(x)


def labels(x, **options):
    return tsdisc.segment(x, **options).labels


def rows(x):
    """Twelve series, in the container of `x` where that is an array."""
    x = x if isinstance(x, np.ndarray) else np.asarray(x)
    return x[: len(x) // 12 * 12].reshape(12, -1)


def predicted(estimator, x, **changes):
    return clone(estimator, **changes).fit(rows(x), CLASSES).predict(rows(x[::-1]))


# Neither a shift nor a change of units alters these.
UNITLESS = {
    **{repr(e): partial(transformed, e) for e in BINNINGS},
    **{f"segment {m}": partial(labels, method=m) for m in METHODS},
    **{f"segment {m} 6": partial(labels, method=m, n_segments=6) for m in METHODS},
    **{f"segment {c}": partial(labels, cost=c) for c in ("mean", "gaussian", "linear", "robust")},
    **{repr(e): partial(predicted, e) for e in CLUSTERINGS + CLASSIFIERS},
    **{
        f"nearest {m}": lambda x, m=m: distance.nearest(rows(x), rows(x[::-1]), metric=m).indices
        for m in METRICS
    },
    "SAX": lambda x: symbolic.SAX().transform(rows(x)),
    "sliding SAX": lambda x: symbolic.SAX(4).sliding(x, 9).symbols,
    "acf": features.acf,
    "pacf": features.pacf,
    "cross_correlation": lambda x: features.cross_correlation(x, x[::-1]).values,
    "dominant_periods": lambda x: preprocess.dominant_periods(x).periods,
    "dtw_path": lambda x: distance.dtw_path(x[:40], x[60:90]).path,
    "dtw_matches": lambda x: distance.dtw_matches(x[70:90], x, 3)["start"],
    "extract": lambda x: features.extract(rows(x)).values[:, 7:20],
    "silhouette": lambda x: cluster.silhouette(rows(x), CLASSES),
    "dunn_index": lambda x: cluster.dunn_index(rows(x), CLASSES),
}
# These are in the units of the data.
IN_UNITS = {
    **{repr(e): partial(transformed, e) for e in FILTERS},
    "paa": lambda x: symbolic.paa(x, 7),
    "dtw": lambda x: distance.dtw(x[:50], x[50:]),
    "pairwise dtw": lambda x: distance.pairwise(rows(x)),
    "pairwise euclidean": lambda x: distance.pairwise(rows(x), metric="euclidean"),
    "summary": lambda x: [features.summary(x)[name] for name in ("mean", "deviation", "median")],
    "intervals": lambda x: tsdisc.segment(x).intervals["deviation"],
}
CALLS = UNITLESS | IN_UNITS


def assert_same(found, expected):
    np.testing.assert_allclose(np.asarray(found), np.asarray(expected), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("name", CALLS)
def test_units_and_offsets_do_not_matter(name):
    call, expected = CALLS[name], CALLS[name](X)
    for scale in (1e-200, 0.001, 1e200):
        assert_same(np.divide(call(scale * X), scale if name in IN_UNITS else 1), expected)
    if name in UNITLESS:
        assert_same(call(X - 1e7), expected)


@pytest.mark.parametrize("name", CALLS)
def test_containers_do_not_matter_and_are_left_alone(name):
    call, whole, gappy = CALLS[name], STEPS.round(), X.round()
    whole.flags.writeable = gappy.flags.writeable = False
    assert_same(call(whole.astype(np.int16)), call(whole))
    expected = call(gappy)
    for x in (
        gappy.astype(np.float32),
        gappy.astype(">f8"),
        gappy.repeat(2)[::2],
        gappy[::-1].copy()[::-1],
        np.ma.array(whole, mask=np.isnan(gappy)),
        gappy.tolist(),
        pd.Series(gappy),
    ):
        assert_same(call(x), expected)


@pytest.mark.parametrize("name", CALLS)
def test_cpu_builds_agree(name, cpu_level, first_answers):
    found = CALLS[name](X)
    assert_same(found, first_answers.setdefault(name, found))


@pytest.fixture(scope="module")
def first_answers():
    return {}


@pytest.mark.parametrize("estimator", CLUSTERINGS + CLASSIFIERS, ids=repr)
def test_threads_do_not_matter(estimator):
    np.testing.assert_array_equal(predicted(estimator, X, n_jobs=3), predicted(estimator, X))


def awkward(seed):
    """A few extreme values among plain ones, or nothing else."""
    rng = np.random.default_rng(seed)
    n = rng.choice([1, 2, 3, 12, 25, 96])
    extremes = rng.choice([0, 1, -1, 0.1, 1e-200, 1e200, -1e200, np.nan], rng.integers(1, 4))
    is_extreme = rng.random(n) < rng.choice([0.1, 0.7, 1])
    return np.where(is_extreme, rng.choice(extremes, n), rng.normal(size=n))


@pytest.mark.parametrize("name", CALLS)
def test_any_array_gives_a_result_or_a_clear_error(name):
    for seed in range(20):
        check_result(name, awkward(seed))


def check_result(name, x):
    try:
        found = np.asarray(CALLS[name](x))
    except ValueError as error:
        if raised_by_tsdisc(error):
            return
        raise
    assert not np.isinf(found).any() or name == "dunn_index"
    if found.dtype.kind == "i":
        assert found.min(initial=0) >= -1
    elif not np.isnan(x).any() and not name.startswith(("Lag", "Difference")):
        assert not np.isnan(found).any()


def raised_by_tsdisc(error):
    frame = error.__traceback__
    while frame.tb_next:
        frame = frame.tb_next
    return frame.tb_frame.f_globals["__name__"].startswith("tsdisc")


@pytest.mark.parametrize("name", CALLS)
def test_empty_and_infinite_input_are_errors(name):
    for x in (np.empty(0), np.where(np.arange(480) == 75, np.inf, X)):
        with pytest.raises(ValueError, match=r"empty|infinite|shape"):
            CALLS[name](x)


@pytest.mark.parametrize("x", [[3.0], [0.1] * 50], ids=["one sample", "constant"])
def test_one_value_is_one_segment_and_one_label(x):
    for method in METHODS:
        assert tsdisc.segment(x, method=method).n_segments == 1
    for estimator in BINNINGS:
        assert len(set(transformed(estimator, x))) == 1


@pytest.mark.parametrize("estimator", BINNINGS + FILTERS + CLUSTERINGS + CLASSIFIERS, ids=repr)
def test_a_saved_estimator_gives_the_same_bits(estimator, tmp_path):
    data, use = (X, "transform") if hasattr(estimator, "transform") else (rows(X), "predict")
    fitted = clone(estimator).fit(data, CLASSES)
    tsdisc.save(fitted, tmp_path / "model.json")
    loaded = tsdisc.load(tmp_path / "model.json")
    np.testing.assert_array_equal(getattr(loaded, use)(data), getattr(fitted, use)(data))


@pytest.mark.parametrize("find", [tsdisc.segment, partial(tsdisc.discretize, n_levels=4)])
@pytest.mark.parametrize("n_variables", [1, 2])
def test_intervals_are_series_to_compare_cluster_classify_and_describe(find, n_variables):
    rng, states = np.random.default_rng(0), np.arange(24) % 4
    x = 300.0 * states.repeat(rng.integers(50, 100, 24))[:, None]
    x = x + rng.normal(0, 20, (len(x), n_variables))
    x[20:23] = np.nan
    pieces = find(x.squeeze()).pieces()
    assert distance.pairwise(pieces).shape == (24, 24)
    assert cluster.Agglomerative(4).fit_predict(pieces).tolist() == states.tolist()
    for estimator in (*CLASSIFIERS[::2], classify.TimeSeriesForest(20)):
        assert clone(estimator).fit(pieces[:20], states[:20]).score(pieces[20:], states[20:]) == 1
    np.testing.assert_allclose(features.extract(pieces).values[:, 1], 300 * states, atol=15)
