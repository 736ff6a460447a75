import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tsdisc.hmm import MarkovChain

# The Land of Oz, from Kemeny and Snell
OZ = MarkovChain.from_params(
    [[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]], states=["rain", "nice", "snow"]
)


def test_steps_are_counted_within_sequences_and_not_across_missing_labels():
    chain = MarkovChain().fit([np.array(["a", "a", "b", None, "a"]), np.array(["b", "b", "a"])])
    assert chain.states_.tolist() == ["a", "b"]
    assert_array_equal(chain.counts_, [[1, 1], [1, 1]])
    assert_array_equal(chain.startprob_, [0.5, 0.5])
    assert_array_equal(MarkovChain().fit([0, 0, -1, 1, 1]).counts_, np.eye(2))


def test_no_step_spans_a_hole_in_time():
    stamps = pd.to_datetime([*range(20), *range(9000, 9020)], unit="m")
    assert_array_equal(
        MarkovChain().fit(pd.Series(np.repeat([0, 1], 20), stamps)).counts_, 19 * np.eye(2)
    )


def test_a_state_seen_only_at_the_end_stays_unless_there_is_a_pseudocount():
    assert_array_equal(MarkovChain().fit([0, 0, 1]).transmat_, [[0.5, 0.5], [0, 1]])
    assert_array_equal(MarkovChain(pseudocount=1).fit([0, 0, 1]).transmat_, np.full((2, 2), 0.5))


def test_the_land_of_oz():
    assert_allclose(OZ.transitions(2)[0], [0.4375, 0.1875, 0.375])
    assert_array_equal(OZ.transitions(0), np.eye(3))
    assert_allclose(OZ.evolve("nice", 3), [OZ.transitions(t)[1] for t in range(4)])
    assert_allclose(OZ.stationary(), [0.4, 0.2, 0.4])
    assert_allclose(OZ.evolve(OZ.stationary(), 5)[-1], OZ.stationary())
    assert_allclose(OZ.dwell_times(), [2, 1, 2])
    assert_allclose(OZ.hitting_times("snow"), [10 / 3, 8 / 3, 0])


def test_a_reducible_chain_weighs_its_closed_sets_by_the_start():
    still = MarkovChain.from_params(np.eye(2), startprob=[0.3, 0.7])
    assert_allclose(still.stationary(), [0.3, 0.7])
    assert_array_equal(still.dwell_times(), np.inf)
    fork = MarkovChain.from_params(
        [[0.2, 0.2, 0.6, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]], startprob=[1, 0, 0, 0]
    )
    assert_allclose(fork.stationary(), [0, 0.25, 0.375, 0.375])
    assert_array_equal(fork.hitting_times(3), [np.inf, np.inf, 1, 0])


def test_rates_below_the_rounding_of_one_stay_accurate():
    chain = MarkovChain.from_params([[1, 1e-20], [3e-20, 1]])
    assert_allclose(chain.stationary(), [0.75, 0.25])
    assert_allclose(chain.hitting_times(1), [1e20, 0])


def test_samples_follow_the_chain():
    fitted = MarkovChain().fit(OZ.sample(50_000))
    assert fitted.states_.tolist() == ["nice", "rain", "snow"]
    assert_allclose(fitted.transmat_, OZ.transmat_[np.ix_([1, 0, 2], [1, 0, 2])], atol=0.015)
    absorbed = MarkovChain.from_params([[0, 1], [0, 1]], startprob=[1, 0])
    assert absorbed.sample(4).tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: OZ.hitting_times("fog"), "'fog' is not one"),
        (lambda: OZ.hitting_times(None), "None is not a state"),
        (lambda: OZ.evolve([0.5, 0.1, 0.1], 2), "start sums to 0.7"),
        (lambda: MarkovChain().fit([-1, -1]), "every label of X is missing"),
        (lambda: MarkovChain().fit(np.arange(5000)), "above the limit of 2048"),
        (lambda: MarkovChain.from_params(np.eye(2), states=["a", "a"]), "2 different states"),
        (lambda: MarkovChain().stationary(), "not fitted"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
