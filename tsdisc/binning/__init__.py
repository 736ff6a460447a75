"""Discretizers that label each sample by the bin its value lies in."""

from tsdisc.binning._base import Binning
from tsdisc.binning._cuts import apply_cuts, gaussian_cuts
from tsdisc.binning._equal_frequency import EqualFrequency
from tsdisc.binning._kmeans import KMeans1D
from tsdisc.binning._mdl import MDLHistogram
from tsdisc.binning._mixture import MixtureBinning
from tsdisc.binning._persist import Persist
from tsdisc.binning._simple import EqualWidth, FixedCuts, SAXBinning
from tsdisc.binning._single_link import SingleLink

__all__ = [
    "Binning",
    "EqualFrequency",
    "EqualWidth",
    "FixedCuts",
    "KMeans1D",
    "MDLHistogram",
    "MixtureBinning",
    "Persist",
    "SAXBinning",
    "SingleLink",
    "apply_cuts",
    "gaussian_cuts",
]
