"""Binning and SAX against scikit-learn, ckwrap, pyts and aeon: fit plus transform, one thread."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np

from tsdisc import binning, datasets, symbolic

LONG = 10**6


def noisy_levels(n_samples: int) -> Any:
    return datasets.enduring_states(n_samples, 5).values


def scikit_learn(x: Any, n_levels: int, strategy: str) -> dict[str, harness.Call]:
    from sklearn.preprocessing import KBinsDiscretizer

    peer = KBinsDiscretizer(n_levels, encode="ordinal", strategy=strategy, subsample=None)
    return {"scikit-learn": lambda: peer.fit_transform(x[:, None])[:, 0]}


def simple(_: Path) -> None:
    for n_samples, n_levels in ((LONG, 2), (LONG, 5), (LONG, 20), (LONG, 256), (1000, 5)):
        x = noisy_levels(n_samples)
        for method, strategy, target in (
            (binning.EqualWidth, "uniform", 5),
            (binning.EqualFrequency, "quantile", 3),
        ):
            harness.compare(
                f"{method.__name__}({n_levels}), {n_samples:,}",
                partial(method(n_levels).fit_transform, x),
                scikit_learn(x, n_levels, strategy),
                target=target if n_samples == LONG else 2,
                agree=np.array_equal,
            )


def persist(_: Path) -> None:
    for n_samples in (LONG, 1000):
        x = noisy_levels(n_samples)
        for search in ("greedy", "exact"):
            harness.compare(
                f"Persist(5), {search}, {n_samples:,}",
                partial(binning.Persist(5, search=search).fit_transform, x),
                scikit_learn(x, 5, "quantile"),
                target=1,
                agree=None,
            )


def kmeans(_: Path) -> None:
    import ckwrap

    def same_error(x: Any, ours: Any, theirs: Any) -> bool:
        means = np.bincount(ours, x) / np.bincount(ours)
        return bool(np.isclose(np.sum((x - means[ours]) ** 2), theirs.withinss.sum(), rtol=1e-10))

    for n_samples, n_levels in ((LONG, 2), (LONG, 5), (LONG, 16), (1000, 5)):
        x = noisy_levels(n_samples)
        harness.compare(
            f"KMeans1D({n_levels}), {n_samples:,}",
            partial(binning.KMeans1D(n_levels).fit_transform, x),
            {"ckwrap": partial(ckwrap.ckmeans, x, n_levels)},
            target=4 if n_samples == LONG else 2,
            agree=partial(same_error, x),
        )


def mixture(_: Path) -> None:
    from sklearn.mixture import GaussianMixture

    for n_samples in (LONG, 1000):
        x = noisy_levels(n_samples)
        harness.compare(
            f"MixtureBinning(5), {n_samples:,}",
            partial(binning.MixtureBinning(5).fit_transform, x),
            {"scikit-learn": partial(GaussianMixture(5, random_state=0).fit_predict, x[:, None])},
            agree=None,
        )


def without_peers(_: Path) -> None:
    x = noisy_levels(LONG)
    for method in (binning.MDLHistogram(), binning.SingleLink(), binning.SAXBinning()):
        seconds, _ = harness.best_time(partial(method.fit_transform, x))
        print(f"  {method}, {LONG:,}: {1e3 * seconds:.3g} ms, {method.n_levels_} levels")


def sax(_: Path) -> None:
    from aeon.transformations.collection.dictionary_based import SAX
    from pyts.approximation import PiecewiseAggregateApproximation, SymbolicAggregateApproximation
    from pyts.preprocessing import StandardScaler
    from sklearn.pipeline import make_pipeline

    warnings.simplefilter("ignore")
    X = datasets.white_noise(10_000 * 1024).reshape(10_000, 1024).cumsum(axis=1)
    for word_length, alphabet_size in ((8, 4), (16, 8), (128, 8)):
        aeon = SAX(word_length, alphabet_size, znormalized=False)
        pyts = make_pipeline(
            StandardScaler(),
            PiecewiseAggregateApproximation(window_size=1024 // word_length),
            SymbolicAggregateApproximation(alphabet_size, strategy="normal", alphabet="ordinal"),
        )
        harness.compare(
            f"SAX({word_length}, {alphabet_size}), 10,000 x 1,024",
            partial(symbolic.SAX(word_length, alphabet_size).fit_transform, X),
            {"aeon": partial(aeon.fit_transform, X), "pyts": partial(pyts.fit_transform, X)},
            target=10,
            agree=lambda ours, theirs: np.array_equal(ours, np.squeeze(theirs)),
        )


def sliding_sax(_: Path) -> None:
    from aeon.transformations.collection.dictionary_based import SAX

    x = datasets.random_walk(10**5)
    aeon = SAX(8, 4, znormalized=False, window_size=128)
    harness.compare(
        "SAX(8, 4), windows of 128 in 100,000",
        lambda: symbolic.SAX(8, 4).sliding(x, 128).symbols,
        {"aeon": lambda: np.squeeze(aeon.fit_transform(x[None]))},
        agree=np.array_equal,
    )


if __name__ == "__main__":
    harness.run(simple, persist, kmeans, mixture, without_peers, sax, sliding_sax)
