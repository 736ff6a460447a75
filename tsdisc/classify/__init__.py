"""Classifiers of whole series."""

from tsdisc.classify._forest import TimeSeriesForest
from tsdisc.classify._hmm import HMMClassifier
from tsdisc.classify._neighbors import KNeighbors

__all__ = ["HMMClassifier", "KNeighbors", "TimeSeriesForest"]
