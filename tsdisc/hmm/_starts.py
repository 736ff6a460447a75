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
    """Clusters of the samples, then of their running means, then ever more random ones."""
    widest = max(2 * shortest, min(len(features) // (4 * n_states), 64))
    for window in (shortest, 5 * shortest):
        yield k_means(running_mean(features, window), n_states, rng)
    for attempt in itertools.count():
        # States may differ in spread alone.
        seen = np.hstack([features, np.abs(features)]) if attempt % 3 == 1 else features
        window = int(shortest * (widest / shortest) ** rng.uniform(-0.5, 1))
        points = running_mean(seen, window) * rng.exponential(size=seen.shape[1])
        yield nearest(points, seeds(points, n_states, rng))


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
