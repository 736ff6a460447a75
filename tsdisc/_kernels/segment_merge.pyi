# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def merge(kind: int, floors: NDArray[Any] | None, work: NDArray[Any] | None, bins: NDArray[Any] | None, window: int, is_weighed: bool, handicaps: NDArray[Any] | None, links: NDArray[Any] | None, scores: NDArray[Any] | None, first: int, stop: int, removed: NDArray[Any] | None, affinities: NDArray[Any] | None) -> Any: ...
