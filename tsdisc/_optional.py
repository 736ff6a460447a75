"""Packages that come with an extra."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import `module`, or say which extra installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {module.partition(".")[0]}: run pip install ".[{extra}]" '
            "in a clone of tsdisc"
        ) from error
