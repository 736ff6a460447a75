"""Discretizers that label each sample by the bin its value lies in."""

from tsdisc.binning._base import Binning
from tsdisc.binning._cuts import apply_cuts, gaussian_cuts
from tsdisc.binning._kmeans import KMeans1D
from tsdisc.binning._persist import Persist

__all__ = ["Binning", "KMeans1D", "Persist", "apply_cuts", "gaussian_cuts"]
