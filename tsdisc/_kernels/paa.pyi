# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def frame_means(rows: NDArray[Any] | None, standardize: bool, frames: NDArray[Any] | None) -> Any: ...
