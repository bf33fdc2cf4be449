"""How long work reports its progress and is cancelled."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called on the working thread with what is being done and the share of the whole job that is done.

To cancel, raise `Cancelled` from it. Caches stay valid.
"""


class Cancelled(Exception):
    """The work was stopped on request."""


def silent(stage: str, done: float) -> None:
    """The `Progress` of a caller who does not watch."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a step that takes the whole job from `start` to `end`."""
    return lambda stage, done: progress(stage, start + (end - start) * done)
