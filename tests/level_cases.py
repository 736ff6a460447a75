"""Series with known levels, of many kinds, for the tests and the benchmark of the default."""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter


class Case(NamedTuple):
    family: str
    values: np.ndarray
    truth: np.ndarray
    n_levels: int


def visits(rng, k, n, dwell):
    """Runs of uniform length, each at another level, with every level well represented."""
    while True:
        steps = rng.integers(1, max(k, 2), n // dwell[0] + 1)
        path = np.repeat(np.cumsum(steps) % k, rng.integers(dwell[0], dwell[1] + 1, len(steps)))[:n]
        if np.bincount(path, minlength=k).min() >= 0.3 * n / k:
            return path


def steps(rng, k, n=2000, dwell=(15, 80), gap=(3, 5)):
    """The noiseless series, in units of the noise that is to be added, and its path."""
    path = visits(rng, k, n, dwell)
    return np.cumsum(rng.uniform(*gap, k))[path], path


def correlated(rng, n, rho):
    return lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.standard_normal(n + 500))[500:]


def with_noise(noise, **shape):
    def family(rng, k):
        clean, path = steps(rng, k, **shape)
        return clean + noise(rng, len(clean)), path

    return family


def altered(alter, **shape):
    def family(rng, k):
        x, path = with_noise(white, **shape)(rng, k)
        return alter(rng, x, path), path

    return family


def white(rng, n):
    return rng.standard_normal(n)


def pink(rng, n):
    spectrum = np.fft.rfft(white(rng, n))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)) + 1), n)
    return (noise - noise.mean()) / noise.std()


def hum(rng, n):
    return np.sin(np.arange(n) / rng.uniform(1.5, 4)) + 0.6 * white(rng, n)


def spiked(share, height):
    def alter(rng, x, path):
        return np.where(rng.random(len(x)) < share, x + height(rng, len(x)) * np.ptp(x), x)

    return alter


def bursts(rng, x, path):
    heights = (rng.random(len(x)) < 0.008) * rng.uniform(0.5, 2, len(x)) * np.ptp(x)
    return x + np.convolve(heights, np.ones(3), "same")


def sentinels(rng, x, path):
    return np.where(rng.random(len(x)) < 0.03, -9999, x)


def offsets_by_visit(rng, x, path):
    visit = np.cumsum(np.diff(path, prepend=0) != 0)
    return x + 0.4 * white(rng, visit[-1] + 1)[visit]


def lagging(rng, k):
    clean, path = steps(rng, k, dwell=(40, 150), gap=(6, 10))
    return lfilter([0.5], [1, -0.5], clean - clean[0]) + white(rng, len(path)), path


def overshooting(rng, k):
    clean, path = steps(rng, k, dwell=(40, 150), gap=(6, 10))
    rises = np.maximum(np.diff(clean, prepend=clean[0]), 0)
    return clean + lfilter([0.7], [1, -0.4], rises) + white(rng, len(path)), path


def proportional(rng, k):
    path = visits(rng, k, 2000, (15, 80))
    return 1.7**path * (1 + 0.07 * white(rng, len(path))), path


def off_is_zero(rng, k):
    x, path = with_noise(white, gap=(6, 12))(rng, k)
    return np.where(path == 0, 0.4 * (rng.random(len(x)) < 0.05), x).round(1), path


def counts(rng, k):
    path = visits(rng, k, 2000, (15, 80))
    return rng.poisson((1.2 + 1.7 * path) ** 2).astype(float), path


def clipped(rng, x, path):
    return np.minimum(x, x[path == path.max()].mean())


def seldom(rng, k):
    x, path = with_noise(white, n=6000)(rng, k - 1)
    start = rng.integers(100, 5800)
    x[start : start + 30], path[start : start + 30] = x.max() + 4 + white(rng, 30), k - 1
    return x, path


def flicker(rng, k):
    """The two top levels alternate every few samples."""
    path = visits(rng, k - 1, 3000, (40, 150))
    path += (path == k - 2) * (np.cumsum(rng.random(len(path)) < 0.35) % 2)
    return 7.0 * path + white(rng, len(path)), path


FAMILIES = {
    "white": with_noise(white),
    "short": with_noise(white, n=200, dwell=(8, 25), gap=(4, 6)),
    "noiseless": with_noise(lambda rng, n: 0),
    "laplace": with_noise(lambda rng, n: rng.laplace(size=n) / 1.4),
    "uniform": with_noise(lambda rng, n: rng.uniform(-1.7, 1.7, n)),
    "skewed": with_noise(lambda rng, n: rng.exponential(size=n)),
    "cauchy": with_noise(lambda rng, n: 0.5 * rng.standard_cauchy(n)),
    "pink": with_noise(pink, gap=(4, 6)),
    "hum": with_noise(hum),
    "correlated": with_noise(lambda rng, n: correlated(rng, n, 0.9), n=5000, gap=(5, 7)),
    "spikes": altered(spiked(0.04, lambda rng, n: rng.uniform(0.5, 3, n))),
    "bursts": altered(bursts),
    "scatter": altered(spiked(0.1, lambda rng, n: rng.uniform(-1, 1, n))),
    "sentinels": altered(sentinels),
    "rounded": altered(lambda rng, x, path: np.round(x / 2)),
    "clipped": altered(clipped),
    "offsets": altered(offsets_by_visit, gap=(4, 6)),
    "drift": altered(lambda rng, x, path: x + np.linspace(-1, 1, len(x)), gap=(4, 6)),
    "lagging": lagging,
    "overshooting": overshooting,
    "proportional": proportional,
    "off_is_zero": off_is_zero,
    "counts": counts,
    "seldom": seldom,
    "flicker": flicker,
    "fast": with_noise(white, dwell=(1, 4), gap=(6, 9)),
}
ONE_LEVEL = {
    "white": white,
    "pink": pink,
    "hum": hum,
    "uniform": lambda rng, n: rng.random(n),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "counts": lambda rng, n: rng.poisson(2, n).astype(float),
    "correlated": lambda rng, n: correlated(rng, n, 0.98),
    "rounded": lambda rng, n: correlated(rng, n, 0.7).round(),
    "walk": lambda rng, n: white(rng, n).cumsum(),
    "ramp": lambda rng, n: np.linspace(0, 10, n) + white(rng, n),
    "wave": lambda rng, n: 3 * np.sin(np.arange(n) / 40) + white(rng, n),
}


