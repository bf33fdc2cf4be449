"""The formats of profilers, microscopes and interferometers, through the extra `metrology`."""

import io
import math
import re
import struct
import warnings
from pathlib import Path
from typing import IO, Any

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.formats import missing_extra
from rakelight.core.io.grids.height_map import (
    BOTTOM_UP,
    FORM_ERROR,
    LINE_PER_X,
    TOP_DOWN,
    Scale,
    from_heights,
    is_form_error,
)
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Bools, Floats

HEADERS = re.compile(
    r"""\AWyko\ ASCII | ^\#\s*File\ Format\s*=\s*ASCII      # Wyko and SPIP
    | ^(\#\ [^\s:：]+\ ?[:：]\ ?[\d.,]+\ \w?m\n){2}\#\ .+[:：]  # Gwyddion, in any language
    | ^\#\s*x-length | ^Unit\ Data\s*= | ^height\ conversion\ factor""",
    re.VERBOSE | re.MULTILINE,
)
"""Headers above a matrix in text that the library knows."""

_FORMATS = {".dat": "metropro", ".bcrf": "bcr", ".vk4": "vk", ".vk6": "vk", ".vk7": "vk"}
"""The library's names, where they are not the extension."""
_NOT_HEIGHTS = re.compile(
    rf"(?i)(?!.*(height|topo|{FORM_ERROR})).*(amplitude|error|deflection|thickness|intensity|quality)"
)
"""Channels that may be in a length, and yet are not the surface."""
_WYKO_PICTURES = ("Image", "SecArr_0")
"""Blocks of an OPD file that the library would scale as heights."""
_TRUEMAP = b"Binary TrueMap Data File v2.0\r\n\0Created by TrueMap v6\r\n\0"
_SDF_COUNTS = 42
"""The place of the numbers of points and of profiles in a binary SDF file."""


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The first channel of heights."""
    kind = _FORMATS.get(path.suffix.lower(), path.suffix.lower()[1:])
    with path.open("rb") as file:
        # ISO 25178-71 starts at y = 0. The library lays the others out as they are displayed.
        if kind == "sdf":
            return _from_file(io.BytesIO(_first_edition(file.read())), kind, options, BOTTOM_UP)
        return _from_file(
            io.BytesIO(_as_truemap(file.read())) if kind == "tmd" else file, kind, options, TOP_DOWN
        )


def _as_truemap(tmd: bytes) -> bytes:
    """The library knows one spelling of the title, and one length of the comment, which ends at a NUL."""
    if not (head := re.match(rb"(?i)Binary TrueMap Data File v2\.0[\r\n]*\0[^\0]*\0", tmd)):
        return tmd
    # Some writers pad the comment, and some leave it out. Then the counts that fit the size show the start.
    starts = (head.end(), len(_TRUEMAP), _TRUEMAP.index(0) + 1)
    fits = (at for at in starts if at + 24 + 4 * math.prod(struct.unpack_from("<II", tmd, at)) == len(tmd))
    return _TRUEMAP + tmd[next(fits, head.end()) :]


def _first_edition(sdf: bytes) -> bytes:
    """As ISO-1.0, which alone the library reads. BCR-1.0 is laid out alike, and ISO-2.0 has wider counts."""
    if sdf.startswith(b"bISO-2.0"):
        counts = struct.unpack_from("<II", sdf, _SDF_COUNTS)
        if max(counts) >= 2**16:
            raise RakelightError("Binary SDF is read up to 65,535 points each way: save it as text or X3P.")
        sdf = sdf[:_SDF_COUNTS] + struct.pack("<HH", *counts) + sdf[_SDF_COUNTS + 8 :]
    return re.sub(rb"\A([ab])(ISO-2|BCR-1)\.0", rb"\1ISO-1.0", sdf)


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
    maps = [each for each in maps if not (_in_amperes(each) or _NOT_HEIGHTS.match(each.name or ""))]
    maps.sort(key=lambda each: (each.name in _WYKO_PICTURES, is_form_error(each.name or "")))
    if not maps:
        raise RakelightError("The file holds no map of heights in a unit of length.")
    check_count(int(np.prod(maps[0].nb_grid_pts)))
    sizes = maps[0].physical_sizes
    surface = maps[0].topography(physical_sizes=None if sizes else (1, 1))
    heights: Floats = np.ma.filled(np.ma.asarray(surface.heights(), float), np.nan).T
    marked = _restore_marked(heights, surface) if kind == "gwy" else np.zeros(0, bool)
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
    if kind == "asc":
        records.channel = maps[0].index, len(channels)
    if count := marked.sum():
        records.notices.append(f"The file's mask marks {count:,} pixels, whose heights are inspected too.")
        records.disputed.append(marked.ravel())
    return records


def _in_amperes(channel: Any) -> bool:
    """The library takes an A for the ångström, and may then report the channel in another length."""
    stated = channel.info.get("raw_metadata") or {}
    fields = (each["GwyDataField"] for key, each in stated.items() if re.fullmatch(r"/\d+/data", str(key)))
    units = [each["si_unit_z"]["GwySIUnit"].get("unitstr") for each in fields]
    return "A" in (channel.unit, stated.get("zunit"), *units)


def _restore_marked(heights: Floats, surface: Any) -> Bools:
    """Put back what lies under Gwyddion's mask, unless that is one value, which fills in for no data."""
    stored = np.ma.getdata(surface.parent_topography.heights()).T
    marked: Bools = np.isnan(heights) & np.isfinite(stored)
    values = stored[marked]
    if not values.any() or (len(values) > 1 and not np.ptp(values)):
        return np.zeros_like(marked)
    heights[marked] = values * surface.height_scale_factor
    return marked
