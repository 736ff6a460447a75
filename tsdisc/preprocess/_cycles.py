"""Find periodic parts and take them out. Periods count typical steps; holes keep their length."""

import math
from typing import Any, NamedTuple

import numpy as np

from tsdisc._checks import check_count, check_number
from tsdisc._optional import require
from tsdisc._series import Series, as_series
from tsdisc._series.axis import is_plain_number
from tsdisc._threads import detached
from tsdisc._transformer import SeriesTransformer, in_user_shape
from tsdisc._typing import Floats
from tsdisc.preprocess._pieces import (
    bridged,
    centre_and_scale,
    flipped,
    map_pieces,
    newest_first,
    sequences,
)

PADDING = 4  # of the FFT, so that a parabola fits the top of a peak
MOST_STEPS_PER_SAMPLE = 100


class Periods(NamedTuple):
    periods: Floats  # in typical steps, strongest first
    shares: Floats  # of the variance about a straight line


def dominant_periods(x: Any, n_periods: int = 3, *, time: Any = None) -> Periods:
    """The strongest periods of one series that repeat at least twice in it.

    Each is the highest peak of the spectrum once those before it have been subtracted. There are
    fewer than `n_periods` if nothing is left. A small share means that a period may be noise.
    """
    series = as_series(x, time=time)
    if series.is_list or series.n_variables > 1:
        raise ValueError("dominant_periods takes one series of one variable")
    series.check_observed()
    return _dominant(series, slice(None), 0, check_count("n_periods", n_periods))


class _CycleRemover(SeriesTransformer):
    """`transform` estimates the cycle afresh in each sequence, so it need not know the phase."""

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        series = as_series(X, name="X")
        removed = flipped(self.fit(series).removed_, newest_first(series))
        return self._output(series, series.values - removed)

    def inverse_transform(self, X: Any) -> Any:
        """Add back what was taken from the training data, whose length `X` must have."""
        series = self._like_training(X)
        if len(series) != len(self.removed_):
            raise ValueError(
                f"X has {len(series)} samples, but only the {len(self.removed_)} that fit saw "
                "can be restored"
            )
        return in_user_shape(series, series.values + flipped(self.removed_, newest_first(series)))

    def _fit(self, series: Series) -> None:
        self.removed_ = flipped(self._cycles(series), newest_first(series))

    def _transform(self, series: Series) -> Floats:
        return series.values - self._cycles(series)

    def _cycles(self, series: Series) -> Floats:
        def in_user_units(values: Floats, rows: slice, column: int) -> Floats:
            centre, scale = centre_and_scale(values)
            return scale * self._cycle((values - centre) / scale, _steps(series, rows), column)

        return map_pieces(in_user_units, series, sequences(series))

    def _cycle(self, values: Floats, steps: Floats, column: int) -> Floats:
        raise NotImplementedError


class RemovePeriods(_CycleRemover):
    """Subtracts the sine waves that fit best. The mean and any trend stay.

    Args:
        periods: A period or a list of them, in steps or as durations such as "1d". None takes the
            `n_periods` dominant ones of each column, in the longest training sequence.
        n_harmonics: Also remove period / 2, ..., period / n_harmonics, for a cycle that is no sine.

    Attributes:
        periods_: The periods of each column, in steps.
        removed_: What was subtracted from the training data.
    """

    def __init__(self, periods: Any = None, *, n_periods: int = 1, n_harmonics: int = 1) -> None:
        self.periods = periods
        self.n_periods = n_periods
        self.n_harmonics = n_harmonics

    def _fit(self, series: Series) -> None:
        check_count("n_harmonics", self.n_harmonics, most=100)
        series.check_observed("X")
        columns = range(series.n_variables)
        if self.periods is None:
            count = check_count("n_periods", self.n_periods)
            rows = slice(*max(sequences(series), key=np.ptp))
            self.periods_ = [_dominant(series, rows, column, count).periods for column in columns]
        else:
            given = self.periods if np.ndim(self.periods) else [self.periods]
            self.periods_ = [np.array([_in_steps(series, p) for p in given]) for _ in columns]
        super()._fit(series)

    def _cycle(self, values: Floats, steps: Floats, column: int) -> Floats:
        longest = max(self.periods_[column], default=0)
        if steps[-1] + 1 < longest:  # part of a wave cannot be told from a level or a trend
            raise ValueError(
                f"a sequence of {len(steps)} samples is shorter than the period of {longest:g}"
            )
        harmonics = np.outer(np.arange(1, self.n_harmonics + 1), 1 / self.periods_[column])
        return _fit_waves(values, steps, np.unique(harmonics[harmonics <= 0.5]))[0]


