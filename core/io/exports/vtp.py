"""VTK's XML polydata with raw appended arrays, which takes no VTK to write and so suits any thread."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from rakelight.core.io.blocks import write_records
from rakelight.core.io.fields import numeric
from rakelight.core.progress import Progress, portion
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array

_TYPES = {"i": "Int", "u": "UInt", "f": "Float"}
SIZE_BYTES = 8
"""Each array follows its length, in the header's type."""


def write(path: Path, scan: Scan, progress: Progress) -> None:
    """Triangles for a mesh; otherwise one vertex cell for each point, so that viewers draw them."""
    arrays: list[Array] = []

    def add(parent: Element, name: str, values: Array) -> Element:
        offset = sum(SIZE_BYTES + array.nbytes for array in arrays)
        arrays.append(values)
        kind, width = f"{_TYPES[values.dtype.kind]}{8 * values.itemsize}", int(np.prod(values.shape[1:]))
        attributes = {"type": kind, "Name": name, "NumberOfComponents": str(width), "offset": str(offset)}
        return SubElement(parent, "DataArray", attributes, format="appended")

    data = Element("PolyData")
    whole = SubElement(data, "FieldData")
    if scan.unit:
        unit = SubElement(whole, "Array", type="String", Name="unit", NumberOfTuples="1", format="ascii")
        unit.text = " ".join(map(str, [*scan.unit.replace("µ", "u").encode(), 0]))
    if scan.viewpoint is not None:
        add(whole, "viewpoint", scan.viewpoint).set("NumberOfTuples", "4")

    kind, cells = ("Verts", np.arange(len(scan))[:, None]) if scan.faces is None else ("Polys", scan.faces)
    piece = SubElement(data, "Piece", {"NumberOfPoints": str(len(scan)), f"NumberOf{kind}": str(len(cells))})
    point_data = SubElement(piece, "PointData", Scalars="anomaly_label")
    for name, values in numeric(scan.fields).items():
        add(point_data, name, values)
    add(SubElement(piece, "Points"), "Points", scan.points)
    topology = SubElement(piece, kind)
    add(topology, "connectivity", cells.reshape(-1))
    add(topology, "offsets", np.arange(1, len(cells) + 1) * cells.shape[1])

    indent(data)
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0"?>\n')
        file.write(
            b'<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">\n'
        )
        file.write(tostring(data) + b'\n<AppendedData encoding="raw">\n_')
        for done, values in enumerate(arrays):
            file.write(values.nbytes.to_bytes(SIZE_BYTES, "little"))
            write_records(file, [values], portion(progress, done / len(arrays), (done + 1) / len(arrays)))
        file.write(b"\n</AppendedData>\n</VTKFile>\n")
