"""Starts for EM: rough partitions of a pilot, each turned into a model by one M step."""

import itertools
from collections.abc import Iterator

import numpy as np

from tsdisc._typing import Floats, Ints
from tsdisc.binning._kmeans import optimal_cuts
from tsdisc.hmm._em import Model
from tsdisc.hmm._pilot import Pilot
from tsdisc.hmm._problem import Counts

QUANTILES = 1024
LLOYD_STEPS = 5
MOST_PERMUTED = 6
GOLDEN_RATIO = (1 + 5**0.5) / 2


def model_from(blank: Model, pilot: Pilot, labels: Ints, fixed: tuple[str, ...] = ()) -> Model:
    """The model of the samples as labelled, with every allowed transition still possible."""
    n_states = len(blank.chain.startprob)
    weights = np.eye(n_states + 1, n_states).take(labels, axis=0)  # -1 weighs nothing
    kernel = blank.emissions.kernel()
    statistics = np.zeros(kernel.n_statistics)
    kernel.add_statistics(pilot.samples, 0, weights, statistics)
    emissions = blank.emissions.started(statistics, fixed)
    return with_chain(blank._replace(emissions=emissions), steps_of(labels, n_states) + 1, fixed)


def with_chain(blank: Model, transitions: Floats, fixed: tuple[str, ...] = ()) -> Model:
    """`blank` with its chain estimated from `transitions`, and no start preferred."""
    chain = blank.chain
    counts = Counts(chain.startprob, transitions * (chain.transmat > 0), np.empty(0))
    return blank._replace(chain=chain.updated(counts, fixed))


def steps_of(labels: Ints, n_states: int) -> Floats:
    """How often each label follows each other."""
    size = n_states + 1
    pairs = np.bincount((labels[:-1] + 1) * size + labels[1:] + 1, minlength=size * size)
    return pairs.reshape(size, size)[1:, 1:].astype(np.float64)


def partitions(
    features: Floats, n_states: int, shortest: int, rng: np.random.Generator
) -> Iterator[Ints]:
    """Clusters of the samples, of their running means and of their ranks, then random ones."""
    widest = max(2 * shortest, min(len(features) // (4 * n_states), 64))
    for window in (shortest, 5 * shortest):
        yield k_means(running_mean(features, window), n_states, rng)
    yield k_means(running_mean(ranks(features), shortest), n_states, rng)
    for attempt in itertools.count():
        # States may differ in spread alone.
        seen = np.hstack([features, np.abs(features)]) if attempt % 3 == 1 else features
        window = int(shortest * (widest / shortest) ** rng.uniform(-0.5, 1))
        points = running_mean(seen, window) * rng.exponential(size=seen.shape[1])
        yield nearest(points, seeds(points, n_states, rng))


def phases(
    features: Floats, n_states: int, shortest: int, rng: np.random.Generator
) -> Iterator[Ints]:
    """For a ring, which passes a value on its way up and down: sectors of (value, slope)."""
    points = running_mean(features, shortest)
    axis = np.linalg.eigh(np.einsum("ti,tj->ij", points, points))[1][:, -1]
    course = np.einsum("ti,i->t", points, axis * np.sign(axis[np.abs(axis).argmax()]))
    course -= course.mean()
    half_turn = len(course) // (1 + int(np.diff(course > 0).sum()))
    slope = np.gradient(running_mean(course, half_turn // 2))
    turns = np.arctan2(course * slope.std(), slope * course.std()) / (2 * np.pi)
    offset = rng.random()
    while True:
        yield np.floor(turns * n_states + offset).astype(np.int64) % n_states
        offset += GOLDEN_RATIO  # which spreads any count of offsets evenly


def ranks(features: Floats) -> Floats:
    """From 0 to 1. In these, close levels of little noise lie as far apart as any."""
    found = np.empty_like(features)
    for column, ranked in zip(features.T, found.T, strict=True):
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranked[:] = (np.cumsum(counts) - counts / 2)[places] / len(column)
    return found


def running_mean(features: Floats, window: int) -> Floats:
    if window <= 1:
        return features
    from scipy.ndimage import uniform_filter1d

    # Rounded, or the drift of the running sum would tell equal values apart.
    return uniform_filter1d(features, window, axis=0, mode="nearest").round(9)


def k_means(points: Floats, n_clusters: int, rng: np.random.Generator) -> Ints:
    """Exact on a line, from a summary of the points; otherwise a few of Lloyd's steps."""
    if points.shape[1] == 1:
        ordered = np.sort(points[:, 0])
        kept = ordered[np.linspace(0, len(ordered) - 1, QUANTILES).astype(np.intp)]
        values, counts = np.unique(kept, return_counts=True)
        cuts = optimal_cuts(values, counts.astype(np.float64), n_clusters)[-1]
        return (cuts[:, None] <= points.T).sum(axis=0)
    centres = seeds(points, n_clusters, rng)
    for _ in range(LLOYD_STEPS):
        members = np.eye(len(centres)).take(nearest(points, centres), axis=0)
        centres = (members.T @ points + 1e-9 * centres) / (members.sum(axis=0)[:, None] + 1e-9)
    return nearest(points, centres)


def seeds(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """k-means++: each seed is drawn by its squared distance from those before."""
    chosen = [points[rng.integers(len(points))]]
    distances = np.full(len(points), np.inf)
    while len(chosen) < count:
        offsets = points - chosen[-1]
        distances = np.minimum(distances, np.einsum("ij,ij->i", offsets, offsets))
        thresholds = np.cumsum(distances)
        if thresholds[-1] == 0:
            break
        chosen.append(points[np.searchsorted(thresholds, rng.random() * thresholds[-1])])
    return np.array(chosen)


def nearest(points: Floats, centres: Floats) -> Ints:
    return (points @ centres.T - (centres * centres).sum(axis=1) / 2).argmax(axis=1)


def along_topology(labels: Ints, transmat: Floats) -> Ints:
    """Renumber clusters so that their steps suit `transmat`."""
    n_states = len(transmat)
    steps, log_transmat = steps_of(labels, n_states), np.log(transmat + 1e-6)
    steps[np.diag(transmat.diagonal() > 0)] = 0  # or the many stays would outweigh every switch
    if n_states <= MOST_PERMUTED:
        orders = np.array(list(itertools.permutations(range(n_states))))
        suits = (steps * log_transmat[orders[:, :, None], orders[:, None, :]]).sum(axis=(1, 2))
        return orders[suits.argmax()][labels]
    from scipy.optimize import quadratic_assignment

    return quadratic_assignment(steps, log_transmat, options={"maximize": True}).col_ind[labels]


def along_known(labels: Ints, known: Ints, n_states: int) -> Ints:
    """Renumber clusters to agree with the known states, and put those in."""
    from scipy.optimize import linear_sum_assignment

    overlap = np.zeros((n_states, n_states + 1))
    np.add.at(overlap, (labels, known), 1)
    renumbered = linear_sum_assignment(overlap[:, :-1], maximize=True)[1][labels]
    return np.where(known >= 0, known, renumbered)
