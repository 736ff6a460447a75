"""Fitting: starts, objectives, constraints, labels, and the choice of a count."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hmm_reference import recurse, simulate, sticky
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from tsdisc import datasets, hmm, metrics

STATES = simulate(np.random.default_rng(0), sticky(3, 0.96), 900)
NOISE = np.random.default_rng(1).normal(size=(900, 2))
X = 4.0 * STATES + NOISE[:, 0]
TABLE = np.column_stack([X, STATES % 2 + NOISE[:, 1]])
COUNTS = np.random.default_rng(2).poisson(np.array([1, 8, 20])[STATES])
TEXT = np.array(list("abc"))[np.where(NOISE[:, 1] > 1.3, (STATES + 1) % 3, STATES)]
FRAME = pd.DataFrame({"text": TEXT, "count": COUNTS, "value": X})
GAPPED = np.where(np.random.default_rng(3).random(TABLE.shape) < 0.1, np.nan, TABLE)

FAMILIES = {
    "gaussian": (hmm.GaussianHMM, X, {}),
    "diagonal": (hmm.GaussianHMM, GAPPED, {}),
    "full": (hmm.GaussianHMM, GAPPED, {"covariance_type": "full"}),
    "tied": (hmm.GaussianHMM, GAPPED, {"covariance_type": "tied"}),
    "poisson": (hmm.PoissonHMM, COUNTS, {}),
    "categorical": (hmm.CategoricalHMM, TEXT, {}),
    "mixed": (hmm.MixedHMM, FRAME[["value", "count", "text"]], {"counts": "count"}),
    "variational": (hmm.VariationalHMM, GAPPED, {}),
    "variational full": (hmm.VariationalHMM, GAPPED, {"covariance_type": "full"}),
    "variational tied": (hmm.VariationalHMM, GAPPED, {"covariance_type": "tied"}),
    "variational text": (hmm.VariationalHMM, TEXT, {}),
    "hybrid": (hmm.HybridHMM, X, {}),
    "hybrid sax": (hmm.HybridHMM, X, {"cuts": "sax", "prior_mean": "midpoint"}),
}
NUMERIC = [hmm.GaussianHMM, hmm.VariationalHMM, hmm.HybridHMM, hmm.GaussianMixture]


def run_lengths(path):
    return [len(list(run)) for _, run in itertools.groupby(path)]


@pytest.mark.parametrize("name", FAMILIES)
def test_a_default_fit_finds_the_count_and_orders_the_states(name):
    family, x, options = FAMILIES[name]
    model = family(**options).fit(x)
    assert model.n_states_ == 3 == max(model.evidence_, key=model.evidence_.get)
    assert model.converged_
    assert len(model.unused_states_) == 0
    assert (model.predict(x) == STATES).mean() > 0.96


@pytest.mark.parametrize(
    "constraint", [{}, {"sticky": 30}, {"min_duration": 5, "topology": "cyclic"}]
)
@pytest.mark.parametrize("name", FAMILIES)
def test_the_objective_never_falls(name, constraint):
    family, x, options = FAMILIES[name]
    history = family(5, n_init=1, max_iter=25, tol=None, **options, **constraint).fit(x).history_
    assert len(history) == 25
    assert np.diff(history).min() > -1e-9
    assert history[-1] > history[0]


@pytest.mark.parametrize("family", NUMERIC)
def test_clean_levels_get_no_spare_state(family):
    x = np.repeat([0, 1, 0, 1], 100) + 0.02 * NOISE[:400, 0]
    assert_allclose(family().fit(x).means_.ravel(), [0, 1], atol=0.01)


def test_every_seed_reaches_the_same_optimum_in_the_same_order():
    rng = np.random.default_rng(0)
    wood = rng.random(200) < np.array([0.9, 0.1])[simulate(rng, sticky(2, 0.9), 200)]
    fits = [hmm.CategoricalHMM(2, random_state=seed).fit(wood) for seed in range(20)]
    truth = hmm.CategoricalHMM.from_params(
        [0.5, 0.5], sticky(2, 0.9), [[0.9, 0.1], [0.1, 0.9]], symbols=[False, True]
    )
    for fit in fits:
        assert fit.score(wood) > truth.score(wood)
        assert_allclose(fit.emissionprob_, fits[0].emissionprob_, atol=1e-4)


def test_seattle_has_its_seasons_on_every_seed():
    days, weather = datasets.load_seattle()
    calendar = (days.astype("datetime64[M]").astype(int) + 1) % 12 // 3
    for seed in range(20):
        model = hmm.GaussianHMM(4, topology="cyclic", min_duration=30, random_state=seed)
        seasons = model.fit_predict(weather)
        assert 16 <= len(run_lengths(seasons)) <= 18
        assert min(run_lengths(seasons)) >= 30
        assert metrics.matched_accuracy(calendar, seasons) >= 0.7


def test_a_minimum_duration_holds_while_fitting():
    """Spikes are a state of their own unless no run may be that short."""
    x = np.repeat([0.0, 2.0] * 4, 100) + 0.3 * NOISE[:800, 0]
    x[::10] += 20
    assert hmm.GaussianHMM(2).fit(x).means_[1] > 20
    held = hmm.GaussianHMM(2, min_duration=20).fit(x)
    assert held.means_.max() < 5
    assert_allclose(held.history_[-1], held.score(x))


def test_a_minimum_duration_may_be_a_time():
    series = pd.Series(X, pd.date_range("2024", periods=len(X), freq="10min"))
    model = hmm.GaussianHMM(3, min_duration="2h").fit(series)
    assert model.min_duration_ == 12 <= min(run_lengths(model.predict(series)))
    with pytest.raises(ValueError, match="needs a time axis"):
        hmm.GaussianHMM(3, min_duration="2h").fit(X)


def test_a_series_shorter_than_the_minimum_duration_is_one_run():
    assert run_lengths(hmm.GaussianHMM(2, min_duration=10).fit_predict([0, 0, 5, 5, 5])) == [5]


@pytest.mark.parametrize("family", [hmm.GaussianHMM, hmm.VariationalHMM])
def test_a_tight_ring_keeps_its_zeros_and_begins_with_its_lowest_state(family):
    ring = np.eye(6) + np.roll(np.eye(6), 1, axis=1)
    states = simulate(np.random.default_rng(0), 0.8 * np.eye(6) + 0.1 * ring, 900, 2)
    x = np.array([0, 3, 1, 5, 2, 4])[states] + 1e-3 * NOISE[:, 0]
    model = family(6, topology="cyclic").fit(x)
    assert_array_equal(model.transmat_ > 0, ring)
    assert_array_equal(model.predict(x), states)
    x[100] = 1 + x[100]
    assert_allclose(model.predict_proba(x).sum(axis=1), 1)


def test_left_to_right_keeps_the_order_in_time():
    truth = [np.repeat([0, 1, 2], lengths) for lengths in ([30, 10, 40], [10, 50, 20])]
    x = [np.array([5, 0, 5])[states] + 0.3 * NOISE[:80, i] for i, states in enumerate(truth)]
    model = hmm.GaussianHMM(3, topology="left_right").fit(x)
    assert_array_equal(model.predict(x), truth)
    assert_array_equal(model.startprob_, [1, 0, 0])


def test_a_mask_gives_the_count_and_the_order():
    star = np.array([[1, 1, 1], [1, 1, 0], [1, 0, 1]], bool)
    states = np.repeat([0, 1, 0, 2] * 5, 30)
    model = hmm.GaussianHMM(topology=star).fit(np.array([9, 0, 5])[states] + NOISE[:600, 0] / 2)
    assert_array_equal(model.transmat_ > 0, star)
    assert_allclose(model.means_[0], 9, atol=0.1)


@pytest.mark.parametrize("extra", [0, 50])
def test_known_states_give_plain_counts_plus_the_sticky_prior(extra):
    labels = 2 - STATES
    model = hmm.GaussianHMM(sticky=extra).fit(X, states=labels)
    counts = np.eye(3)[labels[:-1]].T @ np.eye(3)[labels[1:]] + extra * np.eye(3)
    assert_allclose(model.transmat_, counts / counts.sum(axis=1, keepdims=True))
    assert_allclose(model.means_.ravel(), [X[labels == k].mean() for k in range(3)])
    assert_allclose(model.covariances_.ravel(), [X[labels == k].var() for k in range(3)])


@pytest.mark.parametrize("duration", [None, 2])
def test_a_few_known_states_name_all_the_others(duration):
    labels, known = np.array([1, 2, 0])[STATES], np.full(len(X), np.nan)
    known[::100] = labels[::100]
    model = hmm.GaussianHMM(3, min_duration=duration).fit(X, states=known)
    assert (model.predict(X) == labels).mean() > 0.98


@pytest.mark.parametrize("options", [{}, {"topology": "cyclic", "min_duration": 20}])
@pytest.mark.parametrize("n_known", [6, 30_000])
def test_known_states_count_wherever_they_lie_in_a_long_series(options, n_known):
    labels, known = np.arange(30_000) // 50 % 3, np.full(30_000, -1)
    x = np.array([8, 0, 4])[labels] + np.random.default_rng(0).normal(size=len(labels))
    chosen = np.arange(n_known) if n_known > 6 else 600 + 50 * np.arange(6)
    known[chosen] = labels[chosen]
    model = hmm.GaussianHMM(n_init=2, **options).fit(x, states=known)
    assert_allclose(model.means_.ravel(), [8, 0, 4], atol=0.05)


def test_known_states_restrict_the_paths():
    known = np.where(np.arange(len(X)) % 7 == 0, STATES, -1)
    chain = {"startprob": np.full(3, 1 / 3), "transmat": sticky(3, 0.9)}
    model = hmm.GaussianHMM(means=[1, 4, 7], covariances=[4, 4, 4], max_iter=1, tol=None, **chain)
    table = stats.norm.logpdf(X[:, None], [1, 4, 7], 2)
    table[(known[:, None] >= 0) & (known[:, None] != np.arange(3))] = -np.inf
    assert_allclose(model.fit(X, states=known).history_[0], recurse(table, **chain)[0])


@pytest.mark.parametrize("name", list(FAMILIES)[:7])
def test_what_can_be_read_can_be_passed_back_and_held(name):
    family, x, options = FAMILIES[name]
    fitted = family(3, n_init=1, **options).fit(x)
    values = {
        key: getattr(fitted, f"{key}_")
        for key in ("startprob", "transmat", "means", "covariances", "rates", "emissionprob")
        if key in fitted.get_params()
    }
    more = {"mixed": {"like": x}, "categorical": {"symbols": ["a", "b", "c"]}}.get(name, {})
    assert_allclose(family.from_params(**values, **options, **more).score(x), fitted.score(x))
    for key, value in values.items():
        held = family(3, n_init=1, fixed=key, **{key: value}, **options).fit(x[:500])
        assert_array_equal(getattr(held, f"{key}_"), value)
        assert held.n_parameters_ < fitted.n_parameters_ or key == "startprob"


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("diagonal", {}, 2 + 6 + 12),
        ("full", {}, 2 + 6 + 6 + 9),
        ("tied", {}, 2 + 6 + 6 + 3),
        ("mixed", {}, 2 + 6 + 6 + 3 + 6),
        ("poisson", {"topology": "cyclic"}, 2 + 3 + 3),
        ("categorical", {"topology": "left_right"}, 0 + 2 + 6),
    ],
)
def test_aic_and_bic_count_the_free_parameters(name, options, count):
    family, x, own = FAMILIES[name]
    model = family(3, n_init=1, **own, **options).fit(x)
    n_seen = len(pd.DataFrame(x).dropna(how="all"))
    assert_allclose(model.aic(x), 2 * count - 2 * model.score(x))
    assert_allclose(model.bic(x), np.log(n_seen) * count - 2 * model.score(x))


def test_lengths_cut_an_array_as_a_list_does():
    parts = np.split(X, [100, 101, 500])
    listed, cut = hmm.GaussianHMM(3).fit(parts), hmm.GaussianHMM(3)
    assert_array_equal(
        cut.fit_predict(X, lengths=list(map(len, parts))), np.concatenate(listed.predict(parts))
    )
    assert_array_equal(cut.transmat_, listed.transmat_)
    assert_allclose(listed.score_sequences(parts), [listed.score(part) for part in parts])


def test_stopping_early_is_reported():
    with pytest.warns(hmm.ConvergenceWarning, match="max_iter=2"):
        model = hmm.GaussianHMM(4, max_iter=2).fit(X)
    assert (model.converged_, model.n_iter_) == (False, 2)


@pytest.mark.parametrize("family", NUMERIC)
def test_white_noise_converges(family):
    noise = np.random.default_rng(0).normal(size=5000)
    assert family(2, n_init=2).fit(noise).n_iter_ < 300


@pytest.mark.parametrize("family", NUMERIC)
def test_units_and_offsets_change_no_label(family):
    expected = family(3).fit_predict(X)
    for x in (X * 1e-3, X + 1e9, 1000 + 250 * X, X * 1e-200, X * 1e200):
        assert_array_equal(family(3).fit_predict(x), expected)


@pytest.mark.parametrize("family", NUMERIC)
def test_two_exact_values_are_two_states_with_every_blip(family):
    states = np.repeat([0, 1, 0, 1, 0], [300, 1, 300, 200, 1])
    for x in (np.float32(9999) * states.astype(np.float32), states.astype(bool)):
        model = family(2, **{"categorical": None} if family is hmm.VariationalHMM else {}).fit(x)
        assert_array_equal(model.predict(x), states)
        assert model.covariances_.min() > 0


@pytest.mark.parametrize("family", NUMERIC[:3])
def test_flickers_of_an_exact_zero_are_no_runs(family):
    rng = np.random.default_rng(0)
    is_on = np.repeat([0, 1] * 28, [220, 80] * 28)
    flickers = (rng.random(len(is_on)) < 0.02) * rng.choice([2, 2, 2, 2, 4, 9], len(is_on))
    power = np.where(is_on, 2 * np.round(rng.normal(67, 7, len(is_on))), flickers)
    assert_array_equal(family(2).fit_predict(power), is_on)


def test_a_quiet_level_beside_an_exact_zero_keeps_its_own_variance():
    states = np.repeat([0, 1, 0, 2] * 5, [80, 10, 60, 30] * 5)
    x = np.array([0, 5, 2000])[states] + np.array([0, 0.1, 50])[states] * NOISE[:, 0]
    model = hmm.GaussianHMM(3).fit(x)
    assert_array_equal(model.predict(x), states)


@pytest.mark.parametrize("deviation", [0.6, 1, 2])
@pytest.mark.parametrize("family", [hmm.GaussianHMM, hmm.VariationalHMM, hmm.GaussianMixture])
def test_rounded_values_do_not_become_states(family, deviation):
    states = np.repeat([0, 1] * 20, 100)
    x = np.round(deviation * np.random.default_rng(0).normal(5 * states))
    model = family(n_init=4).fit(x)
    assert_allclose(model.means_.ravel(), [0, 5 * deviation], atol=0.1)
    assert_allclose(model.covariances_, deviation**2 + 1 / 12, rtol=0.1)


@pytest.mark.parametrize("family", NUMERIC[:3])
def test_too_many_states_leave_some_unused(family):
    x = np.append(np.full(200, 7.0), 7.001)
    model = family(5).fit(x)
    assert all(np.isfinite(p).all() for p in (model.means_, model.covariances_, model.transmat_))
    assert len(model.unused_states_) >= 2
    assert {*model.unused_states_} == {*range(5)} - {*model.predict(x)}


@pytest.mark.parametrize("family", NUMERIC)
def test_one_sample_or_a_constant_is_one_state(family):
    for x in ([3.5], np.full(50, -1e9), np.zeros(50)):
        assert_allclose(family().fit(x).means_, [[x[0]]])


@pytest.mark.parametrize("family", [hmm.GaussianHMM, hmm.VariationalHMM])
@pytest.mark.parametrize("kind", ["full", "tied"])
def test_singular_covariances_are_floored_relative_to_scale(family, kind):
    repeated, wide = np.column_stack([X, X, np.ones_like(X)]), NOISE[:20].reshape(4, 10)
    for x in (repeated, wide):
        small, large = (family(3, covariance_type=kind).fit(x * s) for s in (2.0**-40, 2.0**40))
        assert np.isfinite(small.score(x * 2.0**-40))
        assert_array_equal(small.predict(x * 2.0**-40), large.predict(x * 2.0**40))
        assert_allclose(small.covariances_ * 2.0**160, large.covariances_, rtol=1e-3, atol=1e15)


@pytest.mark.parametrize("duration", [None, 3])
def test_a_long_fit_is_the_same_on_any_threads(duration):
    x = np.tile(X, 350)
    options = {"min_duration": duration, "n_init": 1, "max_iter": 2, "tol": None}
    one, two = (hmm.GaussianHMM(3, n_jobs=n_jobs, **options).fit(x) for n_jobs in (1, 2))
    assert_array_equal(one.history_, two.history_)
    assert_array_equal(one.means_, two.means_)
    assert_allclose(one.means_.ravel(), [0, 4, 8], atol=0.2)


def test_the_memory_of_a_fit_does_not_grow_with_its_length():
    peaks = []
    for x in (np.tile(X, 400), np.tile(X, 4000)):
        tracemalloc.start()
        hmm.GaussianHMM(3, n_init=1, max_iter=1, tol=None).fit(x)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.filterwarnings("ignore::tsdisc.MisfitWarning", "ignore::tsdisc.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        hmm.GaussianHMM(2, n_init=3),
        hmm.GaussianHMM(3, n_init=3, covariance_type="full", topology="cyclic", min_duration=2),
        hmm.VariationalHMM(2, n_init=3),
        hmm.VariationalHMM(2, n_init=3, covariance_type="tied"),
        hmm.HybridHMM(3),
        hmm.PoissonHMM(2, n_init=3),
        hmm.CategoricalHMM(2, n_init=3),
        hmm.GaussianMixture(2, n_init=3),
    ],
    ids=repr,
)
@given(
    x=arrays(
        np.float64,
        array_shapes(max_dims=2, min_side=0, max_side=12),
        elements=st.sampled_from([0, 1, 2, 1e15, 1e-200, -1e200, np.nan]) | st.floats(-9, 9),
    )
)
def test_any_array_gives_a_valid_result_or_a_value_error(model, x):
    try:
        model.fit(x)
    except ValueError as error:
        refusal = str(error)
        assert any(
            why in refusal for why in ("empty", "missing", "0 feature", "one numeric", "counts")
        )
        return
    assert np.isfinite(model.score(x))
    assert_allclose(model.predict_proba(x).sum(axis=1), 1)
    assert model.predict(x).shape == (len(x),)


@pytest.mark.parametrize(
    ("model", "x", "message"),
    [
        (hmm.GaussianHMM(0), X, "n_states must be a whole number of at least 1"),
        (hmm.GaussianHMM(10**9), X, "above the limit of 256"),
        (hmm.GaussianHMM(2), [], "X is empty"),
        (hmm.GaussianHMM(2), [np.nan], "every sample of X is missing"),
        (hmm.GaussianHMM(2), [1, np.inf], r"X\[1\] is infinite"),
        (hmm.GaussianHMM(2), [-1e308, 1e308], "above the limit of 1e.300"),
        (hmm.GaussianHMM(2, fixed="means"), X, "no value is given"),
        (hmm.GaussianHMM(2, means=[1, 2, 3]), X, r"means must have the shape \(2, 1\)"),
        (hmm.GaussianHMM(2, covariances=[1, 0]), X, "must be positive"),
        (hmm.GaussianHMM(2, covariance_type="spherical"), X, "covariance_type must be one of"),
        (hmm.GaussianHMM(2, covariance_type="full"), np.ones((3, 900)), "the limit of 64"),
        (hmm.GaussianHMM(2, topology=[[1, 1], [0, 0]]), X, "no transition from state 1"),
        (hmm.GaussianHMM(topology="left_right", transmat=sticky(2, 0.5)), X, "does not allow"),
        (hmm.PoissonHMM(2), [1, 2.5], "has 2.5 at position 1"),
        (hmm.CategoricalHMM(2, symbols="ab"), TEXT, "'c' is not one that the model knows"),
        (hmm.MixedHMM(2, counts="cont"), FRAME, "'cont', which the data do not have"),
        (hmm.VariationalHMM(2, transmat=np.eye(2)), X, "takes priors"),
    ],
)
def test_bad_input_is_named(model, x, message):
    with pytest.raises(ValueError, match=message):
        model.fit(x)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"states": STATES[1:]}, "states has 899 entries"),
        ({"states": STATES + 0.5}, r"states\[0\] is 0.5"),
        ({"states": STATES}, "holds the state 2, but n_states is 2"),
        ({"lengths": [400, 400]}, "sum to 900"),
        ({"y": [400, 500]}, "pass lengths as lengths="),
    ],
)
def test_bad_labels_and_lengths_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        hmm.GaussianHMM(2).fit(X, **options)


@pytest.mark.parametrize("kind", [hmm.VariationalHMM, hmm.HybridHMM])
@pytest.mark.parametrize("n_repeats", [1, 50])
def test_a_variational_model_keeps_what_is_fixed_and_takes_back_its_estimates(kind, n_repeats):
    states = np.tile(np.repeat([0, 1, 0, 1], 100), n_repeats)
    x = 8 * states + np.random.default_rng(0).normal(size=len(states))
    chain = {"startprob": [0.3, 0.7], "transmat": [[0.9, 0.1], [0.2, 0.8]]}
    for name, value in chain.items():
        model = kind(fixed=name, **{name: value}).fit(x)
        assert getattr(model, f"{name}_").tolist() == value
        assert np.diff(model.history_).min() > -1e-6
        np.testing.assert_allclose(np.sort(model.means_.ravel()), [0, 8], atol=0.3)
    copy = kind.from_params(model.startprob_, model.transmat_, model.means_, model.covariances_)
    assert type(copy) is kind
    assert copy.score(x) == pytest.approx(model.score(x), rel=1e-12)
