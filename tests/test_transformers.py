import warnings

import numpy as np
import polars as pl
import pytest
from sklearn.utils import estimator_checks

from tsdisc import binning, preprocess, symbolic
from tsdisc._estimator import clone
from tsdisc._transformer import Transformer

ONE_DIMENSION = {"check_fit1d", "check_fit2d_predict1d"}
SAMPLE_ORDER = {"check_methods_sample_order_invariance", "check_methods_subset_invariance"}
OPTIONS = {"RemoveSeason": {"period": 2}, "MixtureBinning": {"n_levels": 2}}
TRANSFORMERS = [
    member(**OPTIONS.get(name, {}))
    for module in (binning, preprocess, symbolic)
    for name, member in vars(module).items()
    if isinstance(member, type) and issubclass(member, Transformer) and name != "Binning"
]


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=repr)
def test_scikit_learn_checks(transformer):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = estimator_checks.check_estimator(transformer, on_fail=None)
    allowed = ONE_DIMENSION | (SAMPLE_ORDER if "preprocess" in transformer.__module__ else set())
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert {name: error for name, error in failed.items() if name not in allowed} == {}


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=repr)
def test_output_as_frames(transformer):
    if not isinstance(transformer, preprocess.Resample):  # which makes a new index
        estimator_checks.check_global_output_transform_pandas(repr(transformer), transformer)
    table = pl.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), schema=["a", "b"])
    step = clone(transformer).set_output(transform="polars")
    frame = step.fit_transform(table)
    assert frame.columns == list(step.get_feature_names_out())
    np.testing.assert_array_equal(frame, clone(transformer).fit_transform(table))
