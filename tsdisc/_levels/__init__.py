"""The default method of `discretize`: fit too many states, then merge those that are one level."""

from tsdisc._levels.estimator import LevelHMM

__all__ = ["LevelHMM"]
