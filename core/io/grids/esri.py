"""Esri's ASCII grid: a few keys, and then one run of numbers, whatever its lines."""

import re

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import all_numbers, numbers
from rakelight.core.io.grids.height_map import Scale, from_heights
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress

OPENING = re.compile(
    r"(\s*(n(cols|rows)|[xy]llc\w+|cellsize|d[xy]|nodata_value)[ \t]+\S+){3,}", re.IGNORECASE
)
NO_DATA = -9999
"""The format's default."""


def from_text(text: str, options: ReadOptions, progress: Progress) -> Records:
    """The first row is the top one. The corner's place on the map is not applied."""
    opening = OPENING.match(text)
    assert opening
    words = opening[0].lower().split()
    keys = dict(zip(words[::2], numbers(" ".join(words[1::2])).tolist(), strict=True))
    rows, columns = int(keys["nrows"]), int(keys["ncols"])
    check_count(rows * columns)
    values = all_numbers(text[opening.end() :], progress)
    check_complete(rows * columns, len(values), "heights")
    if len(values) > rows * columns:
        raise RakelightError("The file is damaged: it holds more data than its header describes.")
    pitch, pitch_y = (keys.get(name, keys.get("cellsize")) for name in ("dx", "dy"))
    # Heights are usually in the unit of the cells, but the format does not say so.
    options = options.changed(height_scale=options.height_scale or 1.0)
    stated = Scale(pitch, pitch_y, no_data=keys.get("nodata_value", NO_DATA))
    return from_heights(values.reshape(rows, columns), options, stated)
