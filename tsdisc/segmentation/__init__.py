"""Cut the time axis into stretches in which a series behaves alike."""

from tsdisc.segmentation._base import Segmenter
from tsdisc.segmentation._tree import RegressionTree

__all__ = ["RegressionTree", "Segmenter"]
