"""Short bursts of outliers, and the robust cost that clips them."""

import math
from typing import NamedTuple

import numpy as np

from tsdisc._typing import Floats
from tsdisc.preprocess._windows import running_median
from tsdisc.segmentation._costs import Costs
from tsdisc.segmentation._noise import MEDIANS_IN_A_DEVIATION, short_run_variances

LONGEST_BURST = 4  # of outliers; a longer one is a segment
CLIP = 3.0  # deviations
BLOCK = 32  # samples that give the local deviation


class Clipped(NamedTuple):
    costs: Costs
    spikes: Floats  # the tallest that each variable's local noise leaves above the running median


def clipped(costs: Costs, longest_burst: int = LONGEST_BURST) -> Clipped:
    """The robust cost: values are held within a few local deviations of the running median."""
    values = costs.values.copy()
    floors = np.maximum(np.sqrt(short_run_variances(values)), costs.resolutions)
    spikes = np.empty(len(values))
    for i, (row, floor) in enumerate(zip(values, floors, strict=True)):
        seen = slice(None) if costs.is_complete else ~np.isnan(row)
        width = 2 * min(longest_burst, (len(row[seen]) - 1) // 2) + 1
        level = running_median(row[seen], width)
        local = CLIP * _local_deviations(row[seen])
        spikes[i] = np.minimum(np.abs(row[seen] - level), local).max()
        reach = np.maximum(local, CLIP * floor)
        row[seen] = np.clip(row[seen], level - reach, level + reach)
    # The values were scaled to their largest outlier, which may have left the rest minute.
    reaches = np.fmax.reduce(np.abs(values), axis=1)
    reaches[reaches == 0] = 1
    return Clipped(costs.with_values(values, name="robust").rescaled(reaches), spikes / reaches)


def _local_deviations(values: Floats) -> Floats:
    """From the steps in each sample's block or the next on either side, whichever are larger."""
    steps = np.abs(np.diff(values, append=values[-1]))
    blocks = np.pad(steps, (0, -len(steps) % BLOCK), mode="reflect").reshape(-1, BLOCK)
    medians = np.pad(np.sort(blocks)[:, BLOCK // 2], 1, mode="edge")
    largest = np.maximum.reduce([medians[:-2], medians[1:-1], medians[2:]])
    return np.repeat(largest * MEDIANS_IN_A_DEVIATION / math.sqrt(2), BLOCK)[: len(values)]
