"""Cut the time axis into stretches in which a series behaves alike."""

from tsdisc.segmentation._base import Segmenter
from tsdisc.segmentation._greedy import GMerg, SMerg
from tsdisc.segmentation._optmerg import OptMerg
from tsdisc.segmentation._partition import OptimalPartition, RegressionTree
from tsdisc.segmentation._saxmerg import SAXMerg
from tsdisc.segmentation._stmerg import StMerg

__all__ = [
    "GMerg",
    "OptMerg",
    "OptimalPartition",
    "RegressionTree",
    "SAXMerg",
    "SMerg",
    "Segmenter",
    "StMerg",
]
