"""GaussianMixture against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import mixture

from tsdisc.hmm import GaussianMixture

RNG = np.random.default_rng(0)
CENTRES = np.array([[0.0, 0, 1], [3, 4, 0], [6, 0, -1]])
X = CENTRES[RNG.choice(3, 5003, p=[0.5, 0.3, 0.2])] + RNG.normal(size=(5003, 3)) @ np.tri(3)
kinds = pytest.mark.parametrize("kind", ["diag", "full", "tied"])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.usefixtures("cpu_level")
@kinds
def test_iterations_from_one_start_equal_scikit_learn(kind):
    ones = {"diag": np.ones((3, 3)), "full": np.tile(np.eye(3), (3, 1, 1)), "tied": np.eye(3)}[kind]
    weights, shared = [0.2, 0.3, 0.5], {"covariance_type": kind, "max_iter": 5}
    ours = GaussianMixture(weights=weights, means=CENTRES, covariances=ones, tol=None, **shared)
    theirs = mixture.GaussianMixture(
        3, weights_init=weights, means_init=CENTRES, precisions_init=ones, tol=0, reg_covar=0,
        init_params="random", **shared,
    )  # fmt: skip
    ours.fit(X)
    theirs.fit(X)
    for name in ("weights_", "means_", "covariances_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-10)
    for name in ("score", "score_samples", "predict_proba", "predict", "aic", "bic"):
        assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), atol=1e-9)


@kinds
def test_a_default_fit_is_as_likely_as_scikit_learn_can_make_it(kind):
    theirs = mixture.GaussianMixture(3, covariance_type=kind, tol=1e-8, random_state=0).fit(X)
    ours = GaussianMixture(3, covariance_type=kind, n_init=3).fit(X)
    assert ours.score(X) > theirs.score(X) - 1e-7
    assert (np.diff(ours.means_[:, 0]) > 0).all()


def test_bic_picks_the_count():
    assert GaussianMixture(covariance_type="tied", n_init=2).fit(X).n_components_ == 3


def test_sorted_rows_give_the_weights_of_shuffled_ones():
    x = np.repeat([0.0, 10, 20], [40_000, 500, 9500]) + np.random.default_rng(0).normal(size=50_000)
    assert_allclose(GaussianMixture(3).fit(np.sort(x)).weights_, [0.8, 0.01, 0.19], atol=1e-4)


def test_a_missing_value_leaves_the_rest_of_its_row_in_use():
    whole = GaussianMixture.from_params([0.5, 0.3, 0.2], CENTRES, np.ones((3, 3)))
    margin = GaussianMixture.from_params([0.5, 0.3, 0.2], CENTRES[:, :2], np.ones((3, 2)))
    gapped = X[:50] * [1, 1, np.nan]
    assert_allclose(whole.score_samples(gapped), margin.score_samples(X[:50, :2]))
    assert_allclose(whole.predict_proba([[np.nan] * 3]), [[0.5, 0.3, 0.2]])


def test_fixed_weights_stay_and_zero_weights_are_never_chosen():
    model = GaussianMixture(weights=[0.25, 0.75, 0], fixed="weights", n_init=2).fit(X)
    assert_array_equal(model.weights_, [0.25, 0.75, 0])
    assert not model.predict_proba(X)[:, 2].any()


def test_samples_are_independent_draws():
    components = GaussianMixture.from_params([0.8, 0.2], [0, 5], [1, 1]).sample(50_000)[1]
    assert_allclose(components.mean(), 0.2, atol=0.01)
    assert abs(np.corrcoef(components[1:], components[:-1])[0, 1]) < 0.02