class RemoveSeason(_CycleRemover):
    """Subtracts the seasonal part that statsmodels' STL finds, whose shape may change over time.

    Args:
        period: In samples, or a duration. None takes the dominant period of the first column.
        detrend: Subtract STL's trend as well, all but its mean.
        robust: Give outliers less weight.

    Attributes:
        period_: The period in samples.
        removed_: What was subtracted from the training data.
    """

    def __init__(self, period: Any = None, *, detrend: bool = False, robust: bool = False) -> None:
        self.period = period
        self.detrend = detrend
        self.robust = robust

    def _fit(self, series: Series) -> None:
        series.check_observed("X")
        if self.period is None:
            found = _dominant(series, slice(*max(sequences(series), key=np.ptp)), 0, 1).periods
            if len(found) == 0:
                raise ValueError(f"no period was found in the {len(series)} samples; pass period=")
        self.period_ = round(found[0] if self.period is None else _in_steps(series, self.period))
        super()._fit(series)

    def _cycle(self, values: Floats, steps: Floats, column: int) -> Floats:
        grid = _on_grid(values, steps)
        if len(grid) < 2 * self.period_:
            raise ValueError(
                f"STL needs two periods of {self.period_}, but there are {len(grid)} samples"
            )
        stl = require("statsmodels.tsa.seasonal", "ml").STL
        # The long smoothers are evaluated ten times a period, or time would grow with the period.
        jump = math.ceil(self.period_ / 10)
        options = {"robust": self.robust, "trend_jump": jump, "low_pass_jump": jump}
        parts = stl(_bridged_by_phase(grid, self.period_), self.period_, **options).fit()
        cycle = parts.seasonal + (parts.trend - parts.trend.mean() if self.detrend else 0)
        return cycle[np.rint(steps).astype(np.intp)]


def _in_steps(series: Series, period: Any) -> float:
    if not is_plain_number(period):
        period = series._in_axis_units("period", period) / series.step
    return check_number("period", period, least=2)


def _steps(series: Series, rows: slice) -> Floats:
    elapsed = series.elapsed[rows]
    return (elapsed - elapsed[0]) / series.step


def _on_grid(values: Floats, steps: Floats) -> Floats:
    """The mean of the samples nearest each whole step, or NaN."""
    if steps[-1] > MOST_STEPS_PER_SAMPLE * len(steps):
        raise ValueError("the time axis is nearly all holes; pass its stretches as a list")
    cells, seen = np.rint(steps).astype(np.intp), ~np.isnan(values)
    counts = np.bincount(cells, seen)
    return np.bincount(cells, np.nan_to_num(values)) / np.where(counts > 0, counts, np.nan)


def _bridged_by_phase(grid: Floats, period: int) -> Floats:
    """Gaps filled from the same phase of other cycles, which keeps the season's shape."""
    filled = grid.copy()
    for phase in np.unique(np.flatnonzero(np.isnan(grid)) % period):
        filled[phase::period] = bridged(grid[phase::period])
    return bridged(filled)


def _fit_waves(values: Floats, steps: Floats, frequencies: Floats) -> tuple[Floats, Floats]:
    """The waves, and the straight line under them, of least squared error."""
    angles = np.outer(2 * np.pi * frequencies, steps)
    basis = np.vstack(
        [np.ones(len(steps)), steps / (steps[-1] or 1), np.cos(angles), np.sin(angles)]
    )
    seen = ~np.isnan(values)
    used = basis if seen.all() else basis[:, seen]
    weights = np.linalg.lstsq(used @ used.T, used @ values[seen], rcond=1e-10)[0]
    return weights[2:] @ basis[2:], weights[:2] @ basis[:2]


def _dominant(series: Series, rows: slice, column: int, n_periods: int) -> Periods:
    values, steps = series.values[rows, column].astype(np.float64), _steps(series, rows)
    periods: list[float] = []
    shares: list[float] = []
    if steps[-1] >= 3 and not np.isnan(values).all():
        centre, scale = centre_and_scale(values)
        rest = (values - centre) / scale
        rest -= _fit_waves(rest, steps, np.empty(0))[1]
        total = left = np.nansum(rest**2)
        while len(periods) < n_periods and left > 1e-10 * total + 1e-20 * len(rest):
            frequency = _highest_peak(np.nan_to_num(_on_grid(rest, steps)))
            if frequency is None:
                break
            rest -= np.add(*_fit_waves(rest, steps, np.array([frequency])))
            before, left = left, np.nansum(rest**2)
            periods.append(1 / frequency)
            shares.append((before - left) / total)
    order = np.argsort(shares)[::-1]
    return Periods(np.array(periods)[order], np.array(shares)[order])


def _highest_peak(grid: Floats) -> float | None:
    """In cycles a step, to a small part of the FFT's spacing."""
    from scipy.fft import next_fast_len, rfft

    size = 2 * next_fast_len(PADDING * len(grid) // 2, real=True)
    tapered = grid * np.hanning(len(grid) + 2)[1:-1]
    heights = np.abs(detached(lambda: rfft(tapered, size), size))
    heights = np.append(heights, heights[-2])  # the spectrum mirrors at half a cycle a step
    lowest = math.floor(2 * size / len(grid))
    inner = heights[lowest:-1]
    peaks = lowest + np.flatnonzero(
        (inner > heights[lowest - 1 : -2]) & (inner >= heights[lowest + 1 :])
    )
    if len(peaks) == 0:
        return None
    top = peaks[np.argmax(heights[peaks])]
    below, at, above = np.log(heights[top - 1 : top + 2] + 1e-300)
    return float(top + (below - above) / (2 * (below - 2 * at + above))) / size
