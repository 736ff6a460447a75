"""The `smooth=` option: a name, a (name, window) pair or a preprocessing step."""

from dataclasses import replace
from typing import Any

from tsdisc import preprocess
from tsdisc._checks import check_choice
from tsdisc._estimator import clone
from tsdisc._series import Series, check_finite
from tsdisc._transformer import SeriesTransformer

SMOOTHERS = {
    "mean": preprocess.MovingAverage,
    "median": preprocess.RunningMedian,
    "savgol": preprocess.SavitzkyGolay,
    "paa": preprocess.FrameMean,
    "tree": preprocess.TreeSmoother,
}


def fit_smoother(series: Series, smooth: Any) -> SeriesTransformer:
    """The fitted step that `smooth` stands for. Keep it to treat new data in the same way."""
    if isinstance(smooth, str):
        smooth = (smooth,)
    if isinstance(smooth, tuple | list) and len(smooth) in (1, 2):
        smooth = SMOOTHERS[check_choice("smooth", smooth[0], SMOOTHERS)](*smooth[1:])
    if not isinstance(smooth, SeriesTransformer) or isinstance(smooth, preprocess.Resample):
        raise ValueError(
            "smooth must be a name such as 'median', a pair such as ('median', 9), or a step of "
            f"tsdisc.preprocess that keeps the samples, not {smooth!r}"
        )
    return smooth if smooth.__sklearn_is_fitted__() else clone(smooth).fit(series)


def smooth_series(series: Series, smooth: Any) -> Series:
    """`series` with smoothed values, on the same axis. None leaves it as it is."""
    if smooth is None:
        return series
    step = fit_smoother(series, smooth)
    values = step._transform(step._like_training(series))
    if values.shape != series.values.shape:
        raise ValueError(f"smooth={smooth!r} changes the number of variables")
    values = values.astype(float, copy=False)
    return replace(series, values=values, has_missing=check_finite(values, "the smoothed x"))
