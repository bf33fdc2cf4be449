"""A height or depth map as a 16-bit greyscale PNG."""

from pathlib import Path

import numpy as np
from PIL.PngImagePlugin import PngImageFile

from rakelight.core.errors import RakelightError
from rakelight.core.io.grids.height_map import from_heights
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Eight bits are a picture or a mask, and are refused."""
    with PngImageFile(path) as image:
        check_count(image.width * image.height)
        if not image.mode.startswith("I"):
            raise RakelightError("The image is a picture or a mask: a height map must be 16-bit greyscale.")
        image.verify()  # Decoding alone checks no checksums.
    with PngImageFile(path) as image:
        return from_heights(np.asarray(image, np.uint16), options)
