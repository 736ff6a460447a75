"""Scores of a result against the truth, which is always the first argument."""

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
    "confusion_matrix",
    "matched_accuracy",
    "normalized_mutual_information",
    "purity",
    "rand_index",
]
