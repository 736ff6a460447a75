"""Every function on inputs that it was not tuned for, beside its fastest peer or one NumPy pass.

The short sections try each kind of input, and print the median and the worst ratio. The long ones
print the ratio at 10^7 samples, and how time and memory grew from 10^6.
"""

import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import harness
import numpy as np
import pandas as pd

import tsdisc
from tsdisc import binning, classify, cluster, distance, features, metrics, preprocess, symbolic

Function = Callable[[Any], Any]
SECONDS_PER_CALL = 0.002  # quicker calls are repeated
SLOWEST_PEER = 0.05  # seconds on the shorter of the long inputs; a slower one is compared there
MANY = "many short"


class Case(NamedTuple):
    name: str
    ours: Function
    peers: tuple[Function, ...] = ()  # none: one NumPy pass
    given: Function = lambda x: x  # makes the argument from the samples, untimed
    takes_lists: bool = True
    is_slow: bool = False  # then the long inputs are a tenth as long


def inputs(n: int) -> Iterator[tuple[str, Any]]:
    rng = np.random.default_rng(n)
    real = np.resize(tsdisc.datasets.load_ventilation().values, n)
    real += 1e-4 * rng.normal(size=n) * (np.arange(n) > 4000)  # so that repeats differ
    yield "recording", real
    yield "DataFrame", pd.DataFrame({"x": real}, pd.date_range("2020", periods=n, freq="s"))
    yield "float32", real.astype(np.float32)
    yield "strided", real.repeat(3)[::3]
    yield "gaps", np.where(rng.random(n) < 0.1, np.nan, real)
    yield "outliers", real + 0.01 * rng.standard_cauchy(n)
    yield "steps", rng.integers(5, size=20).repeat(n // 20).astype(float)
    yield "noise", rng.normal(size=n)
    yield MANY, list(real.reshape(-1, 50))


def flat(x: Any) -> Any:
    return np.concatenate(x) if isinstance(x, list) else np.asarray(x).reshape(-1)


def seen(x: Any) -> Any:
    """For a peer that takes no NaN."""
    values = flat(x)
    return values[~np.isnan(values)] if np.isnan(values.min()) else values


def each(function: Function) -> Function:
    return lambda x: list(map(function, x)) if isinstance(x, list) else function(x)


def in_pandas(function: Function) -> Function:
    return each(lambda x: function(x if hasattr(x, "iloc") else pd.Series(x, copy=False)))


def fitted(estimator: Any, *peers: Function, **options: Any) -> Case:
    return Case(repr(estimator), estimator.fit_transform, peers, **options)


def binning_cases() -> Iterator[Case]:
    import ckwrap
    from sklearn.mixture import GaussianMixture
    from sklearn.preprocessing import KBinsDiscretizer

    def bins(strategy: str) -> Function:
        peer = KBinsDiscretizer(5, encode="ordinal", strategy=strategy, subsample=None)
        return lambda x: peer.fit_transform(seen(x)[:, None])

    def mixture(x: Any) -> Any:
        return GaussianMixture(3, random_state=0).fit_predict(seen(x)[:, None])

    cuts = np.array([0.05, 0.2, 0.5, 2])
    yield fitted(binning.EqualWidth(5), bins("uniform"))
    yield fitted(binning.EqualFrequency(5), bins("quantile"))
    yield fitted(binning.Persist(5), bins("quantile"))
    yield fitted(binning.KMeans1D(3), lambda x: ckwrap.ckmeans(seen(x).astype(float), 3))
    # We try 10 counts. The peer gets 4, as it refuses more than there are distinct values.
    yield fitted(binning.KMeans1D(), lambda x: ckwrap.ckmeans(seen(x).astype(float), (1, 4)))
    yield fitted(binning.MixtureBinning(3), mixture)
    for method in (binning.MixtureBinning, binning.SingleLink, binning.MDLHistogram):
        yield fitted(method())
    yield fitted(binning.SAXBinning())
    yield Case("FixedCuts", binning.FixedCuts(cuts).fit_transform)
    yield Case(
        "apply_cuts", lambda x: binning.apply_cuts(x, cuts), (lambda x: np.digitize(x, cuts),)
    )


def preprocess_cases() -> Iterator[Case]:
    from scipy import ndimage, signal
    from sklearn.tree import DecisionTreeRegressor
    from statsmodels.tsa.seasonal import STL

    def filtered(routine: Any, *options: int) -> Function:
        return each(lambda x: routine(seen(x), *options))

    def tree(x: Any) -> Any:
        times = np.arange(len(seen(x)))[:, None]
        return DecisionTreeRegressor(max_leaf_nodes=20).fit(times, seen(x)).predict(times)

    def dated(x: Any) -> Any:
        seconds = np.random.default_rng(0).integers(1, 9, len(x)).cumsum()
        return pd.Series(flat(x), pd.to_datetime(seconds, unit="s"), copy=False)

    yield Case("NumPy's copy, for scale", lambda x: np.array(flat(x)))
    yield fitted(preprocess.MovingAverage(9), filtered(ndimage.uniform_filter1d, 9))
    yield fitted(preprocess.RunningMedian(9), filtered(ndimage.median_filter, 9))
    yield fitted(preprocess.SavitzkyGolay(9), filtered(signal.savgol_filter, 9, 2))
    yield fitted(preprocess.FrameMean())
    yield fitted(preprocess.TreeSmoother(n_segments=20), each(tree))
    for method, peer in {
        "linear": lambda x: x.interpolate(),
        "forward": lambda x: x.ffill(),
        "mean": lambda x: x.fillna(x.mean()),
    }.items():
        yield fitted(preprocess.FillGaps(method), in_pandas(peer), given=each(with_gaps))
    for method in ("rolling", "spline"):
        yield fitted(preprocess.FillGaps(method), given=each(with_gaps))
    yield fitted(preprocess.Lag(), in_pandas(lambda x: x.shift()))
    yield fitted(preprocess.Difference(), in_pandas(lambda x: x.diff()))
    for how in ("mean", "median", "last"):
        yield Case(
            f"resample(how={how!r})",
            lambda x, how=how: preprocess.resample(x, "1min", how=how),
            (lambda x, how=how: x.resample("1min").agg(how),),
            dated,
            takes_lists=False,
        )
    yield Case("dominant_periods", preprocess.dominant_periods, takes_lists=False)
    yield fitted(preprocess.RemovePeriods(12))
    peers = (each(lambda x: STL(seen(x), 12).fit()),)
    yield fitted(preprocess.RemoveSeason(12), *peers, is_slow=True)


def with_gaps(x: Any) -> Any:
    holes = np.where(np.random.default_rng(0).random(x.shape) < 0.1, np.nan, 0)
    return x + holes.astype(np.asarray(x).dtype)


def segment_cases() -> Iterator[Case]:
    from rustures import Binseg, BottomUp
    from skchange.detectors import FPOP

    def fpop(x: Any) -> Any:
        return FPOP(penalty=0.5).fit(seen(x)[:, None]).predict(seen(x)[:, None])

    def bottom_up(x: Any) -> Any:
        size = max(10, len(x) // 200)
        return BottomUp("l2", size, size).fit(seen(x).astype(float, copy=False)).predict(3)

    def tree(x: Any) -> Any:
        return Binseg("l2", 1, 1).fit(seen(x).astype(float, copy=False)).predict(3)

    yield Case("segment(x)", tsdisc.segment)
    yield Case("segment(penalty=0.5)", lambda x: tsdisc.segment(x, penalty=0.5), (each(fpop),))
    for method, cost, peer in (("tree", "mean", tree), ("gmerg", "auto", bottom_up)):
        yield Case(
            f"segment(x, 4, method={method!r})",
            partial(tsdisc.segment, n_segments=4, method=method, cost=cost),
            (peer,),
            takes_lists=False,
        )
    for method in ("smerg", "stmerg", "optmerg", "saxmerg"):
        yield Case(f"segment(method={method!r})", lambda x, m=method: tsdisc.segment(x, method=m))


def statistics_cases() -> Iterator[Case]:
    from sklearn import metrics as peer
    from statsmodels.tsa import stattools

    def one(name: str, ours: Function, *peers: Function, **options: Any) -> Case:
        return Case(name, ours, peers, takes_lists=False, **options)

    def conservative(x: Any) -> Any:
        return stattools.acf(flat(x), nlags=20, missing="conservative")

    def labels(x: Any) -> Any:
        found = binning.EqualFrequency(5).fit_transform(flat(x))
        return found, np.roll(found, 3)

    def breaks(x: Any) -> Any:
        return [np.flatnonzero(np.diff(found))[::25] + 1 for found in labels(x)]

    yield one("summary", features.summary, in_pandas(lambda x: x.describe()))
    yield one("acf", lambda x: features.acf(x, 20), conservative)
    yield one("pacf", lambda x: features.pacf(x, 20), lambda x: stattools.pacf(seen(x), 20, "ywm"))
    yield one(
        "cross_correlation",
        lambda x: features.cross_correlation(x, x, 20),
        lambda x: stattools.ccf(seen(x), seen(x), nlags=20),
    )
    yield one("level_features", lambda pair: features.level_features(pair[0]), given=labels)
    yield one("SAX.sliding", lambda x: symbolic.SAX().sliding(x, 32))
    yield one("dtw_matches", lambda x: distance.dtw_matches(np.arange(20) / 40, x, 3))
    for ours, theirs in {
        metrics.rand_index: peer.rand_score,
        metrics.adjusted_rand_index: peer.adjusted_rand_score,
        metrics.normalized_mutual_information: peer.normalized_mutual_info_score,
        metrics.confusion_matrix: peer.confusion_matrix,
        metrics.purity: peer.cluster.contingency_matrix,
        metrics.matched_accuracy: peer.cluster.contingency_matrix,
    }.items():
        yield one(ours.__name__, spread(ours), spread(theirs), given=labels)
    for score, options in {
        metrics.boundary_f1: {},
        metrics.hausdorff_distance: {},
        metrics.cover: {"n_samples": 10**7},
        metrics.merge_precision: {"n_samples": 10**7, "n_bins": 100},
    }.items():
        yield one(score.__name__, spread(score, **options), given=breaks)


def spread(function: Any, **options: Any) -> Function:
    return lambda arguments: function(*arguments, **options)


def collection_cases() -> Iterator[Case]:
    """Series of 50 samples. Distances go from all of them to the first 16."""
    from aeon.distances import dtw_pairwise_distance
    from pyts.approximation import PiecewiseAggregateApproximation
    from scipy.spatial.distance import cdist
    from sklearn.metrics import euclidean_distances

    def rows(x: Any) -> Any:
        if isinstance(x, list):
            return x
        table = np.asarray(x).reshape(-1, 50)
        return pd.DataFrame(table) if hasattr(x, "iloc") else table

    def to_few(function: Any, **options: Any) -> Function:
        return lambda X: function(X, X[:16], **options)

    def plain(function: Function) -> Function:
        return lambda X: function(np.nan_to_num(X) if np.isnan(np.min(X)) else np.asarray(X))

    def predicted(model: Any) -> Function:
        return lambda X: model.fit(X[:16], np.arange(len(X[:16])) % 2).predict(X)

    peers = {
        "dtw": [to_few(dtw_pairwise_distance)],
        "euclidean": [to_few(cdist), to_few(euclidean_distances)],
        "correlation": [to_few(cdist, metric="correlation")],
    }
    for metric in (*peers, "autocorrelation", "ar", "spectral", "sax"):
        ours = to_few(distance.pairwise, metric=metric)
        yield Case(f"pairwise({metric!r})", ours, tuple(map(plain, peers.get(metric, ()))), rows)
    yield Case("nearest", to_few(distance.nearest), tuple(map(plain, peers["dtw"])), rows)
    paa = PiecewiseAggregateApproximation(window_size=5)
    yield Case(
        "paa",
        lambda X: symbolic.paa(X, 10),
        (plain(lambda X: paa.fit_transform(X.astype(float))),),
        rows,
    )
    yield Case("SAX", symbolic.SAX().fit_transform, given=rows)
    yield Case("extract", features.extract, given=rows)
    for model in (classify.KNeighbors(), classify.TimeSeriesForest(10)):
        yield Case(repr(model), predicted(model), given=rows)
    yield Case("HMMClassifier(2)", predicted(classify.HMMClassifier(2)), given=rows, is_slow=True)


def seconds(function: Function, argument: Any, least_calls: int = 2) -> float:
    times: list[float] = []
    while len(times) < least_calls or sum(times[1:] or times) < SECONDS_PER_CALL:
        started = time.perf_counter()
        function(argument)
        times.append(time.perf_counter() - started)
    return min(times)


def peer_seconds(case: Case, x: Any, argument: Any, least_calls: int = 2) -> float:
    if not case.peers:
        return seconds(np.sum, flat(x))
    return min(seconds(peer, argument, least_calls) for peer in case.peers)


def on_short_inputs(cases: Iterator[Case]) -> None:
    for case in cases:
        cells = []
        for n in (10**2, 10**4):
            ratios, times = {}, []
            for kind, x in inputs(n):
                if case.takes_lists or kind != MANY:
                    argument = case.given(x)
                    times.append(seconds(case.ours, argument))
                    ratios[kind] = peer_seconds(case, x, argument) / times[-1]
            worst = min(ratios, key=ratios.__getitem__)
            usual = shown(case, float(np.median(list(ratios.values()))))
            least = shown(case, ratios[worst])
            cells.append(f"{1e3 * np.median(times):7.3f} ms {usual} {least} {worst:<10}")
        print(f"  {case.name[:34]:<35}{' | '.join(cells)}", flush=True)


def on_long_inputs(cases: Iterator[Case]) -> None:
    recordings = [next(inputs(n))[1] for n in (10**5, 10**6, 10**7)]
    for case in cases:
        shorter, longer = recordings[:2] if case.is_slow else recordings[1:]
        times, peaks, ratio, size = [], [], 0.0, ""
        for x in (shorter, longer):
            argument = case.given(x)
            tracemalloc.start()
            first = seconds(case.ours, argument, 1)  # tracing slows loops in Python
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
            times.append(seconds(case.ours, argument, 1) if first < 3 else first)
            if not size:
                theirs = peer_seconds(case, x, argument, 1)
                ratio, size = theirs / times[-1], f" at {len(x):.0e}" * (theirs > SLOWEST_PEER)
        print(
            f"  {case.name[:34]:<35}{1e9 * times[1] / len(longer):7.1f} ns and "
            f"{peaks[1] / len(longer):3.0f} B a sample; time x{times[1] / times[0]:<5.1f}"
            f"memory x{peaks[1] / peaks[0]:<5.1f}{shown(case, ratio)}{size}",
            flush=True,
        )


def shown(case: Case, ratio: float) -> str:
    return f"{ratio:7.1f}x   " if case.peers else f"{1 / ratio:6.0f} sums"


def section(name: str, run: Callable[[Iterator[Case]], None], cases: Any) -> Callable[[Path], None]:
    def timed(_: Path) -> None:
        with warnings.catch_warnings(action="ignore"):
            run(cases())

    timed.__name__ = name
    return timed


def clustering(_: Path) -> None:
    """From a matrix of distances, so ten times the series are a hundred times the input."""
    from kmedoids import fasterpam
    from scipy.cluster.hierarchy import cut_tree, linkage
    from scipy.spatial.distance import squareform
    from sklearn.metrics import silhouette_score

    options = {"metric": "precomputed"}
    cases = [
        Case(
            "Agglomerative(3)",
            cluster.Agglomerative(3, **options).fit,
            (lambda D: cut_tree(linkage(squareform(D), "average"), 3),),
        ),
        Case("Divisive(3)", cluster.Divisive(3, **options).fit),
        Case(
            "KMedoids(3)",
            cluster.KMedoids(3, **options).fit,
            (lambda D: [fasterpam(D, 3, random_state=seed, n_cpu=1) for seed in range(10)],),
        ),
        Case(
            "silhouette",
            lambda D: cluster.silhouette(D, np.arange(len(D)) % 3, **options),
            (lambda D: silhouette_score(D, np.arange(len(D)) % 3, **options),),
        ),
        Case("dunn_index", lambda D: cluster.dunn_index(D, np.arange(len(D)) % 3, **options)),
    ]
    matrices = [distance.pairwise(next(inputs(50 * n))[1].reshape(n, 50)) for n in (10, 100, 3160)]
    for case in cases:
        cells = []
        for matrix in matrices:
            ours = seconds(case.ours, matrix)
            ratio = shown(case, peer_seconds(case, matrix, matrix) / ours)
            cells.append(f"{len(matrix)}: {1e3 * ours:8.3f} ms {ratio}")
        print(f"  {case.name:<20}{' | '.join(cells)}", flush=True)


GROUPS = {
    "binning": binning_cases,
    "preprocess": preprocess_cases,
    "segment": segment_cases,
    "statistics": statistics_cases,
    "collections": collection_cases,
}

if __name__ == "__main__":
    harness.run(
        *(section(name, on_short_inputs, cases) for name, cases in GROUPS.items()),
        *(section(f"long_{name}", on_long_inputs, cases) for name, cases in GROUPS.items()),
        clustering,
    )
