"""Agreement of two labellings of the same samples. Any value is a label, -1 and NaN included."""

from typing import Any, NamedTuple

import numpy as np

from tsdisc._series.values import is_several
from tsdisc._typing import Array, Ints

MOST_CONFUSION_CELLS = 10**8
MOST_DENSE_CELLS = 10**5


class Overlaps(NamedTuple):
    """The cells of the contingency table that are not empty, and its margins."""

    rows: Ints
    columns: Ints
    counts: Ints
    true_sizes: Ints
    found_sizes: Ints


def matched_accuracy(truth: Any, found: Any) -> float:
    """The share of samples that agree under the best one-to-one renaming of the found labels."""
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import csr_array, eye, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    rows, columns, counts, true_sizes, found_sizes = _overlaps(truth, found)
    if len(true_sizes) * len(found_sizes) <= MOST_DENSE_CELLS:
        table = np.zeros((len(true_sizes), len(found_sizes)))
        table[rows, columns] = counts
        return float(table[linear_sum_assignment(table, maximize=True)].sum() / counts.sum())
    # Each true label has a spare partner of weight 1, and real partners weigh 1 more than their
    # overlap, so a full matching exists and the table can stay sparse.
    real = csr_array((counts + 1.0, (rows.astype(np.int32), columns.astype(np.int32))))
    weights = hstack([real, eye(len(true_sizes))], format="csr")
    matches = min_weight_full_bipartite_matching(weights, maximize=True)
    return float((weights[matches].sum() - len(true_sizes)) / counts.sum())


def normalized_mutual_information(truth: Any, found: Any) -> float:
    """Mutual information over the mean of the two entropies; 1 if both labellings are constant."""
    overlaps = _overlaps(truth, found)
    entropies = _entropy(overlaps.true_sizes) + _entropy(overlaps.found_sizes)
    if entropies == 0:
        return 1.0
    return float(np.clip(2 - 2 * _entropy(overlaps.counts) / entropies, 0, 1))


def rand_index(truth: Any, found: Any) -> float:
    """The share of pairs of samples that both labellings put together, or both put apart."""
    in_both, in_truth, in_found, total = _pair_counts(truth, found)
    return (total - in_truth - in_found + 2 * in_both) / total if total else 1.0


def adjusted_rand_index(truth: Any, found: Any) -> float:
    """The Rand index, rescaled so that chance scores 0 and the same partition scores 1."""
    in_both, in_truth, in_found, total = _pair_counts(truth, found)
    room = total * (in_truth + in_found) - 2 * in_truth * in_found
    return 2 * (total * in_both - in_truth * in_found) / room if room else 1.0


def purity(truth: Any, found: Any) -> float:
    """The share of samples that belong to the commonest true label of their found group."""
    overlaps = _overlaps(truth, found)
    commonest = np.zeros_like(overlaps.found_sizes)
    np.maximum.at(commonest, overlaps.columns, overlaps.counts)
    return float(commonest.sum() / overlaps.counts.sum())


def confusion_matrix(truth: Any, found: Any) -> Ints:
    """Counts, with a row for each true label and a column for each found one, in sorted order.

    Where both are numbers or both are text, rows and columns run over the labels of either, so
    the matrix is square and its diagonal holds the agreements.
    """
    truth, found = _paired(truth, found)
    if _is_text(truth) == _is_text(found):
        rows, columns = np.split(_codes(np.concatenate([truth, found])), 2)
        height = width = int(max(rows.max(), columns.max())) + 1
    else:
        rows, columns = _codes(truth), _codes(found)
        height, width = int(rows.max()) + 1, int(columns.max()) + 1
    if height * width > MOST_CONFUSION_CELLS:
        raise ValueError(
            f"a {height} x {width} confusion matrix is above the limit of "
            f"{MOST_CONFUSION_CELLS:,} cells; are these labels, not measurements?"
        )
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)


def _overlaps(truth: Any, found: Any) -> Overlaps:
    rows, columns = map(_keys, _paired(truth, found))
    width = columns.max() + 1
    cells, counts = _tally(rows * width + columns)
    rows, columns = _codes(cells // width), _codes(cells % width)
    true_sizes, found_sizes = (np.bincount(c, counts).astype(np.int64) for c in (rows, columns))
    return Overlaps(rows, columns, counts, true_sizes, found_sizes)


def _pair_counts(truth: Any, found: Any) -> tuple[int, int, int, int]:
    """Pairs together in both, in the truth, in the found labels, and in all: Python integers."""
    overlaps = _overlaps(truth, found)

    def pairs(sizes: Ints) -> int:
        return int(np.sum(sizes * (sizes - 1) // 2))

    return (
        pairs(overlaps.counts),
        pairs(overlaps.true_sizes),
        pairs(overlaps.found_sizes),
        pairs(overlaps.counts.sum()),
    )


def _entropy(sizes: Ints) -> float:
    shares = np.sort(sizes) / sizes.sum()
    return float(-np.sum(shares * np.log(shares)))


def _paired(truth: Any, found: Any) -> tuple[Array, Array]:
    truth, found = _as_labels(truth, "truth"), _as_labels(found, "found")
    if len(truth) != len(found):
        raise ValueError(f"truth has {len(truth)} labels, but found has {len(found)}")
    return truth, found


def _as_labels(labels: Any, name: str) -> Array:
    array = np.concatenate(labels) if is_several(labels) else np.asarray(labels)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must hold one label for each sample, not the shape {array.shape}")
    return array


def _is_text(labels: Array) -> bool:
    if labels.dtype == object:
        return any(isinstance(label, str) for label in labels)
    return labels.dtype.kind in "SUT"


def _tally(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, none of them negative, and how often each occurs."""
    if keys.max() > len(keys):
        return np.unique(keys, return_counts=True)
    counts = np.bincount(keys)
    return np.flatnonzero(counts), counts[counts > 0]


def _codes(labels: Array) -> Ints:
    """Each label's rank among the distinct labels."""
    keys = _keys(labels)
    return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]


def _keys(labels: Array) -> Ints:
    """Small whole numbers from 0, in the order of the labels. Some may go unused."""
    if labels.dtype == object:
        return _object_codes(labels.tolist())
    if labels.dtype.kind in "bi" and int(labels.max()) - (least := int(labels.min())) <= len(
        labels
    ):
        keys = labels.astype(np.int64, copy=False)
        return keys - least if least else keys
    return np.unique(labels, return_inverse=True)[1].astype(np.int64, copy=False)


def _object_codes(labels: list[Any]) -> Ints:
    """Numbers come first, then the rest in the order of their text. Every NaN is one label."""

    def order(label: Any) -> tuple[bool, Any]:
        is_number = isinstance(label, int | float | np.number) and label == label
        return (False, label) if is_number else (True, str(label))

    orders = {label: order(label) for label in set(labels)}
    ranks = {key: rank for rank, key in enumerate(sorted(set(orders.values())))}
    return np.array([ranks[orders[label]] for label in labels], np.int64)
