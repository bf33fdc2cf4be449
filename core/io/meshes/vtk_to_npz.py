"""Run as a module on IN and OUT: the process behind `vtk.read`. Any complaint fails it."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkIOLegacy import vtkDataSetReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from rakelight.core.io.fields import named
from rakelight.core.io.meshes.faces import strip_triangles, triangles
from rakelight.core.io.points.npy import WHOLE_SCAN_NAMES, save_archive
from rakelight.core.progress import silent
from rakelight.core.support.arrays import Array, Ints

_SURFACE_CELLS = (5, 7, 9)
"""VTK's numbers for a triangle, a polygon and a quadrilateral."""


def convert(source: Path, target: Path) -> None:
    """Save the data set in the layout of an NPZ export."""
    data = _load(source, target.parent)
    points = _array(data.GetPoints().GetData()) if data.GetNumberOfPoints() else np.empty((0, 3))
    arrays = {"points": points, "faces": _faces(data)}
    arrays |= named(_numeric(data.GetPointData()), ("points", *WHOLE_SCAN_NAMES))
    whole = dict(_numeric(data.GetFieldData()))
    if "viewpoint" in whole:
        arrays["viewpoint"] = whole["viewpoint"]
    if (unit := data.GetFieldData().GetAbstractArray("unit")) and unit.IsA("vtkStringArray"):
        arrays["unit"] = np.array(unit.GetValue(0))
    save_archive(target, arrays, silent)


def _load(path: Path, scratch: Path) -> Any:
    complaints = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(complaints)
    with path.open("rb") as file:
        legacy = file.read(5).lower() == b"# vtk"
        is_text = legacy and b"ASCII" in b"".join(file.readlines(1000)[2:3]).upper()
        file.seek(-1, os.SEEK_END)
        # If text ends inside a number, VTK takes the numbers that are missing from uninitialised memory.
        if is_text and not file.read().isspace():
            path = shutil.copyfile(path, scratch / "ended.vtk")
            with path.open("ab") as copy:
                copy.write(b"\n")
    reader: Any = vtkDataSetReader() if legacy else vtkXMLPolyDataReader()
    if legacy:
        for kind in ("Scalars", "ColorScalars", "Vectors", "Normals", "Tensors", "TCoords", "Fields"):
            getattr(reader, f"ReadAll{kind}On")()
    reader.SetFileName(str(path))
    reader.Update()
    if complaints.GetOutput():
        sys.exit(complaints.GetOutput())
    return reader.GetOutput()


def _array(array: Any) -> Array:
    values: Array = vtk_to_numpy(array)  # type: ignore[no-untyped-call]
    return values


def _numeric(attributes: Any) -> list[tuple[str, Array]]:
    arrays = filter(None, map(attributes.GetArray, range(attributes.GetNumberOfArrays())))
    return [(array.GetName() or "field", _array(array)) for array in arrays]


def _cells(cells: Any) -> tuple[Ints, Ints]:
    return _array(cells.GetConnectivityArray()), _array(cells.GetOffsetsArray())


def _faces(data: Any) -> Ints:
    if data.IsA("vtkPolyData"):
        corners, offsets = _cells(data.GetPolys())
        strips, ends = _cells(data.GetStrips())
        return np.vstack([triangles(corners, np.diff(offsets)), strip_triangles(np.insert(strips, ends, -1))])
    if data.IsA("vtkUnstructuredGrid") and data.GetNumberOfCells():
        corners, offsets = _cells(data.GetCells())
        flat = np.isin([data.GetCellType(cell) for cell in range(data.GetNumberOfCells())], _SURFACE_CELLS)
        return triangles(corners[np.repeat(flat, np.diff(offsets))], np.diff(offsets)[flat])
    return np.empty((0, 3), int)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
