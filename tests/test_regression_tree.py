import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from tsdisc.segmentation import RegressionTree


@pytest.mark.parametrize(("n_variables", "size"), [(1, 1), (1, 7), (3, 2)])
def test_splits_match_a_best_first_tree_on_time(cpu_level, n_variables, size):
    x = np.random.default_rng(size).normal(size=(300, n_variables)).cumsum(axis=0)
    peer = DecisionTreeRegressor(max_leaf_nodes=12, min_samples_leaf=size)
    nodes = peer.fit(np.arange(300)[:, None], x).tree_
    expected = np.sort(np.ceil(nodes.threshold[nodes.feature == 0]))
    assert RegressionTree(12, min_duration=size).fit(x).breaks_.tolist() == expected.tolist()
