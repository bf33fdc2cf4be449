"""What a PyVista data set holds, as plain arrays."""

import sys
from typing import Any

import numpy as np


def is_data_set(source: object) -> bool:
    """Without loading PyVista, which whoever has a data set has loaded already."""
    return isinstance(source, getattr(sys.modules.get("pyvista"), "DataSet", ()))


def scan_parts(data: Any) -> dict[str, Any]:
    """Copies of its points, point data, triangles, unit and viewpoint, under the names that a scan has."""
    fields = {name: np.array(values) for name, values in data.point_data.items()}
    if (normals := data.point_data.active_normals) is not None:
        fields |= dict(zip(("nx", "ny", "nz"), np.array(normals).T, strict=True))
    whole = {name: np.array(values) for name, values in data.field_data.items()}
    surface = data.triangulate() if getattr(data, "n_strips", 0) or len(getattr(data, "faces", ())) else None
    return {
        "points": np.array(data.points, np.float64),
        "fields": fields,
        "faces": None if surface is None else np.array(surface.regular_faces, np.int32),
        "unit": str(whole["unit"].flat[0]).replace("um", "µm") if "unit" in whole else None,
        "viewpoint": whole.get("viewpoint"),
    }
