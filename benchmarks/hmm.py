"""The HMM engine beside hmmlearn (its scaled implementation), dynamax (jitted) and scikit-learn."""

import logging
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from harness import best_time, compare, run  # isort: skip

import jax
import numpy as np
import pandas as pd
from dynamax import hidden_markov_model as dynamax
from hmmlearn import hmm as hmmlearn
from sklearn import mixture

from tsdisc import datasets, hmm, metrics

jax.config.update("jax_enable_x64", True)
logging.disable(logging.WARNING)
warnings.simplefilter("ignore")

N = 10**6
FIT_ITERATIONS = 10


class Case:
    """One model in each library, and data drawn from it."""

    def __init__(self, family: str, k: int, n: int, width: int = 1, lengths: Any = None) -> None:
        rng = np.random.default_rng(k)
        self.k, self.lengths = k, lengths
        self.chain = {
            "startprob": np.full(k, 1 / k),
            "transmat": np.where(np.eye(k), 0.95, 0.05 / (k - 1)),
        }
        self.options: dict[str, Any] = {}
        if family == "categorical":
            self.emissions = {"emissionprob": rng.dirichlet(np.ones(8), k)}
            self.classes = hmm.CategoricalHMM, hmmlearn.CategoricalHMM
            self.jax_model = dynamax.CategoricalHMM(k, 1, 8)
            jax_emissions = {"emission_probs": self.emissions["emissionprob"][:, None]}
        elif family == "poisson":
            self.emissions = {"rates": (2.0 + 1.5 * np.arange(k)[:, None]) ** 2}
            self.classes = hmm.PoissonHMM, hmmlearn.PoissonHMM
            self.jax_model = dynamax.PoissonHMM(k, 1)
            jax_emissions = {"emission_rates": self.emissions["rates"]}
        else:
            means = 2.0 * np.arange(k)[:, None] if width == 1 else rng.normal(size=(k, width))
            spread = np.ones((k, width)) if family == "diag" else np.tile(np.eye(width), (k, 1, 1))
            self.emissions = {"means": means, "covariances": spread}
            self.classes = hmm.GaussianHMM, hmmlearn.GaussianHMM
            self.options = {"covariance_type": family}
            kind = dynamax.DiagonalGaussianHMM if family == "diag" else dynamax.GaussianHMM
            self.jax_model = kind(k, width)
            name = "emission_scale_diags" if family == "diag" else "emission_covariances"
            jax_emissions = {"emission_means": means, name: spread}
        self.jax_params, self.jax_properties = self.jax_model.initialize(
            initial_probs=jax.numpy.array(self.chain["startprob"]),
            transition_matrix=jax.numpy.array(self.chain["transmat"]),
            **{name: jax.numpy.array(value) for name, value in jax_emissions.items()},
        )
        self.ours = self.classes[0].from_params(**self.chain, **self.emissions, **self.options)
        self.x = self.ours.sample(n)[0].reshape(n, -1)
        self.x = self.x.astype(np.int64) if family == "poisson" else self.x
        self.jax_x = jax.numpy.array(self.x)

    def hmmlearn(self, **options: Any) -> Any:
        model = self.classes[1](
            self.k, implementation="scaling", init_params="", **self.options, **options
        )
        model.n_features = self.x.shape[1] if "emissionprob" not in self.emissions else 8
        for name, value in (self.chain | self.emissions).items():
            setattr(
                model, {"covariances": "covars", "rates": "lambdas"}.get(name, name) + "_", value
            )
        return model

    def fits(self, iterations: int, n_jobs: int = 1) -> dict[str, Callable[[], float]]:
        """Whole `fit` calls from the same start. Each gives the log-likelihood at that start."""
        ours = self.classes[0](
            max_iter=iterations,
            tol=None,
            n_jobs=n_jobs,
            **self.chain,
            **self.emissions,
            **self.options,
        )

        def with_hmmlearn() -> float:
            model = self.hmmlearn(n_iter=iterations, tol=-np.inf).fit(self.x, self.lengths)
            return model.monitor_.history[0]

        return {
            "tsdisc": lambda: ours.fit(self.x, lengths=self.lengths).history_[0],
            "hmmlearn": with_hmmlearn,
            "dynamax": self._dynamax_fit(iterations),
        }

    def _dynamax_fit(self, iterations: int) -> Callable[[], float]:
        model, properties = self.jax_model, self.jax_properties
        batch = self.jax_x.reshape(
            1 if self.lengths is None else len(self.lengths), -1, self.x.shape[1]
        )

        @jax.jit
        def step(params: Any, state: Any, batch: Any) -> Any:
            statistics, scores = jax.vmap(lambda x: model.e_step(params, x))(batch)
            return *model.m_step(params, properties, statistics, state), scores.sum()

        def fit() -> float:
            params, scores = self.jax_params, []
            state = model.initialize_m_step_state(params, properties)
            for _ in range(iterations):
                params, state, score = step(params, state, batch)
                scores.append(score)
            jax.block_until_ready(params)
            return float(scores[0])

        return fit


