"""Short bursts of outliers, and the robust cost that clips them."""

import math

import numpy as np

from tsdisc._typing import Floats
from tsdisc.segmentation._costs import Costs
from tsdisc.segmentation._noise import MEDIANS_IN_A_DEVIATION, short_run_variances

LONGEST_BURST = 4  # of outliers; a longer one is a segment
CLIP = 3.0  # deviations
BLOCK = 32  # samples that give the local deviation


def clipped(costs: Costs, longest_burst: int = LONGEST_BURST) -> Costs:
    """The robust cost: values are held within a few local deviations of the running median."""
    from scipy.ndimage import median_filter

    values = costs.values.copy()
    floors = np.maximum(np.sqrt(short_run_variances(values)), costs.resolutions)
    for row, floor in zip(values, floors, strict=True):
        seen = slice(None) if costs.is_complete else ~np.isnan(row)
        width = 2 * min(longest_burst, (len(row[seen]) - 1) // 2) + 1
        level = median_filter(row[seen], width, mode="mirror")
        reach = CLIP * np.maximum(_local_deviations(row[seen]), floor)
        row[seen] = np.clip(row[seen], level - reach, level + reach)
    # The values were scaled to their largest outlier, which may have left the rest minute.
    reaches = np.fmax.reduce(np.abs(values), axis=1)
    return costs.with_values(values, name="robust").rescaled(np.where(reaches > 0, reaches, 1))


def _local_deviations(values: Floats) -> Floats:
    """From the steps in each sample's block or the next on either side, whichever are larger."""
    steps = np.abs(np.diff(values, append=values[-1]))
    blocks = np.pad(steps, (0, -len(steps) % BLOCK), mode="reflect").reshape(-1, BLOCK)
    medians = np.pad(np.sort(blocks)[:, BLOCK // 2], 1, mode="edge")
    largest = np.maximum.reduce([medians[:-2], medians[1:-1], medians[2:]])
    return np.repeat(largest * MEDIANS_IN_A_DEVIATION / math.sqrt(2), BLOCK)[: len(values)]
