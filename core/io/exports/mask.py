"""The labels of a gridded scan as an image with one pixel for each of its records."""

from pathlib import Path

import numpy as np
from PIL import Image

from rakelight.core.errors import RakelightError
from rakelight.core.progress import Progress
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools

SOUND, ANOMALY = 0, 255
NOT_ASSESSED = 127
"""Also for pixels with no data. Just under half, so that a threshold at the middle leaves the anomalies."""


def write(path: Path, scan: Scan, progress: Progress) -> None:
    image(scan, scan.fields["anomaly_label"] != 0, scan.fields["assessed"] != 0).save(path, "PNG")


def image(scan: Scan, defects: Bools, assessed: Bools) -> Image.Image:
    """In 8-bit greyscale."""
    if scan.grid is None:
        raise RakelightError("Only a gridded scan, such as a height map, has a mask image.")
    shades = np.where(assessed, SOUND, NOT_ASSESSED)
    shades[defects] = ANOMALY
    pixels = np.full(scan.grid, NOT_ASSESSED, np.uint8)
    pixels.reshape(-1)[scan.pixel_numbers()] = shades
    return Image.fromarray(pixels)
