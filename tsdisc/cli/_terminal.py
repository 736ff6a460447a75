"""Results go to standard output; notes and progress go to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import TextIO

from tsdisc._optional import require

SECONDS_BEFORE_A_BAR = 1.0
# A file's text must not send commands to the terminal.
CONTROLS = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)] if chr(code) != "\n"}


def show(text: str) -> None:
    _write(text, sys.stdout)


def note(text: str) -> None:
    _write(f"tsdisc: {text}", sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(
        text.translate(CONTROLS).encode(encoding, "backslashreplace").decode(encoding), file=stream
    )


@contextmanager
def progress(title: str, total: int | None = None) -> Iterator[Callable[[], object]]:
    """On a terminal, once the work has proved long: a bar of `total` steps, or the time so far."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    steps: list[None] = []
    finished = Event()
    layout = "{desc} {bar} {n}/{total} [{elapsed}]" if total else "{desc} [{elapsed}]"

    def draw() -> None:
        if finished.wait(SECONDS_BEFORE_A_BAR):
            return
        tqdm = require("tqdm", "cli").tqdm
        with tqdm(desc=title, total=total, bar_format=layout, leave=False) as bar:
            bar.start_t -= SECONDS_BEFORE_A_BAR
            while not finished.wait(0.2):
                bar.n = len(steps)
                bar.refresh()

    painter = Thread(target=draw, daemon=True)
    painter.start()
    try:
        yield lambda: steps.append(None)
    finally:
        finished.set()
        painter.join()
