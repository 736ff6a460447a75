"""The hidden chain while it is being fitted: its topology, its prior and its update."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_choice
from tsdisc._series import as_floats
from tsdisc._typing import Bools, Floats
from tsdisc.hmm._problem import Counts

TOLERANCE = 1e-5  # of a sum of probabilities


@dataclass
class Chain:
    """Maximum likelihood, with `sticky` extra stays in each state. A zero stays a zero."""

    startprob: Floats
    transmat: Floats
    sticky: float = 0.0
    independent: bool = False  # a mixture: every row is `startprob`

    def weights(self) -> tuple[Floats, Floats]:
        return self.startprob, self.transmat

    def penalty(self) -> float:
        if not self.sticky:
            return 0.0
        stays = self.transmat.diagonal()
        return -self.sticky * float(np.log(stays[stays > 0]).sum())

    def updated(self, counts: Counts, fixed: tuple[str, ...] = ()) -> "Chain":
        startprob, transmat, transitions = self.startprob, self.transmat, counts.transitions
        if "startprob" not in fixed:
            starts = counts.starts + transitions.sum(axis=0) if self.independent else counts.starts
            startprob = normalised(starts, startprob)
        if self.independent:
            transmat = np.tile(startprob, (len(startprob), 1))
        elif "transmat" not in fixed:
            if self.sticky:
                transitions = transitions + np.diag(self.sticky * (transmat.diagonal() > 0))
            transmat = normalised(transitions, transmat)
        return Chain(startprob, transmat, self.sticky, self.independent)

    def from_anywhere(self) -> "Chain":
        """The same chain, starting in any state alike."""
        flat = np.full(len(self.startprob), 1 / len(self.startprob))
        return self if self.independent else Chain(flat, self.transmat, self.sticky)

    def n_parameters(self, fixed: tuple[str, ...] = ()) -> int:
        in_start = np.count_nonzero(self.startprob) - 1
        in_rows = 0 if self.independent else np.count_nonzero(self.transmat) - len(self.transmat)
        return int(in_start * ("startprob" not in fixed) + in_rows * ("transmat" not in fixed))


def normalised(counts: Floats, otherwise: Floats) -> Floats:
    """Counts as distributions along the last axis; `otherwise` where there are none."""
    out = np.empty(counts.shape)
    if counts.ndim == 1:
        _kernels.hmm.normalise_rows(counts[None], otherwise[None], out[None])
    else:
        _kernels.hmm.normalise_rows(counts, otherwise, out)
    return out


def as_parameter(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    """A finite float64 copy in `shape`. Axes of length 1 may be left out."""
    array = np.array(as_floats(value, name), dtype=np.float64, order="C")
    if [n for n in array.shape if n != 1] != [n for n in shape if n != 1]:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name}{np.argwhere(~np.isfinite(array))[0].tolist()} is not finite")
    return array.reshape(shape)


def as_distribution(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    if (
        type(value) is np.ndarray
        and (value.shape, value.dtype) == (shape, np.float64)
        and _kernels.hmm.are_distributions(np.atleast_2d(value), TOLERANCE)
    ):
        return value.copy()
    array = as_parameter(name, value, shape)
    if array.min() < 0:
        raise ValueError(f"{name}{np.argwhere(array < 0)[0].tolist()} is negative")
    totals = np.atleast_1d(array.sum(axis=-1))
    worst = np.abs(totals - 1).argmax()
    if abs(totals[worst] - 1) > TOLERANCE:
        where = name if array.ndim == 1 else f"row {worst} of {name}"
        raise ValueError(f"{where} sums to {totals[worst]:g}, not to 1")
    return array


def blank_chain(topology: Any, n_states: int) -> Chain:
    """Whatever the topology allows is equally likely."""
    allowed = allowed_transitions(topology, n_states)
    is_ordered = isinstance(topology, str) and topology == "left_right"
    startprob = np.eye(n_states)[0] if is_ordered else np.full(n_states, 1 / n_states)
    return Chain(startprob, allowed / allowed.sum(axis=1, keepdims=True))


def allowed_transitions(topology: Any, n_states: int) -> Bools:
    if topology is None:
        return np.ones((n_states, n_states), bool)
    if isinstance(topology, str):
        stay = np.eye(n_states, dtype=bool)
        if check_choice("topology", topology, ("cyclic", "left_right")) == "cyclic":
            return stay | np.roll(stay, 1, axis=1)
        return stay | np.eye(n_states, k=1, dtype=bool)
    mask = as_parameter("topology", topology, (n_states, n_states)) != 0
    if not mask.any(axis=1).all():
        raise ValueError(f"topology allows no transition from state {mask.any(axis=1).argmin()}")
    return mask
