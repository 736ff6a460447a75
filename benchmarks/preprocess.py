"""Preprocessing steps against pandas and SciPy, on 10^6 samples."""

from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd

from tsdisc import datasets, preprocess

X = datasets.enduring_states(10**6, 5).values


def same_inside(ours: Any, theirs: Any) -> bool:
    """The libraries differ in how they treat the two ends."""
    return bool(np.allclose(ours[500:-500], np.asarray(theirs)[500:-500], equal_nan=True))


def smoothing(_: Path) -> None:
    from scipy import ndimage, signal

    for window in (5, 101):
        rolling = pd.Series(X).rolling(window, center=True)
        peers: dict[Any, dict[str, harness.Call]] = {
            preprocess.MovingAverage: {
                "pandas": rolling.mean,
                "SciPy": partial(ndimage.uniform_filter1d, X, window),
            },
            preprocess.RunningMedian: {
                "pandas": rolling.median,
                "SciPy": partial(ndimage.median_filter, X, window),
            },
            preprocess.SavitzkyGolay: {"SciPy": partial(signal.savgol_filter, X, window, 2)},
        }
        for step, calls in peers.items():
            ours = partial(step(window).fit_transform, X)
            harness.compare(f"{step.__name__}({window})", ours, calls, agree=same_inside)


def gaps(_: Path) -> None:
    rng = np.random.default_rng(0)
    x = pd.Series(np.where(rng.random(len(X)) < 0.1, np.nan, X))
    for method, peer in (("linear", x.interpolate), ("forward", x.ffill)):
        ours = partial(preprocess.FillGaps(method).fit_transform, x)
        harness.compare(f"FillGaps({method!r})", ours, {"pandas": peer}, agree=same_inside)
    dated = pd.Series(X, pd.to_datetime(np.cumsum(rng.integers(1, 9, len(X))), unit="s"))
    harness.compare(
        "resample to 1 min",
        lambda: preprocess.resample(dated, "1min").values,
        {"pandas": lambda: dated.resample("1min").mean()},
    )


if __name__ == "__main__":
    harness.run(smoothing, gaps)
