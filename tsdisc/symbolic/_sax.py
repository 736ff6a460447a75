"""Symbolic aggregate approximation."""

import math
from string import ascii_lowercase
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tsdisc._checks import check_count
from tsdisc._series import as_series
from tsdisc._series.values import is_pandas
from tsdisc._series_estimator import SeriesEstimator
from tsdisc._transformer import Transformer
from tsdisc._typing import Array, Floats, Ints
from tsdisc.binning._cuts import bin_labels, gaussian_cuts
from tsdisc.symbolic._paa import frame_means, whole_series
from tsdisc.symbolic._words import as_symbols, check_alphabet, to_words


class Windows(NamedTuple):
    starts: Ints  # the first position of each window
    symbols: Ints  # (windows, word_length)

    @property
    def words(self) -> Array:
        return to_words(self.symbols) if len(self.symbols) else np.empty(0, str)


class SAX(Transformer, SeriesEstimator):
    """Each series as a word: its z-scores, averaged over frames and cut at Gaussian quantiles.

    Takes one series, an array (series, time[, variables]) or a list of series of any lengths.
    Symbols count from 0; a frame with no sample gets -1 and a flat series the middle symbol.
    Nothing is learned, so every method works without `fit`.

    Args:
        standardize: False takes the values to be z-scores already.

    Attributes:
        cuts_: The cuts, in z-scores.
        length_: The length of the series that `fit` saw, or None if they differed.
    """

    def __init__(
        self,
        word_length: int = 8,
        alphabet_size: int = 4,
        *,
        standardize: bool = True,
        n_jobs: int = 1,
    ) -> None:
        self.word_length = word_length
        self.alphabet_size = alphabet_size
        self.standardize = standardize
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        check_count("word_length", self.word_length)
        values = whole_series(X, "X")
        self.cuts_ = gaussian_cuts(check_alphabet(self.alphabet_size))
        self.length_ = None if isinstance(values, list) else values.shape[min(values.ndim - 1, 1)]
        self._note_length(self.length_ if getattr(values, "ndim", None) == 2 else None)
        return self

    def transform(self, X: Any) -> Any:
        """The symbols, which take the place of the time axis."""
        symbols = self._symbols(whole_series(X, "X"))
        if symbols.ndim != 2:
            return symbols
        self._check_length(X, getattr(X, "shape", (0, 0))[1])
        return self._in_container(symbols, X.index if is_pandas(X) else None)

    def words(self, X: Any) -> Any:
        """Each series as text, such as "abca": a `str` for one, an array for many."""
        check_count("alphabet_size", self.alphabet_size, most=len(ascii_lowercase))
        symbols = self._symbols(whole_series(X, "X"))
        return to_words(symbols.transpose(0, 2, 1) if symbols.ndim == 3 else symbols)

    def sliding(self, x: Any, window: Any, *, step: int = 1, reduce: bool = False) -> Windows:
        """A word for each window of one series, oldest first. No window spans a hole in time.

        `window` is a count of samples, or a duration if `x` has dates. `reduce` keeps only the
        first of each run of equal words (numerosity reduction).
        """
        series = as_series(x)
        if series.is_list or series.n_variables > 1:
            raise ValueError("sliding takes one series of one variable")
        window, step = series.samples_in("window", window), check_count("step", step)
        if window > len(series):
            raise ValueError(f"window is {window}, but x has only {len(series)} samples")
        values = np.ascontiguousarray(series.values[:, 0], np.float64)
        starts = [np.empty(0, np.int64)]
        symbols = [np.empty((0, check_count("word_length", self.word_length)), np.int64)]
        for start, stop in series.spans[np.diff(series.spans)[:, 0] >= window]:
            found = self._symbols(sliding_window_view(values[start:stop], window)[::step])
            kept = np.append(True, (found[1:] != found[:-1]).any(1)) if reduce else slice(None)
            starts.append(np.arange(start, stop - window + 1, step)[kept])
            symbols.append(found[kept])
        positions = np.concatenate(starts)
        if series.axes and series.axes[0].newest_first:
            positions = len(series) - window - positions
        return Windows(positions, symbols[1] if len(symbols) == 2 else np.concatenate(symbols))

    def inverse_transform(self, X: Any, *, length: int | None = None) -> Floats:
        """Series in z-scores: each symbol becomes the mean of the normal law within its bin.

        `length` defaults to that of the series that `fit` saw, or else to one sample a symbol.
        """
        size = check_alphabet(self.alphabet_size)
        density = np.exp(-(gaussian_cuts(size) ** 2) / 2) / math.sqrt(2 * math.pi)
        centres = np.append(-size * np.diff(density, prepend=0, append=0), np.nan)
        frames = centres[as_symbols(X, size)]
        if length is None:
            length = getattr(self, "length_", None)
        return frames if length is None else frame_means(frames, check_count("length", length))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"sax{i}" for i in range(self.word_length)], dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _symbols(self, values: Floats | list[Floats]) -> Ints:
        cuts = gaussian_cuts(check_alphabet(self.alphabet_size))
        n_frames = check_count("word_length", self.word_length)
        frames = frame_means(values, n_frames, standardize=self.standardize, n_jobs=self.n_jobs)
        return bin_labels(frames.reshape(-1), cuts).reshape(frames.shape)
