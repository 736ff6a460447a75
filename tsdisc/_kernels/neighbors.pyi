# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def keep_nearest(block: NDArray[Any] | None, offset: int, distances: NDArray[Any] | None, indices: NDArray[Any] | None) -> Any: ...
