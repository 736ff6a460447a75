"""Distances between whole series."""

from tsdisc.distance._dtw import Alignment, dtw, dtw_path
from tsdisc.distance._matches import dtw_matches
from tsdisc.distance._pairwise import Neighbors, nearest, pairwise

__all__ = ["Alignment", "Neighbors", "dtw", "dtw_matches", "dtw_path", "nearest", "pairwise"]
