"""VTK's XML polydata (VTP) and legacy files, read by VTK in a process of its own.

VTK can crash on a damaged file, reports a cut one only on its standard error, and belongs to the window's
thread. A separate process settles all three.
"""

import math
import mmap
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rakelight.core.errors import RakelightError
from rakelight.core.io.isolation import run_isolated
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.points import npy
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress

DEFLATE_BEST_RATIO = 1032


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Points, point data and polygons."""
    _check_promise(path)
    with TemporaryDirectory() as folder:
        converted = Path(folder, "scan.npz")
        if run_isolated("meshes.vtk_to_npz", path, converted, progress=progress) is None:
            raise RakelightError("The file is damaged, incomplete or not in VTK format.")
        return replace(npy.read(converted, ReadOptions(height_map=False), progress), has_columns=False)


def _check_promise(path: Path) -> None:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[:5].lower() == b"# vtk":
            found = re.search(
                rb"^(?:POINTS +(\d+)|DIMENSIONS +(\d+) +(\d+) +(\d+))", data[: 1 << 20], re.M | re.I
            )
            count = math.prod(int(size) for size in found.groups() if size) if found else 0
            most = len(data)
        else:
            end = data.find(b"<AppendedData")
            count = sum(map(int, re.findall(rb'NumberOfPoints="\s*(\d+)', data[: end if end > 0 else None])))
            most = len(data) * DEFLATE_BEST_RATIO
            if b"</VTKFile>" not in data[-1000:]:
                raise RakelightError("The file is incomplete or not in VTK format.")
    check_count(count)
    if count > most:
        raise RakelightError(f"The file is incomplete: it is too small for the {count:,} points it promises.")
