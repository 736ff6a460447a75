"""Synthetic series. `random_state` is a seed or a NumPy generator."""

from typing import Any, NamedTuple

import numpy as np

from tsdisc._checks import check_count, check_number
from tsdisc._typing import Bools, Floats, Ints


class Generated(NamedTuple):
    values: Floats
    labels: Ints  # the true level of each sample, outliers included
    levels: Floats  # the mean of each level, rising
    outliers: Bools


def enduring_states(
    n_samples: int = 1000,
    n_levels: int = 3,
    *,
    dwell: tuple[int, int] = (5, 50),
    separation: tuple[float, float] = (1.0, 2.0),
    outlier_share: float = 0.0,
    random_state: Any = 0,
) -> Generated:
    """A series that stays at one Gaussian level for a while and then jumps to another.

    Args:
        dwell: The shortest and longest stay, in samples. The end of the series may cut the last.
        separation: The least and greatest distance between neighbouring levels, in units of
            their two deviations added together. Deviations lie between 0.5 and 1.
        outlier_share: The share of samples replaced by uniform draws from the mean of the series
            plus or minus its range.
    """
    n_samples, n_levels = check_count("n_samples", n_samples), check_count("n_levels", n_levels)
    shortest = check_count("dwell[0]", dwell[0])
    longest = check_count("dwell[1]", dwell[1], least=shortest)
    nearest = check_number("separation[0]", separation[0])
    farthest = check_number("separation[1]", separation[1], least=nearest)
    n_outliers = round(n_samples * check_number("outlier_share", outlier_share, most=1))
    rng = np.random.default_rng(random_state)

    deviations = rng.uniform(0.5, 1, n_levels)
    distances = rng.uniform(nearest, farthest, n_levels - 1) * (deviations[:-1] + deviations[1:])
    levels = np.append(0, np.cumsum(distances))

    n_visits = n_samples // shortest + 1
    ends = np.cumsum(rng.integers(shortest, longest, n_visits, endpoint=True))
    stays = np.diff(np.minimum(ends, n_samples), prepend=0)
    labels = np.repeat(_visits(rng, n_visits, n_levels), stays)
    values = rng.normal(levels[labels], deviations[labels])

    outliers = rng.permutation(n_samples) < n_outliers
    values[outliers] = values.mean() + np.ptp(values) * rng.uniform(-1, 1, n_outliers)
    return Generated(values, labels, levels, outliers)


def _visits(rng: np.random.Generator, n_visits: int, n_levels: int) -> Ints:
    """Each level once, in random order; after that, jumps to any other level."""
    tour = rng.permutation(n_levels)
    jumps = rng.integers(1, max(n_levels, 2), n_visits)
    return np.append(tour, (tour[-1] + np.cumsum(jumps)) % n_levels)[:n_visits]


def white_noise(n_samples: int = 1000, *, scale: float = 1.0, random_state: Any = 0) -> Floats:
    """Independent Gaussian samples of mean 0 and deviation `scale`: one level, and no break."""
    n_samples, scale = check_count("n_samples", n_samples), check_number("scale", scale)
    return np.random.default_rng(random_state).normal(0, scale, n_samples)


def random_walk(
    n_samples: int = 1000, *, scale: float = 1.0, drift: float = 0.0, random_state: Any = 0
) -> Floats:
    """The running sum of `drift` plus `white_noise` with the same arguments: no levels at all."""
    drift = check_number("drift", drift, least=-np.inf)
    return np.cumsum(drift + white_noise(n_samples, scale=scale, random_state=random_state))
