"""The warnings that tsdisc gives."""


class ConvergenceWarning(UserWarning):
    """A fit stopped at `max_iter` while it was still improving."""


class MisfitWarning(UserWarning):
    """Much of the data is far from every state of the model."""
