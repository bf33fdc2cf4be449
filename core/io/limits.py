"""What is refused before memory is spent on it."""

from rakelight.core.errors import RakelightError

MAX_POINTS = 50_000_000
"""Records or pixels in one file, valid or not."""

MAX_BYTES = 8_000_000_000
"""The size of a file, and of its contents once unpacked: 160 bytes for each of `MAX_POINTS`."""


def check_count(points: int) -> None:
    """Refuse a number of points that is past the limit."""
    if points < 0:
        raise RakelightError("The file is damaged: it states a negative count.")
    if points > MAX_POINTS:
        raise RakelightError(f"The file promises {points:,} points, and the limit is {MAX_POINTS:,}.")


def check_size(size: int) -> None:
    """Refuse a number of bytes that is past the limit."""
    if size > MAX_BYTES:
        raise RakelightError(
            f"The file holds {size / 1e9:,.1f} GB of data, and the limit is {MAX_BYTES / 1e9:g} GB."
        )


def check_complete(promised: int, held: int, things: str = "points") -> None:
    """Refuse a file that holds less than its header says."""
    if held < promised:
        raise RakelightError(f"The file is incomplete: it promises {promised:,} {things} and holds {held:,}.")
