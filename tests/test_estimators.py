"""scikit-learn's conventions, for the estimators whose own tests do not check them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import tsdisc
from tsdisc import features, hmm, metrics, preprocess

pytestmark = pytest.mark.filterwarnings("ignore::tsdisc.MisfitWarning")

EXEMPT = {
    "check_fit1d": "1-D input is one series",
    "check_fit2d_predict1d": "1-D input is one series",
    "check_methods_sample_order_invariance": "samples are in time",
    "check_methods_subset_invariance": "samples are in time",
}
TRUTH = np.tile(np.repeat([0, 1], 25), 6)
X = 20 * TRUTH[:, None] + np.random.default_rng(0).integers(2, 5, (len(TRUTH), 1))
OF_TABLES = [
    hmm.GaussianHMM(2, n_init=2),
    hmm.VariationalHMM(2, n_init=2),
    hmm.MixedHMM(2, n_init=2),
    hmm.GaussianMixture(2, n_init=2),
    tsdisc.Discretizer(2),
]
OWN_SCORES = (hmm.GaussianHMM, hmm.GaussianMixture, hmm.PoissonHMM)


class OnWholeNumbers:
    """The checks otherwise pass real numbers, which are neither counts nor symbols."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


class Poisson(OnWholeNumbers, hmm.PoissonHMM):
    pass


class Categorical(OnWholeNumbers, hmm.CategoricalHMM):
    pass


def failures(model):
    results = check_estimator(model, expected_failed_checks=EXEMPT, on_fail=None)
    return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [*OF_TABLES, Categorical(2, n_init=2), tsdisc.SeparateDiscretizers(tsdisc.Discretizer(2))],
    ids=repr,
)
def test_scikit_learn_checks(model):
    assert failures(model) == {}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "refusal"),
    [
        (hmm.HybridHMM(2), "takes one numeric variable"),
        (hmm.MarkovChain(), "must be one column"),
        (Poisson(2, n_init=2), "counts must be whole numbers"),
    ],
    ids=repr,
)
def test_models_of_narrower_data_fail_only_the_checks_whose_data_they_refuse(model, refusal):
    for name, error in failures(model).items():
        assert refusal in str(error.__cause__ or error), name
    restored = pickle.loads(pickle.dumps(clone(model).fit(X)))
    assert restored.n_features_in_ == 1
    np.testing.assert_array_equal(restored.transmat_, clone(model).fit(X).transmat_)


@pytest.mark.parametrize(
    "model",
    [*OF_TABLES, hmm.HybridHMM(2), hmm.PoissonHMM(2), hmm.CategoricalHMM(2)],
    ids=repr,
)
def test_a_search_over_a_pipeline_finds_the_count(model):
    count = next(name for name in ("n_levels", "n_states", "n_components") if hasattr(model, name))
    pipeline = Pipeline([("smooth", preprocess.RunningMedian(3)), ("model", clone(model))])
    scoring = None if isinstance(model, OWN_SCORES) else "adjusted_rand_score"
    grid = {f"model__{count}": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=KFold(2), scoring=scoring, error_score="raise")
    assert search.fit(X, TRUTH).best_params_ == {f"model__{count}": 2}
    assert metrics.matched_accuracy(TRUTH, search.predict(X)) == 1


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_labels_go_on_through_a_pipeline_as_a_frame(library):
    frame = pd.DataFrame({"power": X[:, 0]}, pd.date_range("2024", periods=len(X), freq="h"))
    steps = make_pipeline(StandardScaler(), tsdisc.Discretizer(2)).set_output(transform=library)
    output = clone(steps).fit_transform(frame)
    assert list(output.columns) == ["label"]
    assert list(output["label"]) == TRUTH.tolist()
    assert library == "polars" or output.index.equals(frame.index)


def test_features_come_as_a_frame():
    step = features.SeriesFeatures().set_output(transform="pandas")
    assert list(step.fit_transform(X.reshape(6, -1))) == list(step.get_feature_names_out())


def test_every_public_name_can_be_loaded():
    assert all(hasattr(tsdisc, name) for name in tsdisc.__all__)
    assert not hasattr(tsdisc, "discretise")
