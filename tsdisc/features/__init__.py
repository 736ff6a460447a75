"""Statistics of one series, and tables of features of many."""

from tsdisc.features._extract import SeriesFeatures, extract
from tsdisc.features._levels import level_features
from tsdisc.features._statistics import CrossCorrelation, acf, cross_correlation, pacf, summary
from tsdisc.features._table import FeatureTable

__all__ = [
    "CrossCorrelation",
    "FeatureTable",
    "SeriesFeatures",
    "acf",
    "cross_correlation",
    "extract",
    "level_features",
    "pacf",
    "summary",
]
