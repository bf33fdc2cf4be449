"""TIFF: a height map, or an organised cloud with x, y and z as its three channels."""

import logging
import math
from pathlib import Path

import numpy as np
import tifffile

from rakelight.core.errors import RakelightError
from rakelight.core.io.grids.height_map import from_heights
from rakelight.core.io.limits import check_complete, check_count, check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress

# Without a handler, its remarks on odd tags go to the terminal.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The first image. Georeferencing tags are not applied."""
    with tifffile.TiffFile(path) as tiff:
        series = tiff.series[0]
        page, shape = series.keyframe, tuple(size for size in series.shape if size > 1)
        organised = len(shape) == 3 and 3 in (shape[0], shape[2]) and series.dtype.kind == "f"
        if not organised and (len(shape) != 2 or series.dtype.itemsize == 1):
            raise RakelightError("The image is neither heights of 16 bits or more nor x, y and z as floats.")
        check_count(math.prod(shape) // (3 if organised else 1))
        check_size(math.prod(page.chunks) * series.dtype.itemsize)
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
        check_complete(max(ends), path.stat().st_size, "bytes")
        # tifffile fills the strips that a file does not list with zeros.
        check_complete(math.prod(page.chunked), len(page.dataoffsets), "strips")
        image = series.asarray().reshape(shape)
        no_data = page.tags.valueof("GDAL_NODATA")
    if not organised:
        return from_heights(image, options, None if no_data is None else float(no_data.replace(",", ".")))
    image = image if shape[2] == 3 else np.moveaxis(image, 0, 2)
    points = image.reshape(-1, 3).astype(np.float64)
    points[points[:, 2] == 0] = np.nan
    return Records(points, grid=(image.shape[0], image.shape[1]))
