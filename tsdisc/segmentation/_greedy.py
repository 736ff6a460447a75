"""Methods that merge adjacent bins one pair at a time."""

from dataclasses import dataclass

import numpy as np

from tsdisc._checks import check_count, check_number
from tsdisc.segmentation._bins import Bins
from tsdisc.segmentation._merging import Merging, Verdict, merging_verdict

WIDEST_WINDOW = 201


@dataclass(eq=False, repr=False, kw_only=True)
class SMerg(Merging):
    """Merge the adjacent pair between which a walk over similar bins most likely steps.

    Args:
        n_segments: Stop at this many segments, and ignore the threshold. The probability is then
            weighed by how alike the pair is, or two finished segments could be joined early.
        n_bins: The number of initial bins; by default 200, or fewer in a short series.
        distance: "kl", "mahalanobis", "bhattacharyya" or "hellinger".
        threshold: Merge while that probability exceeds threshold / (bins left - 1).
        window: The number of bins, the present one among them, that a step can reach.
        min_duration: The shortest bin: samples, a timedelta or text such as "2h".
    """

    threshold: float = 1.0
    window: int = 5

    def _judge(self, bins: Bins, stretches: list[slice]) -> list[Verdict]:
        threshold = check_number("threshold", self.threshold)
        window = check_count("window", self.window, least=3, most=WIDEST_WINDOW) // 2 * 2 + 1
        verdicts = []
        for part in stretches:
            removed, probabilities = bins[part].merge_order(
                window=window, is_weighed=self.n_segments is not None
            )
            least = threshold / np.arange(len(removed), 0, -1)
            verdicts.append(merging_verdict(removed, probabilities, probabilities <= least))
        return verdicts


@dataclass(eq=False, repr=False, kw_only=True)
class GMerg(Merging):
    """Merge the most similar adjacent pair of bins, and repeat.

    Args:
        threshold: Merge while the similarity, exp(-distance), exceeds this.
        recompute: Compare a merged bin afresh with its neighbours. The original method does not.

    The other arguments are those of `SMerg`.
    """

    threshold: float = 0.7
    recompute: bool = True

    def _judge(self, bins: Bins, stretches: list[slice]) -> list[Verdict]:
        threshold = check_number("threshold", self.threshold, most=1)
        verdicts = []
        for part in stretches:
            if self.recompute:
                removed, affinities = bins[part].merge_order()
                similarities = np.exp(1 - 1 / np.maximum(affinities, 1e-300))
                verdicts.append(merging_verdict(removed, affinities, similarities <= threshold))
            else:
                distances = bins[part].adjacent_distances()
                verdicts.append(Verdict(np.exp(-distances) <= threshold, distances))
        return verdicts
