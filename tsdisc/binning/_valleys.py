"""Whether neighbouring bins are clusters of their own, or slices of one.

BIC alone slices any cluster that is skewed, or wider than the rest.
"""

import numpy as np

from tsdisc._typing import Floats

N_WINDOWS = 9  # from one bin's median to the next, each overlapping its neighbour by half
DEEP_ENOUGH = 0.8  # of the lower peak
FEW_VALUES = 10  # so few distinct values are points, and not a rounded continuum
FINEST = 0.005  # of the range of the bulk: a narrower valley is jitter
STRAYS = 2  # so few samples apart from many are no cluster


class Density:
    """Of distinct, rising values."""

    def __init__(self, values: Floats, counts: Floats) -> None:
        self.values, self.ranks = values, np.append(0, np.cumsum(counts))
        self.least_reach = 0.0  # of a window, so that none falls between two rounded values
        if len(values) > FEW_VALUES:
            low, high = self._at_ranks(self.ranks[-1] * np.array([0.02, 0.98]))
            self.least_reach = max(2 * float(np.median(np.diff(values))), FINEST * (high - low))

    def has_valleys_at(self, cuts: Floats) -> bool:
        """Strays may have bins of their own, as least squares cannot leave them out."""
        return bool((self._depths(cuts, 0) < DEEP_ENOUGH).all())

    def only_in_valleys(self, cuts: Floats) -> Floats:
        """Drop the shallowest cut until all that are left lie in valleys."""
        strays = min(STRAYS, self.ranks[-1] / 20)
        while ((depths := self._depths(cuts, strays)) >= DEEP_ENOUGH).any():
            cuts = np.delete(cuts, depths.argmax())
        return cuts

    def _at_ranks(self, ranks: Floats) -> Floats:
        return self.values[np.searchsorted(self.ranks[:-1], ranks, "right") - 1]

    def _depths(self, cuts: Floats, strays: float) -> Floats:
        """For each cut, the least count between the medians of its two bins, taken two standard
        errors high, over the lower of the peaks on either side of that."""
        bounds = self.ranks[np.r_[0, np.searchsorted(self.values, cuts), len(self.values)]]
        medians = self._at_ranks((bounds[:-1] + bounds[1:]) / 2)
        strides = np.diff(medians)[:, None] / (N_WINDOWS - 1)
        centres = medians[:-1, None] + strides * np.arange(N_WINDOWS)
        reach = np.maximum(strides, self.least_reach) * (1 + 1e-6)
        low, high = np.searchsorted(self.values, [centres - reach, centres + reach])
        counts = self.ranks[high] - self.ranks[low]
        peaks = np.minimum(
            np.maximum.accumulate(counts, axis=1),
            np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1],
        )
        return ((counts + 2 * np.sqrt(counts) + strays) / np.maximum(peaks, 1)).min(axis=1)
