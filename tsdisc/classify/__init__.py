"""Classifiers of whole series."""

from tsdisc.classify._forest import TimeSeriesForest
from tsdisc.classify._neighbors import KNeighbors

__all__ = ["KNeighbors", "TimeSeriesForest"]
