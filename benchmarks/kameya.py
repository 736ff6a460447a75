"""The two experiments of Kameya, Synnaeve, Doncescu, Inoue and Sato (2010), as Markdown tables.

The series come from `tsdisc.datasets.enduring_states`, whose constants are ours. Every method of
the first experiment is given the true count of levels, but for the last column.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import harness
import numpy as np

import tsdisc
from tsdisc import binning, datasets, hmm, metrics, preprocess, symbolic

LEVELS = (2, 3, 5, 7)
OUTLIER_SHARES = (0.0, 0.05, 0.1)
TAUS = (0.5, 1, 5, 10, 20, 50, 70, 100)
DEFAULT_TAU = 10
N_SERIES, N_SAMPLES = 40, 1000
SIGNIFICANCE = 0.01
SCORES = {"Accuracy": metrics.matched_accuracy, "NMI": metrics.normalized_mutual_information}

Method = Callable[[Any, int], Any]


def bins(kind: type[binning.Binning]) -> Method:
    return lambda x, n_levels: kind(n_levels).fit_transform(x)


@cache
def hybrid(cuts: str, tau: float) -> Method:
    return lambda x, n_levels: hmm.HybridHMM(n_levels, cuts=cuts, tau=tau).fit(x).predict(x)


METHODS: dict[str, Method] = {
    "equal width": bins(binning.EqualWidth),
    "equal frequency": bins(binning.EqualFrequency),
    "SAX": bins(binning.SAXBinning),
    "k-means": bins(binning.KMeans1D),
    "mixture": bins(binning.MixtureBinning),
    "single link": bins(binning.SingleLink),
    "MDL": bins(binning.MDLHistogram),
    "Persist": bins(binning.Persist),
    "HMM": lambda x, n_levels: hmm.GaussianHMM(n_levels).fit(x).predict(x),
    "HMM+SAX": hybrid("sax", DEFAULT_TAU),
    "HMM+Persist": hybrid("persist", DEFAULT_TAU),
    "default": lambda x, n_levels: tsdisc.discretize(x, n_levels).labels,
    "default, count unknown": lambda x, _: tsdisc.discretize(x).labels,
}


@cache
def scores(method: Method, n_levels: int, share: float) -> dict[str, list[float]]:
    """Each score of each series. All methods see the same series."""
    found: dict[str, list[float]] = {name: [] for name in SCORES}
    for seed in range(N_SERIES):
        x, truth, *_ = datasets.enduring_states(
            N_SAMPLES, n_levels, outlier_share=share, random_state=[seed, n_levels]
        )
        labels = method(x, n_levels)
        for name, score in SCORES.items():
            found[name].append(score(truth, labels))
    return found


def print_table(title: str, header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_against_persist(methods: dict[str, Method]) -> None:
    from scipy.stats import ranksums

    def cell(method: Method, score: str, n_levels: int, share: float) -> str:
        own, base = (scores(m, n_levels, share)[score] for m in (method, METHODS["Persist"]))
        test = ranksums(own, base)
        mark = "" if test.pvalue >= SIGNIFICANCE else " +" if test.statistic > 0 else " -"
        return f"{np.mean(own):.3f}{mark}"

    for score in SCORES:
        print_table(
            f"{score}, mean of {N_SERIES} series. + and - mark a difference from Persist "
            f"(Wilcoxon rank sum, p < {SIGNIFICANCE}).",
            ["levels", "outliers", *methods],
            (
                [k, f"{share:.0%}", *(cell(method, score, k, share) for method in methods.values())]
                for k, share in product(LEVELS, OUTLIER_SHARES)
            ),
        )


def methods(_: Path) -> None:
    print_against_persist(METHODS)


def persist_tau(_: Path) -> None:
    print_against_persist({f"tau {tau}": hybrid("persist", tau) for tau in TAUS})


def sax_tau(_: Path) -> None:
    print_against_persist({f"tau {tau}": hybrid("sax", tau) for tau in TAUS})


def muscle(data: Path) -> None:
    """Each recording holds two labelled states, rest and gesture."""
    files = sorted((data / "emg_myo").glob("*.csv"))
    if not files:
        print(f"skipped: {data / 'emg_myo'} holds no CSV files with a column log_rms")
        return
    recordings = [np.genfromtxt(file, delimiter=",", names=True)["log_rms"] for file in files]
    treatments = {
        "raw": lambda x: x,
        "PAA, frames of 10": lambda x: symbolic.paa(x, len(x) // 10),
        "Savitzky-Golay, window 21": preprocess.SavitzkyGolay(21).fit_transform,
    }
    counts = range(2, 9)

    def row(treatment: str, tau: float) -> list[Any]:
        energies = np.array(
            [
                [hmm.HybridHMM(k, tau=tau).fit(x).free_energy_ / len(x) for k in counts]
                for x in map(treatments[treatment], recordings)
            ]
        )
        gains = (energies - energies[:, :1]).mean(axis=0)
        chosen = Counter(counts[best] for best in energies.argmax(axis=1))
        tally = ", ".join(f"{k} ({n})" for k, n in sorted(chosen.items()))
        return [treatment, tau, *(f"{gain:+.3f}" for gain in gains[1:]), tally]

    print_table(
        f"Free energy per sample of HMM+Persist over that of 2 levels, mean of {len(files)} "
        "recordings; higher is better.",
        ["series", "tau", *(f"{k} levels" for k in counts[1:]), "count chosen (recordings)"],
        (row(*case) for case in product(treatments, (DEFAULT_TAU, 500, 5000))),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", hmm.ConvergenceWarning)
    warnings.simplefilter("ignore", hmm.MisfitWarning)
    harness.run(methods, persist_tau, sax_tau, muscle)
