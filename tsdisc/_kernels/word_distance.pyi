# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def block(X: NDArray[Any] | None, Y: NDArray[Any] | None, squares: NDArray[Any] | None, out: NDArray[Any] | None) -> Any: ...
