"""What a partition leaves over, and how much a break could save in that by chance."""

import math
from typing import NamedTuple

import numpy as np

from tsdisc._typing import Floats, Ints
from tsdisc.segmentation._costs import Costs
from tsdisc.segmentation._noise import correlation_time

FEWEST_INDEPENDENT = 30  # samples that any series is taken to be worth
FEWEST_IN_A_GAUSSIAN = 12  # and that its average segment is worth under that cost
FEWEST_FREEDOMS = 3  # that give a segment a variance of its own
WANDERING = 4.0  # a correlation time that no short white series shows by chance
VISIBLE_SHARE = 0.005  # of the total sum of squares, which a break in a wandering series must save
ROUNDING = 1e-13  # of a cost, as a share of the total sum of squares
ABRUPT = 0.8  # of a step, which must be made within REACH samples on either side
REACH = 3
GLIDING = 0.85  # of the saving of a break; across a true step, a line saves at most 3/4


class Noise(NamedTuple):
    variances: Floats  # long-run, of each variable; under "gaussian", relative to the local one
    threshold: float  # the most that a break could save by chance, in units of those variances
    deviance: float  # -2 ln likelihood, as if the residuals were independent
    correlation_time: float


def noise_left(costs: Costs, edges: Ints) -> Noise:
    residuals = costs.residuals(edges)
    squares = np.add.reduceat(residuals**2, edges[:-1], axis=1)
    left = _after_gaussians if costs.name == "gaussian" else _after_least_squares
    return left(costs, edges, residuals, squares)


def _after_least_squares(costs: Costs, edges: Ints, residuals: Floats, squares: Floats) -> Noise:
    n_parameters, counts = costs.kind.n_parameters, costs.counts
    n_fitted = (n_parameters + 1) * (len(edges) - 1) - 1  # the breaks were fitted too
    freedoms = np.maximum(counts - n_fitted, 1)
    pooled = squares.sum(axis=1) / freedoms
    by_segment = _median_variances(squares, np.diff(edges) - n_parameters)
    variances = np.maximum(pooled, by_segment)

    tamed = _tamed(residuals, edges, np.sqrt(variances))
    found = np.array([correlation_time(row, n_fitted) for row in tamed])
    times = np.minimum(found, _longest_times(costs))
    variances = np.maximum(variances * _doubt(costs, freedoms), costs.rounding_variances)

    # Among many true steps a few false ones matter less, so only one segment's places count.
    n_places = residuals.shape[1] / _count_abrupt_steps(costs, edges, residuals, variances)
    threshold = chance_saving(costs, _correlation_eigenvalues(residuals), n_places)
    shares = np.where(found > np.maximum(times, WANDERING), VISIBLE_SHARE, ROUNDING)
    return Noise(
        np.maximum(variances * times, shares * costs.total_squares / threshold),
        threshold,
        float(counts @ np.log(squares.sum(axis=1) / counts + costs.variance_floors)),
        float(times.mean()),
    )


def _after_gaussians(costs: Costs, edges: Ints, residuals: Floats, squares: Floats) -> Noise:
    lengths = np.diff(edges)
    residuals /= np.sqrt(squares / lengths + costs.variance_floors[:, None]).repeat(lengths, axis=1)
    found = []
    for row in residuals:
        # Chance moves a variance as far as heavy tails and correlated squares let it.
        excess = row**2 - np.mean(row**2)
        of_variance = correlation_time(excess, 0) * float(excess.var()) / 2
        found.append(max(correlation_time(row, 2 * len(lengths) - 1), of_variance))
    # This cost grows only as the logarithm of a step, so a penalty in step with the length of the
    # segments would swallow even the plainest. Slices of a curve have no step to lose.
    times = np.minimum(found, _longest_times(costs))
    longest = max(1.0, float(lengths.mean()) / FEWEST_IN_A_GAUSSIAN)
    if times.max() > longest:
        times = np.minimum(times, longest * (2 if gliding(costs, edges) > 1 else 1))
    threshold = chance_saving(costs, _correlation_eigenvalues(residuals), residuals.shape[1])
    return Noise(times, threshold, costs.total(edges), float(times.mean()))


