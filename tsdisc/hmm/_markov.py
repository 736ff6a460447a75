"""A Markov chain whose states are seen."""

from bisect import bisect_right
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_count, check_number
from tsdisc._estimator import Estimator
from tsdisc._series.symbols import Codes, as_array
from tsdisc._typing import Array, Bools, Floats, Ints
from tsdisc.hmm._chain import as_distribution, normalised
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._problem import samples_of

MOST_STATES = 2048


@dataclass(repr=False, eq=False)
class MarkovChain(Estimator):
    """Transition probabilities counted from a sequence of labels, or from several.

    No step is counted across a missing label (None, NaN or `missing`) or a hole in time. A state
    that is never left or stayed in stays for ever. Arrays follow the order of `states_`.

    Args:
        pseudocount: Added to the count of every start and transition.
        missing: One more label that means "no label". By default, the -1 of a discretization.
    """

    _: KW_ONLY
    pseudocount: float = 0.0
    missing: Any = -1

    @classmethod
    def from_params(cls, transmat: Any, *, startprob: Any = None, states: Any = None) -> Self:
        """With no `startprob`, every state is as likely a start."""
        chain, n = cls(), check_count("the count of states", len(transmat), most=MOST_STATES)
        chain.transmat_ = as_distribution("transmat", transmat, (n, n))
        flat = np.full(n, 1 / n)
        chain.startprob_ = (
            flat if startprob is None else as_distribution("startprob", startprob, (n,))
        )
        chain.states_ = np.arange(n) if states is None else as_array(list(np.array(states, object)))
        if len({*chain.states_.tolist()}) != n or len(chain.states_) != n:
            raise ValueError(f"states must name {n} different states")
        return chain

    def fit(self, X: Any, y: Any = None) -> Self:
        pseudocount = check_number("pseudocount", self.pseudocount)
        columns, series = Columns.learn(X, "all", None, name="X")
        if columns.width > 1:
            raise ValueError(f"X must be one column of labels, not {columns.width}")
        symbols = columns.symbols[0][1]
        size = check_count("the count of states", len(symbols), most=MOST_STATES) + 1
        kept = [code for code, symbol in enumerate(symbols) if symbol != self.missing]
        if not kept:
            raise ValueError("every label of X is missing")
        codes = np.nan_to_num(series.values[:, 0], nan=size - 1).astype(np.intp)
        firsts = samples_of(series).offsets[:-1]
        steps = codes[:-1] * size + codes[1:]
        steps[firsts[1:] - 1] = size * size - 1
        counts = np.bincount(steps, minlength=size * size).reshape(size, size)
        self.states_ = as_array([symbols[code] for code in kept])
        self.counts_ = counts[np.ix_(kept, kept)]
        self.transmat_ = normalised(self.counts_ + pseudocount, np.eye(len(kept)))
        starts = np.bincount(codes[firsts], minlength=size)[kept] + pseudocount
        self.startprob_ = normalised(starts, np.full(len(kept), 1 / len(kept)))
        self.n_features_in_ = 1
        return self

    def transitions(self, steps: int) -> Floats:
        """The probability of being in each state (column) `steps` after each (row)."""
        self._check_fitted()
        return np.linalg.matrix_power(self.transmat_, check_count("steps", steps, least=0))

    def evolve(self, start: Any, steps: int) -> Floats:
        """Row t is the distribution t steps after `start`, a state or a distribution."""
        self._check_fitted()
        n = len(self.states_)
        rows = np.zeros((check_count("steps", steps, least=0) + 1, n))
        if np.ndim(start) == 0:
            rows[0, self._code(start)] = 1
        else:
            rows[0] = as_distribution("start", start, (n,))
        for t in range(steps):
            rows[t + 1] = rows[t] @ self.transmat_
        return rows

    def stationary(self) -> Floats:
        """The long-run share of time in each state.

        If the chain has several closed sets of states, this depends on the start, and each set is
        weighed by the probability of ending in it from `startprob_`.
        """
        self._check_fitted()
        transmat, reach = self.transmat_, reachability(self.transmat_)
        closed = (reach <= reach.T).all(axis=1)
        passing = np.ix_(~closed, ~closed)
        visits = np.linalg.solve(_leaving(transmat)[passing].T, self.startprob_[~closed])
        arrivals = (self.startprob_ + visits @ transmat[~closed]) * closed
        law = np.zeros(len(transmat))
        for members in np.unique(reach[closed], axis=0):
            balance = _leaving(transmat)[np.ix_(members, members)].T
            balance[0] = 1
            shares = np.linalg.solve(balance, np.eye(len(balance))[0])
            law[members] = arrivals[members].sum() * shares
        return law

    def dwell_times(self) -> Floats:
        """The mean length of a run in each state."""
        self._check_fitted()
        with np.errstate(divide="ignore"):
            return 1 / _leaving(self.transmat_).diagonal()

    def hitting_times(self, target: Any) -> Floats:
        """The mean steps from each state to `target`; infinite if it may never be reached."""
        self._check_fitted()
        return expected_hitting_times(
            self.transmat_, self._code(target), np.ones(len(self.states_))
        )

    def sample(self, n_samples: int, *, random_state: Any = 0) -> Array:
        self._check_fitted()
        rng = np.random.default_rng(random_state)
        return self.states_[draw_path(self.startprob_, self.transmat_, 1, n_samples, rng)]

    def _code(self, state: Any) -> int:
        if np.isnan(code := Codes(self.states_.tolist())[state]):
            raise ValueError(f"{state!r} is not a state")
        return int(code)


