"""States that are no levels: those that are empty, gather spikes, or lie on the way between two."""

from typing import NamedTuple

import numpy as np

from tsdisc._typing import Bools, Floats, Ints
from tsdisc.hmm._emissions import Robust

FEWEST_SAMPLES = 3
RARE, COMMON = 0.01, 0.12  # of the samples; a common state need not last
LEAST_STICKINESS = 0.2  # 0 for independent samples, 1 for a state that is never left
# A state that is rare, wide or between two others must outlast a spike or an edge: so many samples,
# or this share of a run.
LONGEST_EDGE, EDGE_SHARE = 4, 0.2
WIDE = 1.3  # times the typical scale
NEVER_WIDE = 0.05  # of the range
MOST_IN_SPELLS = 0.05  # of the samples


class Merits(NamedTuple):
    """By state. A stray has a merit of 0 or less, and the lowest goes first."""

    as_part: Floats  # of a level, with which it may yet be merged
    as_level: Floats


def merits_of(numbers: Robust, labels: Ints, is_near: Bools) -> Merits:
    """`is_near` marks the samples that lie near their own state."""
    n_states = len(numbers.means)
    sizes = np.bincount(labels[is_near], minlength=n_states)
    stays = np.bincount(labels[1:][(labels[1:] == labels[:-1]) & is_near[1:]], minlength=n_states)
    shares = sizes / max(sizes.sum(), 1)
    widths = np.exp(np.log(numbers.scales).mean(axis=1))
    is_wide = widths > max(WIDE * np.exp(shares @ np.log(widths)), NEVER_WIDE)

    means = numbers.means
    is_between = ((means > means.min(axis=0)) & (means < means.max(axis=0))).all(axis=1)
    edge = min(LONGEST_EDGE, EDGE_SHARE * len(labels) / (1 + np.count_nonzero(np.diff(labels))))
    needed = np.maximum(LEAST_STICKINESS, (is_between | is_wide | (shares < RARE)) * (1 - 1 / edge))
    lasting = stays - sizes * (shares + needed * (1 - shares)) - 1
    as_level = np.where(shares > COMMON, sizes, lasting)

    as_part = np.where(is_wide, as_level, sizes + 1 + (shares > COMMON) - FEWEST_SAMPLES)
    if numbers.width == 1:
        # A few samples spread over a larger and narrower state are a spell of spikes.
        covers = (np.abs(means - means.T) < numbers.scales / 2) & (2 * widths < widths[:, None])
        covers &= sizes > sizes[:, None]
        as_part[is_wide & covers.any(axis=1) & (shares < MOST_IN_SPELLS)] = 0
    return Merits(as_part, as_level)
