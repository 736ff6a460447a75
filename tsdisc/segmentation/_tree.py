"""Binary segmentation."""

import numpy as np

from tsdisc._typing import Floats, Ints
from tsdisc.segmentation._base import Recording, Segmenter
from tsdisc.segmentation._costs import Costs
from tsdisc.segmentation._splitting import Splitter


class RegressionTree(Segmenter):
    """Split the segment whose best split saves the most squared error, and repeat."""

    def __init__(self, n_segments: int = 2, *, min_duration: object = None) -> None:
        self.n_segments = n_segments
        self.min_duration = min_duration

    def _cut(self, recording: Recording) -> tuple[Ints, Floats]:
        size = recording.least_size(self.min_duration, 1)
        count = recording.check_n_segments(self.n_segments, size)
        costs = Costs.of(recording, "mean")
        costs = costs.in_units(np.full_like(costs.units, costs.units.max()))
        edges = Splitter(costs, size).grow(costs.edges, count=count)
        return edges, costs.savings(edges).sum(axis=0)
