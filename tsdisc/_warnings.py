"""The warnings that tsdisc gives."""

import inspect
import warnings


class ConvergenceWarning(UserWarning):
    """A fit stopped at `max_iter` while it was still improving."""


class MisfitWarning(UserWarning):
    """Much of the data is far from every state of the model."""


def warn(message: str, category: type[Warning]) -> None:
    """At the user's own line. Python shows a warning once a line, so one of ours would hide it."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "tsdisc":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
