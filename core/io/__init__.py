"""Reading scans and writing results. A format's module and libraries load when it is first used."""

from rakelight.core.io.colour import colours
from rakelight.core.io.exports.data_set import to_pyvista
from rakelight.core.io.exports.labelled import RESULT_FIELDS, Content, PointState
from rakelight.core.io.formats import READ_FORMATS, WRITE_FORMATS
from rakelight.core.io.limits import MAX_POINTS
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.reading import read
from rakelight.core.io.text.columns import AmbiguousColumns
from rakelight.core.io.writing import write

__all__ = [
    "MAX_POINTS",
    "READ_FORMATS",
    "RESULT_FIELDS",
    "WRITE_FORMATS",
    "AmbiguousColumns",
    "Content",
    "PointState",
    "ReadOptions",
    "colours",
    "read",
    "to_pyvista",
    "write",
]
