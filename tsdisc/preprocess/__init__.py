"""Steps to run before discretizing. Each is a transformer that fits in a scikit-learn Pipeline."""

from tsdisc.preprocess._cycles import Periods, RemovePeriods, RemoveSeason, dominant_periods
from tsdisc.preprocess._gaps import FillGaps
from tsdisc.preprocess._lags import Difference, Lag
from tsdisc.preprocess._resample import Resample, resample
from tsdisc.preprocess._smoothers import (
    FrameMean,
    MovingAverage,
    RunningMedian,
    SavitzkyGolay,
    TreeSmoother,
)

__all__ = [
    "Difference",
    "FillGaps",
    "FrameMean",
    "Lag",
    "MovingAverage",
    "Periods",
    "RemovePeriods",
    "RemoveSeason",
    "Resample",
    "RunningMedian",
    "SavitzkyGolay",
    "TreeSmoother",
    "dominant_periods",
    "resample",
]
