"""Checks of options. Each returns the option in its plain form or raises a ValueError."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np


def check_count(name: str, value: Any, *, least: int = 1, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise ValueError(f"{name} is {value}, above the limit of {most}")
    return int(value)


def check_number(name: str, value: Any, *, least: float = 0.0, most: float = math.inf) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and least <= number <= most):
        bounds = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} must be a finite number, {bounds}, not {value!r}")
    return number


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_output(out: Any, shape: tuple[int, ...], dtype: type, *inputs: Any) -> Any:
    """An array for a kernel to fill, or None."""
    if out is None:
        return None
    if not (
        isinstance(out, np.ndarray)
        and (out.shape, out.dtype) == (shape, dtype)
        and out.flags.carray
    ):
        raise ValueError(
            f"out must be a writable, contiguous {dtype.__name__} array of shape {shape}"
        )
    if any(np.may_share_memory(out, array) for array in inputs):
        raise ValueError("out must not share memory with the input")
    return out
