"""Segmentation beside fastcpd, skchange, ruptures and rustures, and how often it is right."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import harness
import numpy as np

import tsdisc
from tsdisc import metrics
from tsdisc.segmentation import GMerg, OptMerg, SAXMerg, SMerg, StMerg

DISTANCES = ("kl", "mahalanobis", "bhattacharyya", "hellinger")
MERGING = (SMerg, StMerg, GMerg, OptMerg, SAXMerg)
N_TRIALS = 40


def steps(n: int, n_breaks: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Steps of 3 deviations, up or down, at random places; and those places."""
    rng = np.random.default_rng(seed)
    breaks = np.sort(rng.choice(np.arange(1, n), n_breaks, replace=False))
    levels = np.cumsum(rng.choice([-3.0, 3.0], n_breaks + 1))
    return levels.repeat(np.diff([0, *breaks, n])) + rng.normal(size=n), breaks


def same(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.array_equal(ours, theirs)


def penalised(_: Path) -> None:
    import fastcpd
    from skchange.detectors import FPOP

    def case(n: int, n_breaks: int) -> None:
        x, penalty = steps(n, n_breaks)[0], 3 * np.log(n)
        peers = {"FPOP": lambda: FPOP(penalty=penalty).fit(x[:, None]).predict(x[:, None])}
        if n / n_breaks <= 10**4:  # it prunes as PELT does, and takes minutes on longer segments
            peers["fastcpd"] = lambda: fastcpd.detect_mean(
                x, beta=penalty / 2, cost_adjustment="BIC", variance_estimation=np.eye(1),
                cp_only=True,
            ).cp_set  # fmt: skip
        harness.compare(
            f"{n:,} samples, {n_breaks} breaks",
            lambda: tsdisc.segment(x, cost="mean", penalty=penalty).breaks,
            peers,
            target=2,
            agree=same,
        )

    for n, n_breaks in [(10**6, 2000), (10**6, 3), (10**4, 20), (10**3, 3)]:
        case(n, n_breaks)


def counted(_: Path) -> None:
    from ruptures import KernelCPD

    def case(n_breaks: int, cost: str) -> None:
        x = steps(10**4, n_breaks)[0]
        harness.compare(
            f"20 segments, {n_breaks + 1} true, cost={cost!r}",
            lambda: tsdisc.segment(x, 20, cost=cost).breaks,
            {"KernelCPD": lambda: KernelCPD("linear", min_size=1).fit(x).predict(19)[:-1]},
            target=50,
            agree=same if cost == "mean" else None,
        )

    for n_breaks, cost in [(19, "mean"), (3, "mean"), (100, "mean"), (19, "auto")]:
        case(n_breaks, cost)


def greedy(_: Path) -> None:
    from rustures import Binseg, BottomUp

    def case(n: int, n_bins: int) -> None:
        x, size = steps(n, 9)[0], n // n_bins
        peers = {
            f"BottomUp {model}": lambda model=model: BottomUp(model, size, size).fit(x).predict(9)
            for model in ("l2", "normal")
        }
        ours = GMerg(10, n_bins=n_bins)
        name = f"GMerg, {n:,} samples, {n_bins} bins"
        harness.compare(name, lambda: ours.fit(x), peers, target=2, agree=None)
        harness.compare(
            "  through segment()", lambda: tsdisc.segment(x, method=ours), peers, agree=None
        )

    for n, n_bins in [(10**4, 200), (10**5, 200), (10**6, 200), (10**6, 10**4), (10**7, 200)]:
        case(n, n_bins)
    x = steps(10**5, 19)[0]
    harness.compare(
        "tree, 100,000 samples, 20 segments",
        lambda: tsdisc.segment(x, 20, method="tree", cost="mean").breaks,
        {"Binseg": lambda: Binseg("l2", 1, 1).fit(x).predict(19)[:-1]},
        target=2,
        agree=same,
    )


def large(_: Path) -> None:
    def show(case: str, call: Callable[[], object]) -> None:
        print(f"  {case:<44}{1e3 * harness.best_time(call)[0]:9.1f} ms", flush=True)

    x = steps(2 * 10**7, 5)[0]
    show("2e7 samples: x.sum()", x.sum)
    show("2e7 samples: x.std()", x.std)
    for method in MERGING:
        show(f"2e7 samples: {method.__name__}.fit", lambda method=method: method().fit(x))
    show("2e7 samples: segment(method='gmerg')", lambda: tsdisc.segment(x, method="gmerg"))
    show("OptMerg, 2,000 bins", lambda: OptMerg(n_bins=2000).fit(x[: 10**6]))


def growth(_: Path) -> None:
    """The call with no arguments, on inputs that defeat pruning."""

    def hard(n: int) -> dict[str, np.ndarray]:
        rng, t = np.random.default_rng(0), np.arange(n) / n
        noise = rng.normal(size=n)
        return {
            "steps": steps(n, n // 500)[0],
            "noise": noise,
            "random walk": noise.cumsum(),
            "exact parabola": t**2,
            "growing noise": noise * np.exp(10 * t),
            "4 random walks": noise.reshape(-1, 4).cumsum(axis=0),
        }

    def seconds(x: np.ndarray) -> float:
        started = time.perf_counter()
        tsdisc.segment(x)
        return time.perf_counter() - started

    for (kind, short), long in zip(hard(10**5).items(), hard(10**6).values(), strict=True):
        times = seconds(short), seconds(long)
        print(f"  {kind:<20}10^6 samples: {times[1]:.2f} s, {times[1] / times[0]:.1f}x 10^5")


def invented_series(n: int, seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Series with no break, then series with three."""
    from scipy.signal import lfilter

    rng, t = np.random.default_rng(seed), np.arange(n)
    noise, other = rng.normal(size=(2, n))
    lengths = n // 12 + rng.multinomial(n - 4 * (n // 12), rng.dirichlet([2] * 4))
    levels = np.cumsum(rng.choice([-1, 1], 4) * rng.uniform(1, 1.5, 4)).repeat(lengths)
    is_odd, season = np.arange(4).repeat(lengths) % 2, np.sin(t * np.pi / 6)

    def correlated(r: float) -> np.ndarray:
        return lfilter([(1 - r * r) ** 0.5], [1, -r], rng.normal(size=n + 200))[200:]

    for kind, x in {
        "white noise": noise,
        "correlation 0.9": correlated(0.9),
        "Student t, 2 freedoms": rng.standard_t(2, n),
        "log-normal": rng.lognormal(0, 1.5, n),
        "trend": 10 * t / n + noise,
        "trend and season": 20 * t / n + 3 * season + noise / 2,
        "random walk": noise.cumsum(),
        "exponential growth": np.exp(3 * t / n) + 0.3 * noise,
    }.items():
        yield kind, x, np.empty(0)
    for kind, x in {
        "steps of 1.5": 1.5 * levels + noise,
        "steps, correlation 0.95": 4 * levels + correlated(0.95),
        "steps, Cauchy noise": 6 * levels + rng.standard_cauchy(n),
        "steps on a season": 6 * levels + 2 * season + noise / 2,
        "steps on a trend": 4 * levels + 15 * t / n + noise,
        "steps on a random walk": 15 * levels + noise.cumsum(),
        "Poisson rates": rng.poisson(2 + 8 * is_odd),
        "slopes": np.cumsum(is_odd - 0.5) * 100 / n + noise / 2,
        "deviation x3": (1 + 2 * is_odd) * noise,
        "deviation x4, correlated": (1 + 3 * is_odd) * correlated(0.6),
        "steps in 1 of 3 variables": np.c_[3 * levels + noise, 1000 * other, correlated(0.8)],
    }.items():
        yield kind, x, lengths.cumsum()[:-1]


def invented(_: Path) -> None:
    print("  mean breaks found / F1 within 1% or 5 samples, at 100, 500 and 5,000 samples")
    scores = defaultdict(list)
    for n, seed in product((100, 500, 5000), range(100, 120)):
        for kind, x, truth in invented_series(n, seed):
            found = tsdisc.segment(x).breaks
            f1 = metrics.boundary_f1(truth, found, margin=max(5, n // 100))
            scores[kind].append((len(found), f1))
    for kind, rows in scores.items():
        means = np.reshape(rows, (3, -1, 2)).mean(axis=1)
        print(f"  {kind:<28}" + "   ".join(f"{count:.1f} / {f1:.2f}" for count, f1 in means))


def defaults(data: Path) -> None:
    scores = []
    for seed in range(10):
        x, truth = steps(10**5, 200, seed)
        scores.append(metrics.boundary_f1(truth, tsdisc.segment(x).breaks))
    print(f"  200 steps in 100,000 samples: F1 {np.mean(scores):.3f}, least {min(scores):.3f}")

    if not (data / "tcpd").exists():
        print(f"  no Turing series: put NAME.csv and annotations.json in {data / 'tcpd'}")
        return
    contenders: dict[str, Callable[[np.ndarray], object]] = {
        "segment(x)": lambda x: tsdisc.segment(x).breaks,
        "tree, standardised, penalty 3 ln n": lambda x: (
            tsdisc.segment(x / x.std(), method="tree", penalty=3 * np.log(len(x))).breaks
        ),
        "no break": lambda _: [],
    }
    for name, find in contenders.items():
        rows = [
            (metrics.cover(truth, b, len(x)), metrics.boundary_f1(truth, b, count_start=True))
            for x, truth in turing_series(data / "tcpd")
            for b in [find(x)]
        ]
        cover, f1 = np.mean(rows, axis=0)
        print(f"  {len(rows)} Turing series, {name:<36} cover {cover:.3f}  F1 {f1:.3f}")


def turing_series(folder: Path) -> Iterator[tuple[np.ndarray, dict[str, list[int]]]]:
    for name, truth in json.loads((folder / "annotations.json").read_text()).items():
        if not name.startswith(("quality_control", "run_log")):
            yield np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1, usecols=1), truth


def pieces(law: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """3 to 6 pieces in 10,000 samples, 2 to 5 units apart, with deviations from 0.5 to 1.5."""
    rng = np.random.default_rng(seed)
    k = rng.integers(3, 7)
    lengths = 500 + rng.multinomial(10_000 - 500 * k, rng.dirichlet(np.ones(k)))
    means = np.cumsum(rng.uniform(2, 5, k) * rng.choice([-1, 1], k))
    noise = rng.uniform(-(3**0.5), 3**0.5, 10_000) if law == "uniform" else rng.normal(size=10_000)
    x = means.repeat(lengths) + rng.uniform(0.5, 1.5, k).repeat(lengths) * noise
    if law == "outliers":
        for start in rng.integers(0, 10_000, 20):
            x[start : start + 3] += rng.choice([-30, 30])
    return x, lengths.cumsum()[:-1]


def merging(_: Path) -> None:
    def scores(method: type, distance: str, law: str) -> str:
        rows = []
        for x, truth in (pieces(law, seed) for seed in range(N_TRIALS)):
            found, told = (
                method(count, n_bins=100, distance=distance).fit(x).breaks_
                for count in (None, len(truth) + 1)
            )
            rows.append([
                metrics.merge_precision(truth, found, len(x), n_bins=100),
                metrics.merge_recall(truth, found, len(x), n_bins=100),
                *(metrics.boundary_f1(truth, breaks, margin=100) for breaks in (found, told)),
            ])  # fmt: skip
        return " ".join(f"{score:.2f}" for score in np.mean(rows, axis=0))

    print("  merge precision, merge recall, boundary F1 within a bin, and F1 given the count")
    laws = ("uniform", "gaussian", "outliers")
    print(f"  {'':<24}" + "".join(f"{law:<22}" for law in laws))
    for method in MERGING:
        for distance in DISTANCES if method is not SAXMerg else ["bhattacharyya"]:
            cells = "   ".join(scores(method, distance, law) for law in laws)
            print(f"  {method.__name__:<9}{distance:<15}{cells}", flush=True)


if __name__ == "__main__":
    harness.run(penalised, counted, greedy, large, growth, defaults, invented, merging)
