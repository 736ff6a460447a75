"""Neighbourhoods from a partition tree."""

from dataclasses import dataclass

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_number
from tsdisc._typing import Floats, Ints
from tsdisc.segmentation._bins import Bins
from tsdisc.segmentation._merging import Merging, Verdict, ranked_by_merging

SPARE = 4  # nodes opened for each segment that is asked for
SUMS_IN_A_CALL = 2 * 10**8


@dataclass(eq=False, repr=False, kw_only=True)
class OptMerg(Merging):
    """Split the bins into a tree by a dynamic programme, and keep its alike nodes whole.

    The programme is cubic in the number of bins and minimises no single cost; `OptimalPartition`
    does.

    Args:
        n_segments: Open the lowest-scoring nodes, four for each segment, and join the most similar
            neighbours down to this count. A score compares two single bins, so it is noisy.
        threshold: A node whose score exceeds this is one neighbourhood.

    The other arguments are those of `SMerg`.

    Attributes:
        tree_: A row for each node, parents first: its first bin, the first bin of its right child,
            and the bin after its last. Each unbroken stretch has its own root. `bin_edges_[tree_]`
            gives positions.
        node_scores_: The similarity, exp(-distance), of the two bins at each node's split.
    """

    _most_bins = 10_000

    threshold: float = 0.8

    def _judge(self, bins: Bins, stretches: list[slice]) -> list[Verdict]:
        threshold = check_number("threshold", self.threshold, most=1)
        trees, scores, verdicts = [], [], []
        for part in stretches:
            distances = bins[part].adjacent_distances()
            tree, parents = _partition_tree(distances)
            at = tree[:, 1] - 1
            # A node is reached only once those above it are open.
            least = distances[at]
            for node, parent in enumerate(parents.tolist()):
                least[node] = min(least[node], least[parent])
            is_break = np.zeros(len(at), bool)
            if self.n_segments is None:
                is_break[at] = np.exp(-least) <= threshold
            else:
                is_break[np.argsort(-distances, kind="stable")[: SPARE * self.n_segments]] = True
            trees.append(tree + part.start)
            scores.append(np.exp(-distances[at]))
            verdicts.append(ranked_by_merging(bins[part], is_break))
        self.tree_, self.node_scores_ = np.concatenate(trees), np.concatenate(scores)
        return verdicts


def _partition_tree(distances: Floats) -> tuple[Ints, Ints]:
    """The rows of `tree_`, and the row of each one's parent; the root is its own."""
    n = len(distances) + 1
    sim, split = np.empty((n, n)), np.empty((n, n), np.int16)
    per_call = max(1, SUMS_IN_A_CALL // n**2)
    for first in range(0, n, per_call):
        _kernels.segment_partition_tree.fill_columns(
            distances, sim, split, np.empty(n), np.empty(n), first, min(first + per_call, n)
        )
    nodes: list[tuple[int, int, int, int]] = []
    waiting = [(0, n, 0)]
    while waiting:
        start, stop, parent = waiting.pop()
        if stop - start > 1:
            at = split.item(start, stop - 1) + 1
            waiting += [(at, stop, len(nodes)), (start, at, len(nodes))]
            nodes.append((start, at, stop, parent))
    table = np.array(nodes, np.int64).reshape(-1, 4)
    return table[:, :3], table[:, 3]
