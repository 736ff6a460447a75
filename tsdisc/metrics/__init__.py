"""Scores of a result against the truth, which is always the first argument."""

from tsdisc.metrics._boundaries import (
    boundary_f1,
    boundary_precision,
    boundary_recall,
    cover,
    hausdorff_distance,
    merge_precision,
    merge_recall,
)
from tsdisc.metrics._labels import (
    adjusted_rand_index,
    confusion_matrix,
    matched_accuracy,
    normalized_mutual_information,
    purity,
    rand_index,
)

__all__ = [
    "adjusted_rand_index",
    "boundary_f1",
    "boundary_precision",
    "boundary_recall",
    "confusion_matrix",
    "cover",
    "hausdorff_distance",
    "matched_accuracy",
    "merge_precision",
    "merge_recall",
    "normalized_mutual_information",
    "purity",
    "rand_index",
]
