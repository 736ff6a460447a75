"""Refuse a result that cannot fit, where the system would promise the pages and kill us later."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def memory_limit() -> float:
    """Bytes of memory in this machine or container. Windows refuses the allocation by itself."""
    if not hasattr(os, "sysconf"):
        return math.inf
    limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for name in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limit = min(limit, int(Path(name).read_text()))
    return limit


def check_fits(what: str, n_doubles: int, advice: str) -> None:
    if 8 * n_doubles > memory_limit():
        raise MemoryError(
            f"{what} needs {8 * n_doubles / 1e9:,.1f} GB, but there are only "
            f"{memory_limit() / 1e9:,.1f} GB of memory; {advice}"
        )