def compare_iterations(name: str, case: Case, target: float, peer_iterations: int = 1) -> None:
    """Time per iteration. A peer's fit runs few, since each takes so long."""
    ours = case.fits(max(FIT_ITERATIONS, peer_iterations))["tsdisc"]
    peers = case.fits(peer_iterations)
    del peers["tsdisc"]
    repeats = max(FIT_ITERATIONS, peer_iterations), peer_iterations
    compare(name, ours, peers, target=target, repeats=repeats)


def em(data: Path) -> None:
    for k in range(2, 9):
        compare_iterations(f"{k} states", Case("diag", k, N), 20)


def em_extremes(data: Path) -> None:
    compare_iterations("32 states", Case("diag", 32, N), 5)
    for k in (2, 4, 8):
        compare_iterations(f"{k} states, 1,000 samples", Case("diag", k, 1000), 5, 100)


def families(data: Path) -> None:
    compare_iterations("categorical, 8 symbols", Case("categorical", 4, N), 10)
    compare_iterations("Poisson", Case("poisson", 4, N), 10)
    compare_iterations("8 variables, diagonal", Case("diag", 4, N, 8), 10)
    compare_iterations("8 variables, full", Case("full", 4, N, 8), 5)
    many = Case("diag", 4, 500_000, lengths=np.full(10_000, 50))
    compare_iterations("10,000 sequences of 50", many, 20)


def inference(data: Path) -> None:
    for k in (2, 4, 8):
        case = Case("diag", k, N)
        for ours, method, target in (
            ("score", "marginal_log_prob", 15),
            ("predict", "most_likely_states", 10),
        ):
            compare_inference(case, ours, method, target)


def compare_inference(case: Case, name: str, dynamax_name: str, target: float) -> None:
    theirs, jitted = case.hmmlearn(), jax.jit(getattr(case.jax_model, dynamax_name))
    peers = {
        "hmmlearn": lambda: getattr(theirs, name)(case.x),
        "dynamax": lambda: jitted(case.jax_params, case.jax_x).block_until_ready(),
    }
    compare(
        f"{name}, {case.k} states", lambda: getattr(case.ours, name)(case.x), peers, target=target
    )


def mixtures(data: Path) -> None:
    for k, width, kind in ((4, 1, "diag"), (4, 8, "diag"), (4, 8, "full")):
        compare_mixture(Case(kind, k, N, width), kind)


def compare_mixture(case: Case, kind: str) -> None:
    weights, (means, spread) = case.chain["startprob"], case.emissions.values()
    ours = hmm.GaussianMixture(
        weights=weights, means=means, covariances=spread, covariance_type=kind,
        max_iter=FIT_ITERATIONS, tol=None,
    )  # fmt: skip
    theirs = mixture.GaussianMixture(
        case.k, covariance_type=kind, weights_init=weights, means_init=means,
        precisions_init=spread, init_params="random_from_data", max_iter=3, tol=0,
    )  # fmt: skip
    compare(
        f"{case.x.shape[1]} variables, {kind}",
        lambda: ours.fit(case.x).hmm_.history_[0] / N,
        {"scikit-learn": lambda: theirs.fit(case.x).lower_bounds_[0]},
        target=20,
        repeats=(FIT_ITERATIONS, 4),  # scikit-learn ends with one more E step
    )


