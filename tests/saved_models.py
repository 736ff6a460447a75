"""A small fitted model of each kind. Run this to write the files of any kind that has none yet.

Files that exist are never written again: they stand for what users have saved.
"""

import functools
import json
from pathlib import Path

import numpy as np
import pandas as pd

import tsdisc
from tsdisc import binning, classify, cluster, features, hmm, preprocess, segmentation, symbolic

FOLDER = Path(__file__).parent / "saved" / "version_1"

# No generator: NumPy's may change their streams, and the files hold fits of just these values.
STATES = np.repeat([0, 2, 1, 0, 1, 2], 20)
NOISE = (np.arange(120) ** 2 * 37 % 101 - 50) / 64
X = 5.0 * STATES + NOISE
TABLE = np.column_stack([X, NOISE[::-1] + STATES % 2])
TEXT = np.array(["off", "idle", "büsy"])[np.where(NOISE > 0.7, 0, STATES)]
COUNTS = np.round(2 * X + 2)
FRAME = pd.DataFrame(
    {"value": X, "count": COUNTS, "text": TEXT}, pd.date_range("2024", periods=120, freq="h")
)
ROWS = X.reshape(12, 10)


def labels(model, x):
    return model.fit_predict(x)


def inference(model, x):
    return model.predict(x), model.predict_proba(x)[::10], model.score(x)


def applied(model, x):
    result = model.apply(x)
    return result.labels, result.confidence, result.levels, result.outliers


def binned(model, x):
    return model.transform(x), model.inverse_transform(model.transform(x))


def transformed(model, x):
    return model.transform(x)


def predicted(model, x):
    return model.predict(x)


# name: the estimator, the arguments of fit, and what the fitted model gives for the first of them
KINDS = {
    "gaussian_hmm": (hmm.GaussianHMM(3, min_duration=3), [X], inference),
    "full_hmm": (
        hmm.GaussianHMM(3, covariance_type="full", topology=np.ones((3, 3), bool)),
        [TABLE],
        inference,
    ),
    "categorical_hmm": (hmm.CategoricalHMM(3), [TEXT], inference),
    "poisson_hmm": (
        hmm.PoissonHMM(3, rates=np.array([2, 12, 22], np.float32)),
        [COUNTS],
        inference,
    ),
    "mixed_hmm": (
        hmm.MixedHMM(3, counts=["count"], min_duration=np.timedelta64(2, "h")),
        [FRAME],
        inference,
    ),
    "variational_hmm": (hmm.VariationalHMM(3, covariance_type="tied"), [FRAME], inference),
    "hybrid_hmm": (hmm.HybridHMM(3), [X], inference),
    "gaussian_mixture": (hmm.GaussianMixture(3), [TABLE], inference),
    "markov_chain": (
        hmm.MarkovChain(),
        [TEXT],
        lambda chain, _: (chain.stationary(), chain.states_),
    ),
    "discretizer": (tsdisc.Discretizer(), [X], applied),
    "discretizer_of_a_table": (tsdisc.Discretizer(), [FRAME], lambda m, x: applied(m, x)[:2]),
    "discretizer_of_an_hmm": (
        tsdisc.Discretizer(3, method="hmm", max_gap=pd.Timedelta("1D")),
        [FRAME["value"]],
        applied,
    ),
    "discretizer_of_bins": (
        tsdisc.Discretizer(3, method="kmeans", smooth=("median", 3), names=("a", "b", "c")),
        [X],
        applied,
    ),
    "separate_discretizers": (
        tsdisc.SeparateDiscretizers(tsdisc.Discretizer(2, method="sax")),
        [[X, -X]],
        lambda model, x: model.apply(x).labels,
    ),
    "fixed_cuts": (binning.FixedCuts([2, 7]), [X], binned),
    **{
        name.lower(): (getattr(binning, name)(3), [TABLE], binned)
        for name in binning.__all__
        if name[0].isupper() and name not in ("Binning", "FixedCuts")
    },
    **{
        name.lower(): (
            getattr(segmentation, name)(6),
            [X],
            lambda model, x: (model.breaks_, labels(model, x)),
        )
        for name in segmentation.__all__
        if name != "Segmenter"
    },
    "sax": (symbolic.SAX(2, 4), [ROWS], transformed),
    "running_median": (preprocess.RunningMedian(3), [X], transformed),
    "remove_periods": (preprocess.RemovePeriods([12]), [X], transformed),
    "series_features": (features.SeriesFeatures(), [ROWS], transformed),
    "kmedoids": (cluster.KMedoids(3), [ROWS], predicted),
    "agglomerative": (cluster.Agglomerative(3), [ROWS], predicted),
    "divisive": (cluster.Divisive(3), [ROWS], predicted),
    "kneighbors": (classify.KNeighbors(), [ROWS, STATES[::10]], predicted),
    "forest": (classify.TimeSeriesForest(3), [ROWS, STATES[::10]], predicted),
    "hmm_classifier": (classify.HMMClassifier(1), [ROWS, STATES[::10]], predicted),
}


@functools.cache
def fitted(name):
    model, arguments, _ = KINDS[name]
    return model.fit(*arguments)


def results(name, model):
    _, arguments, use = KINDS[name]
    found = use(model, arguments[0])
    return found if isinstance(found, tuple) else (found,)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in KINDS:
        if not (path := FOLDER / f"{name}.json").exists():
            tsdisc.save(fitted(name), path)
            found = [np.asarray(result).tolist() for result in results(name, fitted(name))]
            path.with_suffix(".results").write_text(json.dumps(found) + "\n")
