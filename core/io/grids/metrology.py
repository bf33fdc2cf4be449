"""The formats of profilers, microscopes and interferometers, through the extra `metrology`."""

import io
import re
import warnings
from pathlib import Path
from typing import IO, Any

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.formats import missing_extra
from rakelight.core.io.grids.height_map import BOTTOM_UP, LINE_PER_X, TOP_DOWN, Scale, from_heights
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats

HEADERS = re.compile(
    r"""\AWyko\ ASCII | ^\#\s*File\ Format\s*=\s*ASCII      # Wyko and SPIP
    | ^(\#\ [^\s:：]+\ ?[:：]\ ?[\d.,]+\ \w?m\n){2}\#\ .+[:：]  # Gwyddion, in any language
    | ^\#\s*x-length | ^Unit\ Data\s*= | ^height\ conversion\ factor""",
    re.VERBOSE | re.MULTILINE,
)
"""Headers above a matrix in text that the library knows."""

_FORMATS = {".dat": "metropro", ".bcrf": "bcr", ".vk4": "vk", ".vk6": "vk", ".vk7": "vk"}
"""The library's names, where they are not the extension."""


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The first channel of heights."""
    kind = _FORMATS.get(path.suffix.lower(), path.suffix.lower()[1:])
    with path.open("rb") as file:
        # ISO 25178-71 starts at y = 0. The library lays the others out as they are displayed.
        return _from_file(file, kind, options, BOTTOM_UP if kind == "sdf" else TOP_DOWN)


def from_text(text: str, options: ReadOptions) -> Records:
    """A matrix under one of `HEADERS`, with white space between its values."""
    if text.startswith("Wyko") and not re.match(r"Wyko ASCII Data File Format\s+0", text):
        raise RakelightError("Wyko's lists of triplets are not read: save the data as OPD or as an array.")
    file = io.StringIO(text.replace(",", ".").replace('"', ""), newline=None)
    return _from_file(file, "asc", options, LINE_PER_X if text.startswith("Wyko") else TOP_DOWN)


def _from_file(file: IO[Any], kind: str, options: ReadOptions, orientation: int) -> Records:
    try:
        with warnings.catch_warnings(action="ignore"):
            from SurfaceTopography.IO import open_topography
            from SurfaceTopography.Support.UnitConversion import length_units
    except ImportError:
        raise missing_extra("Surface metrology", "metrology") from None
    channels = open_topography(file, format=kind).channels
    maps = [each for each in channels if each.dim == 2 and each.is_uniform and each.unit in length_units]
    if not maps:
        raise RakelightError("The file holds no map of heights in a unit of length.")
    check_count(int(np.prod(maps[0].nb_grid_pts)))
    sizes = maps[0].physical_sizes
    surface = maps[0].topography(physical_sizes=None if sizes else (1, 1))
    heights: Floats = np.ma.filled(np.ma.asarray(surface.heights(), float), np.nan).T
    if surface.unit not in length_units:
        raise RakelightError("The file's heights are in no unit of length.")

    # Its sizes count n pitches, and it indexes by x first.
    millimetres = 1000 * length_units[surface.unit]
    pitches = np.divide(sizes, surface.nb_grid_pts) * millimetres if sizes else np.zeros(2)
    unit, per_mm = ("mm", 1.0) if pitches[0] * heights.shape[1] >= 1 else ("µm", 1000.0)
    pitch, pitch_y = (pitches * per_mm).tolist()[:: -1 if orientation == LINE_PER_X else 1]
    stated = Scale(pitch, pitch_y, millimetres * per_mm, unit, orientation=orientation)
    records = from_heights(heights, options, stated)
    if len(channels) > 1:
        records.notices.append(f"Of {len(channels)} channels, {maps[0].name!r} was read.")
    return records