def stream(data: Path) -> None:
    case = Case("diag", 4, 1000)
    values, live, theirs = case.x[:, 0].tolist(), case.ours.stream(), case.hmmlearn()
    compare(
        "one update",
        lambda: [live.update(value) for value in values],
        {"hmmlearn's predict": lambda: theirs.predict(case.x[:1])},
        target=100,
        agree=None,
        repeats=(len(values), 1),
    )


def scaling(data: Path) -> None:
    for k in (2, 4, 8):
        case = Case("diag", k, N)
        one, two = (best_time(case.fits(30, n_jobs)["tsdisc"])[0] for n_jobs in (1, 2))
        print(f"  two threads over one, {k} states: {one / two:.2f}x (target 1.7x)")
    x = Case("diag", 4, N).x
    for duration in (1, 10, 100, 1000):
        model = hmm.GaussianHMM(4, min_duration=duration, n_init=1, max_iter=5, tol=None)
        fit, path = (best_time(partial(call, x))[0] * 1e3 for call in (model.fit, model.predict))
        print(f"  min_duration={duration}: {fit / 5:.0f} ms an iteration, {path:.0f} ms predict")
    for repeats in (1, 10):
        x = np.tile(case.x, (repeats, 1))
        tracemalloc.start()
        hmm.GaussianHMM(4, max_iter=3, tol=None).fit(x)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"  {len(x):,} samples: {peak / 1e6:.1f} MB of arrays at most")


def textbook(data: Path) -> None:
    """Default fits on 20 seeds against published optima, and Seattle against its calendar."""
    wood = pd.read_csv(data / "as_saved/wood.csv", sep=";")["obsWood"]
    quakes = pd.read_csv(data / "hmm_textbook/earthquakes.csv")["count"]
    times = pd.read_csv(data / "hmm_textbook/speed.csv")["rt"]
    for name, family, k, x, read, published in (
        (
            "wood",
            hmm.CategoricalHMM,
            2,
            wood,
            lambda m: [m.emissionprob_[:, 1], m.transmat_.diagonal()],
            [-96.62928, 0.10203, 0.91152, 0.91528, 0.89906],
        ),
        (
            "earthquakes",
            hmm.PoissonHMM,
            3,
            quakes,
            lambda m: m.rates_,
            [-328.52748, 13.13376, 19.71316, 29.70975],
        ),
        (
            "response times",
            hmm.GaussianHMM,
            2,
            times,
            lambda m: [m.means_, m.covariances_**0.5],
            [-88.73058, 5.51036, 6.38505, 0.19174, 0.24416],
        ),
    ):
        fits = [family(k, random_state=seed).fit(x) for seed in range(20)]
        errors = [np.abs(np.append(m.score(x), read(m)) - published).max() for m in fits]
        print(
            f"  {name}: {np.sum(np.less(errors, 1e-3))} of 20 seeds, at most {max(errors):.0e} off"
        )
    days, weather = datasets.load_seattle()
    calendar = (days.astype("datetime64[M]").astype(int) + 1) % 12 // 3
    ring = partial(hmm.GaussianHMM, 4, topology="cyclic", min_duration=30)
    paths = [ring(random_state=seed).fit_predict(weather) for seed in range(20)]
    runs = {1 + int(np.count_nonzero(np.diff(path))) for path in paths}
    shares = [metrics.matched_accuracy(calendar, path) for path in paths]
    print(f"  Seattle: {runs} runs, agreement {min(shares):.3f} to {max(shares):.3f}")


if __name__ == "__main__":
    run(em, em_extremes, families, inference, mixtures, stream, scaling, textbook)
