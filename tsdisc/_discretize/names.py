"""What the levels are called."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from tsdisc._typing import Array


def given_names(names: Any) -> list[Any] | None:
    if names is None:
        return None
    if isinstance(names, Mapping | Set) or np.ndim(np.array(names, object)) != 1:
        raise ValueError(f"names must be a list, lowest level first, not {names!r}")
    if len({*names}) < len(names):
        raise ValueError(f"names must all differ, not {names}")
    return np.array(names, object).tolist()


def level_names(names: Any, levels: Array, is_categorical: bool) -> list[Any] | None:
    """Those given or, for one column of categories, the commonest symbol of each level."""
    if names is None:
        return _told_apart(levels.ravel().tolist()) if is_categorical else None
    if len(names) != len(levels):
        raise ValueError(f"names has {len(names)} entries, but there are {len(levels)} levels")
    return given_names(names)


def _told_apart(symbols: list[Any]) -> list[Any]:
    """Levels with the same commonest symbol become "sun" and "sun (2)"."""
    if len({*symbols}) == len(symbols):
        return symbols
    counts = [symbols[: i + 1].count(symbol) for i, symbol in enumerate(symbols)]
    return [f"{symbol}" + f" ({n})" * (n > 1) for symbol, n in zip(symbols, counts, strict=True)]