def _leaving(transmat: Floats) -> Floats:
    """I - transmat, with the diagonal summed from the rest, which keeps tiny rates accurate."""
    switches = transmat - np.diag(transmat.diagonal())
    return np.diag(switches.sum(axis=1)) - switches


def reachability(transmat: Floats) -> Bools:
    """Whether each state (column) can follow each (row), after any number of steps or none."""
    reach = (transmat > 0) | np.eye(len(transmat), dtype=bool)
    while ((wider := reach.astype(np.float32) @ reach.astype(np.float32) > 0) != reach).any():
        reach = wider
    return reach


def expected_hitting_times(transmat: Floats, target: int, costs: Floats) -> Floats:
    """time[i] = costs[i] + sum over j of transmat[i, j] * time[j], and time[target] = 0."""
    stopped = transmat.copy()
    stopped[target] = 0
    reach = reachability(stopped)
    is_sure = np.asarray(~(reach & ~reach[:, target]).any(axis=1))
    times = np.where(is_sure, 0, np.inf)
    is_sure[target] = False
    times[is_sure] = np.linalg.solve(_leaving(transmat)[np.ix_(is_sure, is_sure)], costs[is_sure])
    return times


def draw_path(
    startprob: Floats, transmat: Floats, duration: int, n_samples: int, rng: np.random.Generator
) -> Ints:
    """Draws the states that are visited, then how long each visit lasts."""
    n_samples = check_count("n_samples", n_samples)
    switches = transmat - np.diag(transmat.diagonal())
    leaving = np.clip(switches.sum(axis=1), 1e-300, 1)
    switches += np.diag(leaving == 1e-300)
    thresholds = (np.cumsum(switches, axis=1) / switches.sum(axis=1, keepdims=True))[
        :, :-1
    ].tolist()
    state = int(rng.choice(len(startprob), p=startprob / startprob.sum()))
    pieces, n_left, batch = [], n_samples, 64
    while n_left > 0:
        visits = [state]
        for draw in rng.random(batch).tolist():
            visits.append(bisect_right(thresholds[visits[-1]], draw))
        state = visits.pop()
        lengths = np.minimum(rng.geometric(leaving[visits]), n_samples) + duration - 1
        ends = np.minimum(np.cumsum(lengths), n_left)
        pieces.append(np.repeat(visits, np.diff(ends, prepend=0)))
        n_left, batch = n_left - int(ends[-1]), min(2 * batch, 2**16)
    return np.concatenate(pieces)
