"""Slow, plain HMM inference to test the kernels against."""

import itertools

import numpy as np


def log(p):
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(p, float))


def path_log_probability(path, table, startprob, transmat, duration=1):
    runs = [(state, len(list(run))) for state, run in itertools.groupby(path)]
    duration = min(duration, len(path))
    if min(length for _, length in runs) < duration:
        return -np.inf
    log_transmat = log(transmat)
    total = log(startprob)[path[0]] + table[np.arange(len(path)), path].sum()
    total += sum(
        log_transmat[s, s] * (length - duration) for s, length in runs if length > duration
    )
    return total + sum(log_transmat[a, b] for (a, _), (b, _) in itertools.pairwise(runs))


def enumerate_paths(table, startprob, transmat, duration=1):
    """Log-likelihood, posteriors, transition counts and the best path's log probability."""
    n, k = table.shape
    paths = np.array(list(itertools.product(range(k), repeat=n)))
    scores = np.array(
        [path_log_probability(p, table, startprob, transmat, duration) for p in paths]
    )
    total = np.logaddexp.reduce(scores)
    posteriors, transitions = np.zeros((n, k)), np.zeros((k, k))
    for path, weight in zip(paths, np.exp(scores - total), strict=True):
        posteriors[np.arange(n), path] += weight
        np.add.at(transitions, (path[:-1], path[1:]), weight)
        for state, _ in itertools.groupby(path):  # the stays that the duration forces are free
            transitions[state, state] -= weight * (min(duration, n) - 1)
    return total, posteriors, transitions, scores.max()


def recurse(table, startprob, transmat, end=0.0):
    """The same four as `enumerate_paths`, and the filtered probabilities."""
    n, k = table.shape
    log_transmat, add = log(transmat), np.logaddexp.reduce
    forward, backward, shifts = np.empty((n, k)), np.zeros((n, k)), np.empty(n)
    predicted = best = log(startprob)
    for t in range(n):
        shifts[t] = add(predicted + table[t])
        forward[t] = predicted + table[t] - shifts[t]
        predicted = add(forward[t][:, None] + log_transmat, axis=0)
        last_best = best + table[t]
        best = (last_best[:, None] + log_transmat).max(axis=0)
    backward[-1] = end
    for t in range(n - 2, -1, -1):
        backward[t] = add(log_transmat + table[t + 1] + backward[t + 1], axis=1)
        backward[t] -= backward[t].max()
    joint = forward + backward
    pairs = forward[:-1, :, None] + log_transmat + (table + backward)[1:, None, :]
    pairs = np.exp(pairs - add(pairs, axis=(1, 2), keepdims=True)).sum(axis=0)
    posteriors = np.exp(joint - add(joint, axis=1, keepdims=True))
    total = shifts.sum() + add(joint[-1])
    return total, posteriors, pairs, (last_best + end).max(), np.exp(forward)


def with_sub_states(table, startprob, transmat, duration):
    """A minimum duration as a plain HMM in which each state is a chain of sub-states."""
    k = len(startprob)
    first, last = np.arange(k) * duration, np.arange(k) * duration + duration - 1
    big = np.eye(k * duration, k=1)
    big[last] = 0
    big[np.ix_(last, first)] = transmat - np.diag(np.diag(transmat))
    big[last, last] = np.diag(transmat)
    start, end = np.zeros((2, k * duration))
    start[first], end[last] = startprob, 1
    return np.repeat(table, duration, axis=1), start, big, log(end)


def simulate(rng, transmat, n, state=0):
    thresholds, states = np.cumsum(transmat, axis=1), np.empty(n, int)
    for t, draw in enumerate(rng.random(n)):
        states[t] = state
        state = min(np.searchsorted(thresholds[state], draw), len(transmat) - 1)
    return states


def sticky(k, stay):
    return np.where(np.eye(k), stay, (1 - stay) / (k - 1)) if k > 1 else np.ones((1, 1))
