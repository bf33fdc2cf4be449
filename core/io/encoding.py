"""The encodings in which people save text."""

import math

from charset_normalizer import CharsetMatch, from_bytes


def decoded(content: bytes) -> CharsetMatch | None:
    """As UTF-8, UTF-16 or Windows-1252, or None if it is none of them. `str` gives the text."""
    return from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf).best()
