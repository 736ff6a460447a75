"""A progress bar on request, which any thread may advance."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from tsdisc._optional import require


@contextmanager
def progress_bar(wanted: bool, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work done."""
    if not wanted:
        yield lambda amount: None
        return
    lock = Lock()
    with require("tqdm.auto", "cli").tqdm(total=total, unit=f" {unit}", unit_scale=True) as bar:

        def advance(amount: int) -> None:
            with lock:
                bar.update(amount)

        yield advance
