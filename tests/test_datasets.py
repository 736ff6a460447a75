import numpy as np
import pytest

from tsdisc import datasets


def test_recordings():
    time, values = datasets.load_ventilation()
    assert (str(time[0]), values[0], values.shape) == ("2023-03-18T06:10:00", 0.465891, (4310,))
    assert datasets.load_ventilation(1).values.shape == (4303,)
    nile = datasets.load_nile()
    assert (nile.time[0], nile.time[-1], nile.values.mean()) == (1871, 1970, 919.35)
    seattle = datasets.load_seattle()
    assert seattle.values.shape == (1461, len(datasets.SEATTLE_VARIABLES))
    assert (str(seattle.time[1]), *seattle.values[1]) == ("2012-01-02", 10.9, 10.6, 2.8, 4.5)
    with pytest.raises(ValueError, match="unit"):
        datasets.load_ventilation(2)


@pytest.mark.parametrize("n_levels", [2, 7])
def test_enduring_states_match_their_truth(n_levels):
    x, labels, levels, outliers = datasets.enduring_states(20_000, n_levels, outlier_share=0.1)
    assert outliers.sum() == 2000
    means = [x[(labels == level) & ~outliers].mean() for level in range(n_levels)]
    np.testing.assert_allclose(means, levels, atol=0.1)
    stays = np.diff(np.flatnonzero(np.diff(labels)))
    assert (stays.min(), stays.max()) == (5, 50)


def test_one_level_and_one_sample():
    assert not datasets.enduring_states(100, 1).labels.any()
    assert datasets.enduring_states(1, 4).values.shape == (1,)


def test_a_walk_sums_its_noise():
    noise = datasets.white_noise(5000, scale=2, random_state=3)
    assert noise.std() == pytest.approx(2, rel=0.05)
    walk = datasets.random_walk(5000, scale=2, drift=-1, random_state=3)
    np.testing.assert_allclose(np.diff(walk, prepend=0), noise - 1, atol=1e-9)
