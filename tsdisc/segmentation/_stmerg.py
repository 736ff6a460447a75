"""Neighbourhoods from the stationary vector of a walk over similar bins."""

from dataclasses import dataclass

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count, check_number
from tsdisc._typing import Floats
from tsdisc.segmentation._bins import Bins
from tsdisc.segmentation._greedy import WIDEST_WINDOW
from tsdisc.segmentation._merging import Merging, Verdict, ranked_by_merging

STEPS_IN_A_CALL = 100
MOST_STEPS = 10_000
TOLERANCE = 1e-8  # of the change in one step, summed over the bins
ROUNDING = 1e-9  # as a share of the mean of the stationary vector


@dataclass(eq=False, repr=False, kw_only=True)
class StMerg(Merging):
    """Split where the smoothed stationary vector crosses its mean.

    A walk lingers among bins like their neighbours, so the vector dips around a change, and breaks
    tend to come in pairs on either side of it. Given `n_segments`, the breaks are instead those
    edges within the dips that part the least similar segments.

    Args:
        threshold: Split where the smoothed vector crosses this multiple of its mean.
        n_frequencies: How many of the lowest frequencies the smoothing keeps.

    The other arguments are those of `SMerg`.

    Attributes:
        stationary_: The long-run share of each bin, by power iteration. It sums to 1 over each
            unbroken stretch. Groups of bins that the walk cannot leave keep the share that they
            start with, which is in proportion to their summed similarities.
    """

    _most_bins = 20_000

    threshold: float = 1.0
    window: int = 25
    n_frequencies: int = 10

    def _judge(self, bins: Bins, stretches: list[slice]) -> list[Verdict]:
        threshold = check_number("threshold", self.threshold)
        window = check_count("window", self.window, least=3, most=WIDEST_WINDOW) // 2 * 2 + 1
        n_frequencies = check_count("n_frequencies", self.n_frequencies)
        self.stationary_ = np.concatenate([_stationary(bins[part], window) for part in stretches])
        verdicts = []
        for part in stretches:
            shares = self.stationary_[part]
            smooth = np.fft.irfft(np.fft.rfft(shares)[: n_frequencies + 1], len(shares))
            is_high = smooth * len(shares) > threshold + ROUNDING
            crosses, dips = is_high[1:] != is_high[:-1], ~(is_high[1:] & is_high[:-1])
            verdicts.append(ranked_by_merging(bins[part], dips if self.n_segments else crosses))
        return verdicts


def _stationary(bins: Bins, window: int) -> Floats:
    n, width = len(bins), min(window, len(bins))
    if n == 1:
        return np.ones(1)
    firsts = np.clip(np.arange(n) - window // 2, 0, n - width)
    sources, targets = np.arange(n).repeat(width), (firsts[:, None] + np.arange(width)).ravel()
    distances = np.where(sources == targets, np.inf, bins.distances(sources, targets))
    distances = distances.reshape(n, width)
    band = np.exp(distances.min(axis=1, keepdims=True) - distances)
    band /= band.sum(axis=1, keepdims=True)
    # Were the similarities symmetric, their row sums would already be stationary.
    shares = np.exp(distances.min() - distances).sum(axis=1)
    shares /= shares.sum()
    for _ in range(MOST_STEPS // STEPS_IN_A_CALL):
        change = _kernels.segment_walk.walk(band, firsts, shares, np.empty(n), STEPS_IN_A_CALL)
        if change < TOLERANCE:
            break
    return shares