def cases_of(families, seed, counts):
    for index, (name, family) in enumerate(families.items()):
        for k in counts:
            yield Case(name, *family(np.random.default_rng([seed, index, k]), k), k)


def cases(seed=0, counts=(2, 3, 4, 6)):
    yield from cases_of(FAMILIES, seed, counts)
    for index, (name, noise) in enumerate(ONE_LEVEL.items()):
        values = noise(np.random.default_rng([seed, index]), 2000)
        yield Case(f"one level, {name}", values, np.zeros(2000, int), 1)


def table(rng, k, extra=None, mixing=0.0, n=3000):
    """Modes that lie apart in three columns, beside any `extra` columns that say nothing."""
    path = visits(rng, k, n, (40, 200))
    centres = np.column_stack([rng.permutation(k) for _ in range(3)]) * 2.5
    noise = white(rng, (n, 3))
    noise = np.sqrt(1 - mixing) * noise + np.sqrt(mixing) * white(rng, (n, 1))
    return np.column_stack([centres[path] + noise, *(extra(rng, n) if extra else [])]), path


def lively(rng, k):
    """Modes that differ in spread alone."""
    path = visits(rng, k, 4000, (100, 300))
    scales = np.where(np.arange(k)[:, None] >> np.arange(3) & 1, 4, 1)
    return scales[path] * white(rng, (len(path), 3)), path


def gapped(rng, k):
    x, path = table(rng, k)
    return np.where(rng.random(x.shape) < 0.2, np.nan, x), path


def spiked_table(rng, k):
    x, path = table(rng, k)
    return np.where(rng.random(x.shape) < 0.02, 100 * white(rng, x.shape), x), path


TABLES = {
    "plain": table,
    "correlated columns": lambda rng, k: table(rng, k, mixing=0.8),
    "idle columns": lambda rng, k: table(rng, k, lambda rng, n: white(rng, (12, n))),
    "drifting column": lambda rng, k: table(rng, k, lambda rng, n: [white(rng, n).cumsum()]),
    "constant column": lambda rng, k: table(rng, k, lambda rng, n: [np.full(n, 7.0)]),
    "spread": lively,
    "gaps": gapped,
    "spikes": spiked_table,
}


def table_cases(seed=0, counts=(1, 2, 3, 5)):
    return cases_of(TABLES, seed, counts)


def sawing(rng, n):
    return 2.5 * (np.arange(n) / rng.uniform(5, 12) % 1 - 0.5) + 0.6 * white(rng, n)


def swelling(rng, n):
    return white(rng, n) * np.exp(0.5 * correlated(rng, n, 0.98))


def sample_and_hold(rng, x, path):
    return x[np.arange(len(x)) // 3 * 3]


def dropouts(rng, x, path):
    return np.where(np.convolve(rng.random(len(x)) < 0.005, np.ones(3), "same"), np.nan, x)


def ringing(rng, k):
    clean, path = steps(rng, k, dwell=(60, 200), gap=(6, 10))
    kicks = np.diff(clean, prepend=clean[0])
    return clean + lfilter([0.3], [1, -0.9, 0.6], kicks) + white(rng, len(path)), path


def uneven(rng, k):
    """Dwells follow a power law, and the lowest level has most of the time."""
    states = np.where(np.arange(4000) % 2, rng.integers(1, k, 4000), 0)
    lengths = np.minimum(8 * (1 + rng.pareto(1.5, 4000)), 300).astype(int) * np.where(states, 1, 4)
    path = np.repeat(states, lengths)[:6000]
    return 4.0 * path + white(rng, len(path)), path


# No constant of the method was chosen with these in view.
HELD_OUT = {
    "sawtooth noise": with_noise(sawing),
    "swelling noise": with_noise(swelling, gap=(4, 6)),
    "blue noise": with_noise(lambda rng, n: correlated(rng, n, -0.7)),
    "moving average": with_noise(lambda rng, n: lfilter(np.ones(6) / 6**0.5, 1, white(rng, n))),
    "gumbel": with_noise(lambda rng, n: rng.gumbel(size=n) / 1.3),
    "sample and hold": altered(sample_and_hold, gap=(4, 6)),
    "dropouts": altered(dropouts),
    "compressed": altered(lambda rng, x, path: np.sqrt(x - x.min() + 1)),
    "gain drift": altered(lambda rng, x, path: x * np.linspace(0.97, 1.03, len(x))),
    "ringing": ringing,
    "uneven dwells": uneven,
}


def held_out_cases(seed=0, counts=(2, 3, 4, 6)):
    return cases_of(HELD_OUT, seed, counts)
