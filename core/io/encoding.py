"""The one place where bytes become text."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from rakelight.core.errors import RakelightError

ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""Those in which people save text. The first that fits is taken, and any bytes at all fit the last."""


def decoded(content: bytes) -> str:
    """The text, without a byte-order mark."""
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))


def read_text(path: Path) -> str:
    """A whole file that must be text. NUL bytes at its end show that it is incomplete."""
    text = decoded(path.read_bytes()).removesuffix("\0").removesuffix("\x1a")  # as C and DOS end a text
    if "\0" in (written := text.rstrip("\0")):
        raise RakelightError("The file is damaged, or is not text in UTF-8, UTF-16 or Windows-1252.")
    if len(written) < len(text):
        raise zero_filled()
    return written


def zero_filled() -> RakelightError:
    return RakelightError("The file is incomplete: it ends in NUL bytes, as after a copy that failed.")
