"""A scan with its result as a PyVista data set."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rakelight.core.io.exports.labelled import Content, labelled
from rakelight.core.io.fields import numeric
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools

if TYPE_CHECKING:
    import pyvista


def to_pyvista(
    scan: Scan, result: Result, *, content: Content = "all", excluded: Bools | None = None
) -> "pyvista.PolyData":
    """The points, faces and numeric fields that an export would hold, with `anomaly_label` active."""
    import pyvista

    held = labelled(scan, result, content, excluded)
    points: Any = np.array(held.points)
    faces: Any = held.faces
    data = pyvista.PolyData(points) if faces is None else pyvista.PolyData.from_regular_faces(points, faces)
    for name, values in numeric(held.fields).items():
        data.point_data.set_array(np.array(values), name)
    data.point_data.active_scalars_name = "anomaly_label"
    if held.unit:
        data.field_data["unit"] = [held.unit.replace("µ", "u")]
    if held.viewpoint is not None:
        data.field_data["viewpoint"] = held.viewpoint
    return data
