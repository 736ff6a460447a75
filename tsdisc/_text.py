"""Numbers, durations and users' names as short text, for summaries and plots."""

import math
from typing import Any

import numpy as np

from tsdisc._typing import Floats

UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))
LEAST_DIGITS = 4
ROUNDING = 1e-13  # a smaller share of the largest number is shown as 0


def one_line(value: Any) -> str:
    """With line breaks and terminal controls written as escapes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def number_texts(numbers: Floats) -> list[str]:
    """Four digits, and more where a large offset would hide how the numbers differ."""
    finite = numbers[np.isfinite(numbers)]
    size = float(np.abs(finite).max(initial=0))
    spread = float(finite.max()) - float(finite.min()) if finite.size else 0
    numbers, digits = np.where(np.abs(numbers) < ROUNDING * size, 0.0, numbers), LEAST_DIGITS
    if size:
        digits += int(math.log10(size / spread)) if 0 < spread < size else 0
        digits = max(digits, int(math.log10(size)) + 1) if size < 1e9 else digits
    return ["-" if math.isnan(n) else f"{n:.{min(digits, 15)}g}" for n in numbers.tolist()]


def duration_text(seconds: float) -> str:
    """In its two largest units, such as "3d 4h"."""
    if math.isnan(seconds):
        return "-"
    if seconds < 60:
        return f"{seconds:.3g}s" if seconds >= 1 or not seconds else f"{1e3 * seconds:.3g}ms"
    first = next(i for i, (_, size) in enumerate(UNITS) if seconds >= size)
    (large, large_size), (small, small_size) = UNITS[first : first + 2]
    whole, rest = divmod(round(seconds / small_size), large_size // small_size)
    return f"{whole}{large}" + f" {rest}{small}" * (rest > 0)
