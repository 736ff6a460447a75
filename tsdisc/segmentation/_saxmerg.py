"""Neighbourhoods from SAX symbols."""

from dataclasses import dataclass

import numpy as np

from tsdisc._checks import check_count
from tsdisc.binning import apply_cuts, gaussian_cuts
from tsdisc.segmentation._bins import Bins
from tsdisc.segmentation._merging import Merging, Verdict, ranked_by_merging

DECIMALS = 9  # of a standardised mean, so that rounding puts none on the wrong side of a cut


@dataclass(eq=False, repr=False, kw_only=True)
class SAXMerg(Merging):
    """Give each bin's standardised mean a SAX symbol, and join neighbours whose symbols agree.

    Args:
        alphabet_size: The number of symbols, which serves as the threshold.
        distance: Used only for the strengths, and to choose among the breaks given `n_segments`.

    The other arguments are those of `SMerg`.

    Attributes:
        symbols_: An array (bins, variables).
    """

    alphabet_size: int = 4

    def _judge(self, bins: Bins, stretches: list[slice]) -> list[Verdict]:
        cuts = gaussian_cuts(check_count("alphabet_size", self.alphabet_size, least=2))
        whole = bins.pooled(np.array([0, len(bins)]))
        standardised = (bins.means - whole.means) / np.sqrt(whole.variances + bins.floors)
        self.symbols_ = apply_cuts(standardised.round(DECIMALS), cuts)
        return [
            ranked_by_merging(
                bins[part], np.abs(np.diff(self.symbols_[part], axis=0)).sum(axis=1) > 0
            )
            for part in stretches
        ]
