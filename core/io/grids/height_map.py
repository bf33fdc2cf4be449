"""A matrix of heights or depths as points."""

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.support.arrays import Array


def from_heights(values: Array, options: ReadOptions, no_data: float | None = None) -> Records:
    """x = column · pitch, y = (rows − 1 − row) · pitch, z = ±value · scale, seen from above.

    y counts up from the bottom row so that the surface is not mirrored. `no_data` is the file's own.
    """
    if values.dtype.kind not in "iuf":
        raise RakelightError("The file holds a mask or a picture, not heights.")
    check_count(values.size)
    rows, columns = values.shape
    pitch, scale = options.pitch or 1.0, options.height_scale or 1.0
    points = np.empty((rows, columns, 3))
    points[..., 0] = np.arange(columns) * pitch
    points[..., 1] = np.arange(rows)[::-1, None] * (options.pitch_y or pitch)
    points[..., 2] = values
    points[..., 2] *= -scale if options.depths else scale

    if options.no_data is not None:
        no_data = options.no_data
    elif no_data is None and values.dtype.kind == "u":
        no_data = 0
    if no_data is not None:
        points[values == no_data] = np.nan

    given = {"pixel pitch": options.pitch, "height scale": options.height_scale}
    missing = " or ".join(name for name, value in given.items() if value is None)
    return Records(
        points.reshape(-1, 3),
        viewpoint=np.array([0.0, 0.0, 1.0, 0.0]),
        grid=(rows, columns),
        height_map=True,
        notices=[f"Read as a height map with no {missing} given, so 1 is used."] if missing else [],
    )
