"""The `tsdisc` command."""

import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from tsdisc._optional import require
from tsdisc.cli._arguments import parse_arguments
from tsdisc.cli._terminal import note

FAILED = 1
INTERRUPTED = 130
PIPE_CLOSED = 141  # what a shell reports for any other program
# The library's messages name its keywords.
OPTIONS = {
    "n_levels": "--levels", "n_states": "--levels", "n_segments": "--segments",
    "min_duration": "--min-duration", "max_gap": "--max-gap", "time=": "--time", "by=": "--by",
    "smooth=": "--smooth",
}  # fmt: skip
OPTION_IN_PYTHON = re.compile(rf"(?<![\w'/.])({'|'.join(OPTIONS)})(=)?(?![\w.]*\.[a-z])")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. A mistake in the options exits with 2."""
    options = parse_arguments(sys.argv[1:] if arguments is None else list(arguments))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            require("polars", "cli")
            import_module(f"tsdisc.cli._commands.{options.command}").run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except (ValueError, OSError, ImportError, MemoryError) as error:
        note(f"error: {_describe(error)}")
        return FAILED
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return OPTION_IN_PYTHON.sub(lambda found: OPTIONS[found[1]] + " " * bool(found[2]), str(error))