def gliding(costs: Costs, edges: Ints) -> float:
    """Above 1 where the segments only follow a curve, and below -1 where they clearly do not.

    A break glides if one line through its two segments saves nearly as much. This is the excess of
    those over a third of all breaks, in square roots of their number.
    """
    means, n_breaks = costs.named("mean"), len(edges) - 2
    apart = means.of_ranges(edges[:-1], edges[1:]).sum(axis=0)
    joined = means.of_ranges(edges[:-2], edges[2:]).sum(axis=0)
    lines = costs.named("linear").of_ranges(edges[:-2], edges[2:]).sum(axis=0)
    glides = joined - lines > GLIDING * (joined - apart[:-1] - apart[1:])
    return float(glides.sum() - n_breaks / 3) / math.sqrt(max(n_breaks, 1))


def chance_saving(costs: Costs, weights: Floats, n_places: float) -> float:
    """What a weighted sum of chi-squares exceeds with probability under 1 / n, by the bound of
    Laurent and Massart: sum w + 2 sqrt(ln n sum w^2) + 2 ln n max w."""
    weights = np.tile(weights if weights.any() else np.ones(1), costs.kind.n_parameters)
    log_n = math.log(max(n_places, 2))
    bound = weights.sum() + 2 * math.sqrt(log_n * (weights @ weights)) + 2 * log_n * weights.max()
    # The variance of m samples has m - 1 degrees of freedom, so short segments save more by chance.
    size = costs.kind.least_size
    return float(bound) * (size / (size - 1) if costs.name == "gaussian" else 1)


def _doubt(costs: Costs, freedoms: Ints) -> Floats:
    """A variance from few samples may be too low. With f degrees of freedom, the likelihood ratio
    of a saving s is f ln(1 + s / f), so s must exceed the threshold by this factor."""
    share = np.minimum(chance_saving(costs, np.ones(1), costs.values.shape[1]) / freedoms, 3)
    return np.expm1(share) / share


def _median_variances(squares: Floats, freedoms: Ints) -> Floats:
    """Of the segments. Breaks gather where the noise is loud, and there they outnumber the rest."""
    counted = freedoms >= min(FEWEST_FREEDOMS, freedoms.max())
    return np.median(squares[:, counted] / np.maximum(freedoms[counted], 1), axis=1)


def _longest_times(costs: Costs) -> Floats:
    return np.maximum(costs.counts / FEWEST_INDEPENDENT, 1)


def _tamed(residuals: Floats, edges: Ints, deviations: Floats) -> Floats:
    """Clipped at one deviation, so that missed short segments are not taken for correlation."""
    tamed, lengths = residuals.clip(-deviations[:, None], deviations[:, None]), np.diff(edges)
    tamed -= (np.add.reduceat(tamed, edges[:-1], axis=1) / lengths).repeat(lengths, axis=1)
    return tamed


def _count_abrupt_steps(costs: Costs, edges: Ints, residuals: Floats, variances: Floats) -> int:
    """The breaks between flat segments that are not tiny; 1 if the series glides across them."""
    is_long = np.diff(edges) > REACH
    at = edges[1:-1][is_long[:-1] & is_long[1:]]
    if costs.kind.n_parameters > 1 or 2 * len(at) < len(edges):
        return 1
    before, after = at - REACH, at + REACH - 1
    jumps = costs.values[:, after] - costs.values[:, before]
    steps = jumps - (residuals[:, after] - residuals[:, before])
    made = np.nansum(steps * (jumps - ABRUPT * steps) / variances[:, None])
    return len(at) if made > 0 else 1


def _correlation_eigenvalues(residuals: Floats) -> Floats:
    if len(residuals) == 1:
        return np.ones(1)
    products = np.einsum("it,jt->ij", residuals, residuals)
    norms = np.sqrt(np.maximum(products.diagonal(), np.finfo(float).tiny))
    return np.linalg.eigvalsh(products / norms / norms[:, None])
