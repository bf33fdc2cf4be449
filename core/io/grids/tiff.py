"""TIFF: a height map, or an organised cloud with x, y and z as its three channels."""

import logging
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from rakelight.core.errors import RakelightError
from rakelight.core.io.grids import imagej
from rakelight.core.io.grids.height_map import Scale, from_heights, orientation_of, places
from rakelight.core.io.limits import check_complete, check_count, check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.units import EPSG_UNITS, MILLIMETRES, in_degrees, unit_named
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array

# Without a handler, its remarks on odd tags go to the terminal.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

_GEOGRAPHIC = 2


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The first image, to the scale in its tags. Its place on a map is not applied."""
    notices: list[str] = []
    with tifffile.TiffFile(path) as tiff:
        series = tiff.series[0]
        page, shape = series.keyframe, tuple(size for size in series.shape if size > 1)
        organised = len(shape) == 3 and 3 in (shape[0], shape[2]) and series.dtype.kind == "f"
        if len(shape) not in (2, 3) or series.dtype.itemsize == 1 or (page.samplesperpixel > 1 > organised):
            raise RakelightError("The image is neither heights of 16 bits or more nor x, y and z as floats.")
        check_count(math.prod(shape) // (3 if organised else 1))
        check_size(math.prod(page.chunks) * series.dtype.itemsize)
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
        check_complete(max(ends), path.stat().st_size, "bytes")
        # tifffile fills the strips that a file does not list with zeros.
        check_complete(math.prod(page.chunked), len(page.dataoffsets), "strips")
        image = series.asarray().reshape(shape)
        no_data = page.tags.valueof("GDAL_NODATA")
        stated = _scale(tiff, page, options, notices)
        stated = replace(stated, no_data=None if no_data is None else float(no_data.replace(",", ".")))
    if organised and (shape[2] == 3 or _are_coordinates(image)):
        return _from_coordinates(image if shape[2] == 3 else np.moveaxis(image, 0, 2), stated)
    records = from_heights(image[0] if image.ndim == 3 else image, options, stated)
    if image.ndim == 3:
        notices.append(f"Of {len(image)} images, the first was taken for the heights.")
    records.notices += notices
    return records


def _from_coordinates(image: Array, stated: Scale) -> Records:
    points = image.reshape(-1, 3).astype(np.float64)
    points[points[:, 2] == 0] = np.nan
    grid, pixels = places(image.shape[:2], stated.orientation)
    records = Records(points, grid=grid, pixels=pixels)
    if stated.no_data is not None:
        records.skip(image[..., 2].ravel() == stated.no_data)
    return records


def _are_coordinates(planes: Array) -> bool:
    """Whether the first two planes each run one way across the image, as x and y do."""

    def runs(plane: Array) -> bool:
        steps = (np.diff(np.where(planes[2] == 0, np.nan, plane), axis=axis) for axis in (0, 1))
        return any(abs(np.nansum(np.sign(each))) > np.isfinite(each).sum() / 2 for each in steps)

    return runs(planes[0]) and runs(planes[1])


def _scale(tiff: tifffile.TiffFile, page: Any, options: ReadOptions, notices: list[str]) -> Scale:
    """From GeoTIFF's and GDAL's tags, or ImageJ's."""
    orientation = int(page.tags.valueof("Orientation", 1))
    if tiff.imagej_metadata and (stated := imagej.scale(tiff.imagej_metadata, page.resolution, page.dtype)):
        return replace(stated, orientation=orientation)

    keys = page.geotiff_tags or {}
    pitch, pitch_y = page.tags.valueof("ModelPixelScaleTag", (0, 0))[:2]
    if matrix := page.tags.valueof("ModelTransformationTag"):
        (xx, xy), (yx, yy) = np.reshape(matrix, (4, 4))[:2, :2]
        pitch, pitch_y = math.hypot(xx, yx), math.copysign(math.hypot(xy, yy), xy * yx - xx * yy)
    if keys.get("GTModelTypeGeoKey") == _GEOGRAPHIC:
        if not options.pitch:
            raise in_degrees()
        pitch = pitch_y = 0
    if pitch_y < 0:
        orientation = orientation_of(1, 1)
    gdal = dict(re.findall(r'role="(\w+)"[^>]*>([^<]*)', page.tags.valueof("GDAL_METADATA", "")))
    vertical = EPSG_UNITS.get(keys.get("VerticalUnitsGeoKey", 0)) or unit_named(gdal.get("unittype", ""))
    unit = EPSG_UNITS.get(keys.get("ProjLinearUnitsGeoKey", 0)) or (None if pitch else vertical)
    step = float(gdal["scale"]) if "scale" in gdal else 1.0 if vertical else None
    if unit and not (step or options.height_scale):
        # A map's heights are often in another unit than its pixels, so the one is no use without the other.
        notices.append(f"The file's pixels of {pitch:g} {unit} are applied once a height scale is given.")
        return Scale(orientation=orientation)
    if step is None and pitch and page.dtype.kind == "f" and not options.height_scale:
        step = 1.0
    if step and unit and vertical:
        step *= MILLIMETRES[vertical] / MILLIMETRES[unit]
    return Scale(pitch, abs(pitch_y), step, unit, orientation=orientation)
