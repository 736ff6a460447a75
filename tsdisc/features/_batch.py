"""Statistics along the last axis of an array, for many series at once."""

import numpy as np

from tsdisc import _kernels
from tsdisc._typing import Floats

MOST_DIRECT_LAGS = 400  # beyond this an FFT is quicker


def standardized(batch: Floats) -> tuple[Floats, Floats, Floats]:
    """Z-scores, means and deviations. A constant scores 0 throughout, and NaN stays NaN."""
    starts = np.arange(0, batch.size, batch.shape[-1], dtype=np.int64)
    means, deviations = np.empty((2, *batch.shape[:-1]))
    _kernels.run_moments.run_moments(
        batch.reshape(-1), starts, starts + batch.shape[-1], means.ravel(), deviations.ravel()
    )
    scores = batch - means[..., None]
    scores /= np.where(deviations > 0, deviations, 1)[..., None]
    return scores, means, deviations


def moments(batch: Floats) -> dict[str, Floats]:
    """Of the samples that are present. A constant has no skewness and no excess kurtosis."""
    scores, means, deviations = standardized(batch)
    missing = np.isnan(scores)
    scores[missing] = 0
    count = batch.shape[-1] - np.count_nonzero(missing, axis=-1)
    squares = scores * scores
    return {
        "mean": means,
        "deviation": deviations,
        "skewness": lagged_products(squares, scores, 0)[..., 0] / count,
        "kurtosis": lagged_products(squares, squares, 0)[..., 0] / count - 3 * (deviations > 0),
        "min": np.fmin.reduce(batch, axis=-1),
        "max": np.fmax.reduce(batch, axis=-1),
    }


def lagged_products(x: Floats, y: Floats, n_lags: int) -> Floats:
    """The sum over t of x[t + lag] * y[t], for each lag from 0 to `n_lags`."""
    length = x.shape[-1]
    if n_lags > MOST_DIRECT_LAGS:
        from scipy.fft import irfft, next_fast_len, rfft

        size = next_fast_len(length + n_lags, real=True)
        spectrum = rfft(x, size)
        other = spectrum if y is x else rfft(y, size)
        return np.asarray(irfft(spectrum * other.conj(), size)[..., : n_lags + 1])
    out = np.empty((*x.shape[:-1], n_lags + 1))
    _kernels.lagged_products.lagged_products(
        np.ascontiguousarray(x).reshape(-1, length),
        np.ascontiguousarray(y).reshape(-1, length),
        out.reshape(-1, n_lags + 1),
    )
    return out


def autocorrelations(scores: Floats, n_lags: int) -> Floats:
    correlations = lagged_products(scores, scores, n_lags) / scores.shape[-1]
    correlations[..., 0] = 1
    return correlations


def yule_walker(correlations: Floats) -> tuple[Floats, Floats]:
    """AR coefficients and partial autocorrelations from lag 1, by Levinson and Durbin."""
    coefficients, partials = np.zeros((2, *correlations[..., 1:].shape))
    unexplained = np.ones(correlations.shape[:-1])
    for k in range(coefficients.shape[-1]):
        so_far = coefficients[..., :k]
        surprise = correlations[..., k + 1] - (so_far * correlations[..., k:0:-1]).sum(axis=-1)
        partial = np.clip(surprise / np.where(unexplained > 1e-12, unexplained, np.inf), -1, 1)
        so_far -= partial[..., None] * so_far[..., ::-1]
        coefficients[..., k] = partials[..., k] = partial
        unexplained = unexplained * (1 - partial**2)
    return coefficients, partials


def power_shares(scores: Floats) -> Floats:
    """The share of the variance at each frequency k / length, from k = 0 to length // 2."""
    from scipy.fft import rfft

    length = scores.shape[-1]
    spectrum = rfft(scores)
    shares = (spectrum.real**2 + spectrum.imag**2) / length**2
    shares[..., 1 : (length + 1) // 2] *= 2  # for the negative frequencies
    shares[..., 0] = 0
    return np.asarray(shares)


def cumulative_spectrum(scores: Floats, n_bands: int) -> Floats:
    """The share of the variance below the top of each of `n_bands` equal bands of frequency."""
    length = scores.shape[-1]
    below = np.cumsum(power_shares(scores), axis=-1)
    # Each line of the spectrum is spread evenly to halfway between it and the next.
    tops = np.minimum(np.arange(below.shape[-1]) + 0.5, length / 2) / length
    position = np.interp(np.arange(1, n_bands + 1) / (2 * n_bands), tops, np.arange(len(tops)))
    low, high = np.floor(position).astype(int), np.ceil(position).astype(int)
    return np.asarray(below[..., low] + (position - low) * (below[..., high] - below[..., low]))


def haar_energies(scores: Floats, n_scales: int) -> Floats:
    """The share of the variance in the Haar details at 2, 4, 8, ... samples.

    An odd sample left over at any scale is carried up as a smaller block.
    """
    energies = np.zeros((*scores.shape[:-1], n_scales))
    sums, sizes = scores, np.ones(scores.shape[-1])
    for scale in range(n_scales):
        paired = len(sizes) // 2 * 2
        if not paired:
            break
        left, right = sums[..., 0:paired:2], sums[..., 1:paired:2]
        n_left, n_right = sizes[0:paired:2], sizes[1:paired:2]
        norm = np.sqrt(n_left * n_right * (n_left + n_right))
        details = left * (n_right / norm) - right * (n_left / norm)
        energies[..., scale] = lagged_products(details, details, 0)[..., 0] / scores.shape[-1]
        sums = np.concatenate([left + right, sums[..., paired:]], axis=-1)
        sizes = np.concatenate([n_left + n_right, sizes[paired:]])
    return energies
