"""Equal bins of time, each described as a Gaussian, and distances between them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Bools, Floats, Ints

DISTANCES = ("kl", "mahalanobis", "bhattacharyya", "hellinger")  # as in segment_bins.pxd
VARIANCE_FLOOR = 1e-6  # as a share of the typical variance within a bin
SAMPLES_FOR_A_SCALE = 1000
WORK_IN_A_CALL = 2 * 10**5  # merges of bins of one variable


@dataclass(frozen=True)
class Bins:
    moments: Floats  # a row a bin, as in segment_bins.pxd
    floors: Floats  # of each variable's variance
    distance: str

    @classmethod
    def of(cls, values: Floats, edges: Ints, distance: str) -> Self:
        kernel, d = _kernels.segment_moments, values.shape[1]
        moments = np.empty((len(edges) - 1, 1 + d + d * d))
        work = np.empty(moments.shape[1] + d * kernel.CHUNK_SIZE)
        # A few samples give the scale, unless they miss it so widely that squares overflow.
        for some in (values[:: len(values) // SAMPLES_FOR_A_SCALE + 1], values):
            largest = np.abs(some).max(axis=0)
            scales = np.ldexp(1.0, -np.maximum(np.frexp(largest)[1], -1000))
            kernel.bin_moments(values, scales, edges, moments, work)
            if largest.all() and np.abs(moments).max() < 1e100:
                break
        bins = cls(moments, np.ones(d), distance)
        floors = [_floor(*column) for column in zip(bins.means.T, bins.variances.T, strict=True)]
        return replace(bins, floors=np.array(floors))

    def __len__(self) -> int:
        return len(self.moments)

    def __getitem__(self, part: slice) -> Self:
        return replace(self, moments=self.moments[part])

    @property
    def means(self) -> Floats:
        return self.moments[:, 1 : 1 + len(self.floors)]

    @property
    def variances(self) -> Floats:
        step = 1 + len(self.floors)
        return self.moments[:, step::step] / self.moments[:, :1]

    def pooled(self, edges: Ints) -> Self:
        pooled = self.moments[edges[:-1]]
        _kernels.segment_moments.pool(self.moments, len(self.floors), edges, pooled)
        return replace(self, moments=pooled)

    def distances(self, sources: Ints, targets: Ints) -> Floats:
        out = np.empty(len(sources))
        _kernels.segment_moments.distances(*self._metric(), self.moments, sources, targets, out)
        return out

    def adjacent_distances(self) -> Floats:
        return self.distances(np.arange(len(self) - 1), np.arange(1, len(self)))

    def merge_order(
        self, *, window: int = 0, is_weighed: bool = False, kept: Bools | None = None
    ) -> tuple[Ints, Floats]:
        """Merge all bins, most alike first: the edge that each merge removes, and its affinity.

        Edge k lies before bin k. The inner edges marked in `kept` go last. See segment_merge.pyx.
        """
        n = len(self)
        handicaps = np.zeros(n) if kept is None else np.append(0.0, kept)
        state = (
            *self._metric(),
            self.moments.copy(),
            window,
            is_weighed,
            handicaps,
            np.empty((4, n), np.int64),
            np.empty((3, n)),
        )
        removed, affinities = np.empty(n - 1, np.int64), np.empty(n - 1)
        per_call = max(1, WORK_IN_A_CALL // ((1 + window) * len(self.floors)) ** 2)
        for first in range(0, n - 1, per_call):
            stop = min(first + per_call, n - 1)
            _kernels.segment_merge.merge(*state, first, stop, removed, affinities)
        return removed, affinities

    def straddles_a_step(self) -> Bools:
        """Whether each bin looks like a mixture of its two neighbours."""
        noise = self.variances.min(axis=0) + self.floors
        below, above = self.means[1:-1] - self.means[:-2], self.means[2:] - self.means[1:-1]
        added = (below * above / noise).sum(axis=1)  # to the variance, by such a mixture
        straddles = np.zeros(len(self), bool)
        straddles[1:-1] = (added > 0) & (added < 2 * (self.variances[1:-1] / noise).sum(axis=1))
        return straddles

    def _metric(self) -> tuple[int, Floats, Floats]:
        d = len(self.floors)
        return DISTANCES.index(self.distance), self.floors, np.empty(2 * d * d + d)


def _floor(means: Floats, variances: Floats) -> float:
    positive = np.sort(variances[variances > 0])
    typical = positive[len(positive) // 2] if positive.size else np.ptp(means) ** 2
    return max(VARIANCE_FLOOR * float(typical), 1e-200)
