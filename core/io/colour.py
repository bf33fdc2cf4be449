"""A scan's own colour, whatever its format called it."""

import numpy as np
from numpy.typing import NDArray

from rakelight.core.io.fields import by_spelling
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array

CHANNELS = ("red", "green", "blue")
_SEPARATE = (
    CHANNELS,
    ("r", "g", "b"),
    ("rf", "gf", "bf"),
    ("colorred", "colorgreen", "colorblue"),
    ("diffusered", "diffusegreen", "diffuseblue"),
)
_TOGETHER = ("rgb", "rgba", "color", "colors", "colour", "colours")


def colours(scan: Scan) -> NDArray[np.uint8] | None:
    """(N, 3) red, green and blue, or None if the scan has no colour or is all black."""
    channels = _channels(scan)
    if channels is None or not channels.any():
        return None
    if channels.dtype == np.uint8:
        return channels
    channels = np.nan_to_num(channels)
    # Files hold fractions, bytes or 16-bit values, and LAS files hold either of the last two in one type.
    top = channels.max()
    full = 1 if channels.dtype.kind == "f" and top <= 1 else 255 if top <= 255 else 65535
    scaled: Array = np.rint(channels.astype(np.float32) * (255 / full))
    return scaled.clip(0, 255).astype(np.uint8)


def _channels(scan: Scan) -> Array | None:
    fields = by_spelling(scan.fields)
    for names in _SEPARATE:
        if all(name in fields and fields[name].ndim == 1 for name in names):
            return np.column_stack([fields[name] for name in names])
    for name in filter(fields.__contains__, _TOGETHER):
        values = fields[name]
        if values.shape[1:] in ((3,), (4,)):
            return values[:, :3]
        if values.ndim == 1 and name.startswith("rgb") and values.dtype.kind in "iu":
            packed = values.astype(np.uint32)
            return np.column_stack([(packed >> shift).astype(np.uint8) for shift in (16, 8, 0)])
    return None
