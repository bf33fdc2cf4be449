"""Failures that are the user's to know about."""


class RakelightError(ValueError):
    """Bad input. The message is one sentence for the user, naming the cause."""


class NoFit(RakelightError):
    """The scan does not lie on its nominal or form, so nothing can be said of it."""
