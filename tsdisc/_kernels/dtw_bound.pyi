# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def lower_bounds(X: Any, Y: Any, window: int, out: NDArray[Any] | None) -> Any: ...
