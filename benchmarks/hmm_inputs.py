"""GaussianHMM beside hmmlearn on awkward inputs. Prints the ratio for each of four calls."""

import logging
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import harness  # isort: skip

import numpy as np
import pandas as pd
from hmmlearn import hmm as hmmlearn

from tsdisc.hmm import GaussianHMM

harness.SECONDS_PER_CONTENDER = 0.03
logging.disable(logging.WARNING)
warnings.simplefilter("ignore")

N = 100_000
ITERATIONS = 5
RNG = np.random.default_rng(0)
SPIKES = (RNG.random(N) < 0.02) * RNG.normal(0, 300, N)


def model_of(transmat: Any, spacing: float = 2, deviation: float = 1) -> GaussianHMM:
    k = len(transmat)
    means, variances = spacing * np.arange(k), np.full(k, deviation**2)
    return GaussianHMM.from_params(np.full(k, 1 / k), transmat, means, variances)


def sticky(k: int, stay: float = 0.95) -> Any:
    return np.where(np.eye(k), stay, (1 - stay) / (k - 1))


def ring(k: int, stay: float = 0.95) -> Any:
    return stay * np.eye(k) + (1 - stay) * np.roll(np.eye(k), 1, axis=1)


def report(name: str, model: GaussianHMM, x: Any = None, plain: Any = None) -> None:
    """hmmlearn gets `plain` if it cannot take `x`, and its log-space code where scaling fails."""
    x = model.sample(N)[0] if x is None else x
    table = np.reshape(np.asarray(x if plain is None else plain, float), (-1, 1))
    lengths = list(map(len, x)) if isinstance(x, list) else None

    def theirs(implementation: str) -> Any:
        peer = hmmlearn.GaussianHMM(
            model.n_states_, implementation=implementation, init_params="", n_iter=1
        )
        peer.n_features, peer.startprob_, peer.transmat_ = 1, model.startprob_, model.transmat_
        peer.means_, peer.covars_ = model.means_, model.covariances_
        return peer

    try:
        theirs(implementation := "scaling").fit(table, lengths)
    except ValueError:
        implementation = "log"
    peer, ours = theirs(implementation), GaussianHMM(**model.get_params())
    assert plain is not None or harness.close(model.score(x), peer.score(table, lengths))
    ours.set_params(max_iter=ITERATIONS, tol=None)
    pairs = [(partial(ours.fit, x), lambda: theirs(implementation).fit(table, lengths))]
    for call in ("score", "predict", "predict_proba"):
        pairs.append(
            (partial(getattr(model, call), x), partial(getattr(peer, call), table, lengths))
        )
    fit, *others = (harness.best_time(b)[0] / harness.best_time(a)[0] for a, b in pairs)
    ratios = "".join(f"{ratio:8.1f}x" for ratio in (fit * ITERATIONS, *others))
    print(f"  {name:<34}{ratios}   {implementation}", flush=True)


def heading() -> None:
    print(f"  {'':<34}{'EM':>9}{'score':>9}{'predict':>9}{'proba':>9}")


def containers(data: Path) -> None:
    heading()
    model = model_of(sticky(3))
    x = model.sample(N)[0]
    report("100 samples", model, x[:100])
    report("10,000 samples", model, x[:10_000])
    report("float32", model, x.astype(np.float32))
    report("strided", model, np.repeat(x, 7)[::7])
    report("10% missing", model, np.where(RNG.random(N) < 0.1, np.nan, x), x)
    report("1,000 series of 20", model, list(x[:20_000].reshape(-1, 20)))
    report(
        "DataFrame with dates", model, pd.DataFrame(x, pd.date_range("2024", periods=N, freq="s"))
    )


def chains(data: Path) -> None:
    heading()
    x, states = model_of(sticky(3)).sample(N)
    report("far outliers", model_of(sticky(3)), x + SPIKES)
    report("noiseless steps", model_of(sticky(3), deviation=0.01), 2.0 * states)
    report("pure noise", model_of(sticky(3), spacing=0.01))
    report("slow mixing", model_of(sticky(3, 0.9999), spacing=0.05))
    report("no mixing", model_of(np.eye(3), spacing=0.001))
    report("tight ring", model_of(ring(4), deviation=0.02))
    report("ring with far outliers", model_of(ring(4)), model_of(ring(4)).sample(N)[0] + SPIKES)
    report("left to right", model_of(np.vstack([ring(4, 1 - 4 / N)[:3], np.eye(4)[3]])))
    for k in (9, 13, 33):
        report(f"{k} states", model_of(sticky(k)), model_of(sticky(k)).sample(N // 4)[0])


def long(data: Path) -> None:
    heading()
    report("10,000,000 samples", model_of(sticky(3)), model_of(sticky(3)).sample(100 * N)[0])


if __name__ == "__main__":
    harness.run(containers, chains, long)
