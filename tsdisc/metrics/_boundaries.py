"""Agreement of two sets of breaks. A break is the first position of any segment but the first.

`truth` is one set of breaks, or a list or dict of sets, one for each annotator; scores are then
averaged over annotators, as in the Turing change point benchmark.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tsdisc._checks import check_count, check_number
from tsdisc._series import as_floats
from tsdisc._typing import Ints


def boundary_precision(
    truth: Any, found: Any, *, margin: float = 5, count_start: bool = False
) -> float:
    """The share of found breaks with a true one of their own within `margin` samples.

    `count_start` adds position 0 to every set, as the Turing benchmark does. 1 if none was found.
    """
    marked = _union(*_annotations(truth, count_start))
    return _share_matched(_as_breaks(found, "found", count_start), marked, margin)


def boundary_recall(
    truth: Any, found: Any, *, margin: float = 5, count_start: bool = False
) -> float:
    """The share of true breaks with a found one of their own within `margin`; 1 if none is true."""
    found = _as_breaks(found, "found", count_start)
    shares = [_share_matched(breaks, found, margin) for breaks in _annotations(truth, count_start)]
    return float(np.mean(shares))


def boundary_f1(truth: Any, found: Any, *, margin: float = 5, count_start: bool = False) -> float:
    """The harmonic mean of `boundary_precision` and `boundary_recall`."""
    precision = boundary_precision(truth, found, margin=margin, count_start=count_start)
    recall = boundary_recall(truth, found, margin=margin, count_start=count_start)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def cover(truth: Any, found: Any, n_samples: int) -> float:
    """Each true segment's best Jaccard overlap with a found one, averaged by length."""
    found_edges = _edges(_as_breaks(found, "found"), n_samples)
    scores = []
    for breaks in _annotations(truth):
        true_edges = _edges(breaks, n_samples)
        # Two segments overlap in exactly one piece of the common refinement.
        pieces = _union(true_edges, found_edges)
        i, j = (np.searchsorted(e, pieces[:-1], "right") - 1 for e in (true_edges, found_edges))
        lengths, shared = np.diff(true_edges), np.diff(pieces)
        best = np.zeros(len(lengths))
        np.maximum.at(best, i, shared / (lengths[i] + np.diff(found_edges)[j] - shared))
        scores.append(lengths @ best / n_samples)
    return float(np.mean(scores))


def hausdorff_distance(truth: Any, found: Any) -> float:
    """The furthest that any break lies from the other set; infinite if only one set is empty."""
    found = _as_breaks(found, "found")
    distances = [max(_furthest(b, found), _furthest(found, b)) for b in _annotations(truth)]
    return float(np.mean(distances))


def merge_precision(truth: Any, found: Any, n_samples: int, *, n_bins: int) -> float:
    """Of the pairs of adjacent equal bins that were merged, the share that should have been.

    A break parts the pair whose common edge is nearest. Merging everything scores well here, so
    quote `boundary_f1` too.
    """
    should, were = _merges(truth, found, n_samples, n_bins)
    return float(should[:, were].mean()) if were.any() else 1.0


def merge_recall(truth: Any, found: Any, n_samples: int, *, n_bins: int) -> float:
    """Of the pairs of adjacent equal bins that should have been merged, the share that were."""
    should, were = _merges(truth, found, n_samples, n_bins)
    return float(np.mean([were[pairs].mean() if pairs.any() else 1.0 for pairs in should]))


def _merges(truth: Any, found: Any, n_samples: int, n_bins: int) -> tuple[Any, Any]:
    n_bins = check_count("n_bins", n_bins, most=check_count("n_samples", n_samples))

    def merged(breaks: Ints) -> Any:
        nearest = np.rint(_edges(breaks, n_samples) * (n_bins / n_samples))
        return np.isin(np.arange(1, n_bins), nearest, invert=True)

    return np.array([merged(b) for b in _annotations(truth)]), merged(_as_breaks(found, "found"))


def _share_matched(breaks: Ints, partners: Ints, margin: float) -> float:
    """On a line, giving each break the earliest free partner in reach matches the most."""
    margin = check_number("margin", margin)
    free, n_matched = partners[::-1].tolist(), 0
    for position in breaks.tolist():
        while free and free[-1] < position - margin:
            free.pop()
        if free and free[-1] <= position + margin:
            free.pop()
            n_matched += 1
    return n_matched / len(breaks) if len(breaks) else 1.0


def _furthest(breaks: Ints, others: Ints) -> float:
    padded = np.concatenate([[-np.inf], others, [np.inf]])
    after = np.searchsorted(padded, breaks)
    return float(np.minimum(padded[after] - breaks, breaks - padded[after - 1]).max(initial=0))


def _edges(breaks: Ints, n_samples: int) -> Ints:
    if check_count("n_samples", n_samples) < breaks.max(initial=0):
        raise ValueError(f"the break at {breaks.max()} lies beyond the {n_samples} samples")
    return _union(breaks, np.array([0, n_samples]))


def _annotations(truth: Any, count_start: bool = False) -> list[Ints]:
    sets = list(truth.values()) if isinstance(truth, Mapping) else truth
    sets = sets if isinstance(sets, np.ndarray) and sets.ndim else list(sets)
    if len(sets) == 0 or np.ndim(sets[0]) == 0:
        sets = [sets]
    return [_as_breaks(breaks, "truth", count_start) for breaks in sets]


def _as_breaks(breaks: Any, name: str, count_start: bool = False) -> Ints:
    positions = as_floats(breaks, name)
    is_position = np.isfinite(positions) & (positions >= 0) & (positions == np.rint(positions))
    if positions.ndim != 1 or not is_position.all():
        raise ValueError(f"{name} must be a list of positions: whole numbers from 0")
    inner = _union(positions[positions > 0].astype(np.int64))
    return np.append(0, inner) if count_start else inner


def _union(*sets: Ints) -> Ints:
    """NumPy's own hashes the positions, which is slow on sets that are sorted already."""
    merged = np.sort(np.concatenate(sets), kind="stable")
    return np.delete(merged, np.flatnonzero(merged[1:] == merged[:-1]))
