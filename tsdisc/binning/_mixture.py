"""Bins from a Gaussian mixture."""

import math
from typing import Any, NamedTuple

import numpy as np

from tsdisc._series import Series
from tsdisc._typing import Floats
from tsdisc.binning._base import Binning
from tsdisc.binning._sorted import counted, even_sample, resolution, sorted_values
from tsdisc.binning._valleys import Density

MOST_FITTED = 20_000
GAIN_PER_SAMPLE = 1e-5  # in log-likelihood, at which EM stops
NARROWEST = 1e-12  # of the range


class _Component(NamedTuple):
    weight: float
    mean: float
    variance: float


class MixtureBinning(Binning):
    """A bin for each component of a `tsdisc.hmm.GaussianMixture`, in the order of their means.

    Each cut lies where a component becomes likelier than the one below it. A component that its
    neighbours outweigh throughout gets no bin. `n_levels=None` takes the mixture of best BIC,
    and joins the bins that no valley parts. The first of the `n_init` starts is k-means. Of a
    longer series, the mixture sees 20,000 evenly spaced quantiles.

    Attributes:
        n_iter_: The most EM iterations that a column took.
    """

    n_iter_: int

    def __init__(
        self,
        n_levels: int | None = None,
        *,
        n_init: int = 1,
        max_iter: int = 1000,
        random_state: Any = 0,
        inverse: str = "mean",
    ) -> None:
        super().__init__(n_levels, inverse=inverse)
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def _cuts(self, series: Series, column: int, n_levels: int | None) -> Floats:
        from tsdisc.hmm import GaussianMixture  # which takes its starts from this package

        ordered = sorted_values(series.values[:, column])
        distinct, counts = counted(ordered)
        self.n_iter_ = self.n_iter_ if column else 0
        if len(distinct) == 1:
            return np.empty(0)
        # In the user's units a variance could overflow.
        centre, scale = distinct[len(distinct) // 2], distinct[-1] - distinct[0]
        count = n_levels and min(n_levels, len(distinct))
        # A component narrower than the rounding of the values would settle on one of them.
        floor = max((resolution(distinct) / scale) ** 2 / 12, NARROWEST**2)
        mixture = GaussianMixture(
            count,
            min_variance=floor,
            n_init=self.n_init,
            max_iter=self.max_iter,
            tol=GAIN_PER_SAMPLE * min(len(ordered), MOST_FITTED),
            random_state=self.random_state,
        )
        # Shuffled, since the mixture tries its starts on stretches of a long series.
        sample = np.random.default_rng(0).permutation(even_sample(ordered, MOST_FITTED))
        mixture.fit((sample - centre) / scale)
        self.n_iter_ = max(self.n_iter_, mixture.n_iter_)
        parts = zip(mixture.weights_, mixture.means_.flat, mixture.covariances_.flat, strict=True)
        borders = _borders([_Component(*part) for part in parts if part[0] > 0])
        cuts = centre + scale * borders[np.abs(borders) <= 1]
        cuts = np.unique(cuts[(cuts > distinct[0]) & (cuts <= distinct[-1])])
        return cuts if n_levels else Density(distinct, counts).only_in_valleys(cuts)


def _borders(components: list[_Component]) -> Floats:
    """Where each component takes over, leaving out those that are overtaken before they do."""
    kept: list[tuple[float, _Component]] = []
    for component in components:
        while kept and _overtaking(kept[-1][1], component) <= kept[-1][0]:
            kept.pop()
        kept.append((_overtaking(kept[-1][1], component) if kept else -math.inf, component))
    return np.array([start for start, _ in kept])


def _overtaking(low: _Component, high: _Component) -> float:
    """The value at which the density of `high` rises through that of `low`; infinite if none."""
    # At x above the lower mean, the log of their ratio is a x^2 + b x + c.
    a, b = (1 / low.variance - 1 / high.variance) / 2, (high.mean - low.mean) / high.variance
    # A weight may be so small that a ratio to it would overflow.
    odds = math.log(high.weight) - math.log(low.weight) + math.log(low.variance / high.variance) / 2
    c = odds - b * (high.mean - low.mean) / 2
    if b * b <= 4 * a * c:
        return -math.inf if c > 0 else math.inf
    return low.mean - 2 * c / (b + math.sqrt(b * b - 4 * a * c))
