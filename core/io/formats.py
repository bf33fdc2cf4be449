"""Which module serves which file.

A reader is `read(path, options, progress) -> Records`, and a writer `write(path, scan, progress)`.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from rakelight.core.errors import RakelightError


@dataclass(frozen=True)
class Format:
    """A kind of file, known by its extension."""

    title: str
    module: str
    extensions: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()
    """Openings that no other format has, which give away a file with the wrong extension."""

    def load(self) -> ModuleType:
        """The module that reads or writes the format."""
        return import_module(f"rakelight.core.io.{self.module}")


PCD = Format("PCD", "points.pcd", (".pcd",), (b"# .PCD",))
MASK = Format("Mask image", "exports.mask", (".png",))
TEXT = Format("Text", "text.table", (".xyz", ".asc", ".txt", ".csv", ".tsv", ".pts"))
STEP = Format("STEP", "meshes.step", (".step", ".stp"), (b"ISO-10303-21",))
"""Never a scan, but a nominal."""
ARCHIVE = Format("Archive", "archives", (".gz", ".zip"))
_METROLOGY = (
    *(".sdf", ".sur", ".al3d", ".tmd", ".opd", ".opdx", ".datx", ".dat", ".gwy", ".bcr", ".bcrf"),
    *(".vk4", ".vk6", ".vk7", ".zon", ".plu", ".plux", ".lext", ".frt"),
)
METROPRO = b"\x88\x1b\x03"
"""How Zygo's binary files open. Any other file that ends in .dat is text."""

READERS = (
    Format("PLY", "meshes.ply", (".ply",), (b"ply\n", b"ply\r")),
    PCD,
    TEXT,
    Format("Excel", "text.workbook", (".xlsx",)),
    Format("PTX", "points.ptx", (".ptx",)),
    Format("NumPy", "points.npy", (".npy", ".npz"), (b"\x93NUMPY",)),
    Format("STL", "meshes.stl", (".stl",)),
    Format("OBJ", "meshes.obj", (".obj",)),
    Format("OFF", "meshes.off", (".off",), (b"OFF\n", b"OFF\r")),
    Format("GLB", "meshes.glb", (".glb",), (b"glTF",)),
    Format("3MF", "meshes.three_mf", (".3mf",)),
    STEP,
    Format("VTK", "meshes.vtk", (".vtp", ".vtk"), (b"# vtk DataFile", b"<VTKFile")),
    Format("LAS", "points.las", (".las", ".laz"), (b"LASF",)),
    Format("E57", "points.e57", (".e57",), (b"ASTM-E57",)),
    Format("X3P", "grids.x3p", (".x3p",)),
    Format("TIFF", "grids.tiff", (".tif", ".tiff"), (b"II*\0", b"MM\0*")),
    Format("PNG", "grids.png", (".png",), (b"\x89PNG",)),
    Format("Surface metrology", "grids.metrology", _METROLOGY),
    ARCHIVE,
)
WRITERS = (
    Format("PLY", "exports.ply", (".ply",)),
    Format("CSV", "exports.text", (".csv",)),
    Format("XYZ", "exports.text", (".xyz",)),
    PCD,
    Format("LAS", "exports.las", (".las", ".laz")),
    Format("VTP", "exports.vtp", (".vtp",)),
    Format("NPZ", "points.npy", (".npz",)),
    MASK,
)

READ_FORMATS = {entry.title: entry.extensions for entry in READERS}
WRITE_FORMATS = {entry.title: entry.extensions for entry in WRITERS}


def format_of(path: Path, among: tuple[Format, ...]) -> Format:
    """The format that the path's extension names, in any case."""
    for entry in among:
        if path.suffix.lower() in entry.extensions:
            return entry
    known = ", ".join(extension for entry in among for extension in entry.extensions)
    raise RakelightError(f"The file's name must end in one of {known}.")


def missing_extra(title: str, extra: str) -> RakelightError:
    return RakelightError(
        f'{title} files need an extra: run pip install ".[{extra}]" in Rakelight\'s folder.'
    )
