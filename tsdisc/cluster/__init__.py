"""Clusters of whole series, and scores for them."""

from tsdisc.cluster._hierarchy import Agglomerative, Divisive
from tsdisc.cluster._medoids import KMedoids
from tsdisc.cluster._scores import dunn_index, silhouette
from tsdisc.metrics import adjusted_rand_index, confusion_matrix, purity, rand_index

__all__ = [
    "Agglomerative",
    "Divisive",
    "KMedoids",
    "adjusted_rand_index",
    "confusion_matrix",
    "dunn_index",
    "purity",
    "rand_index",
    "silhouette",
]
