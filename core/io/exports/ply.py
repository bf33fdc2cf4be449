"""PLY exports, whose fields CloudCompare loads as scalar fields."""

from pathlib import Path

import numpy as np

from rakelight.core.io.blocks import write_records
from rakelight.core.io.colour import CHANNELS, colours
from rakelight.core.io.comments import comments
from rakelight.core.io.fields import EXACT_INTEGERS, coordinates, flat, named, numeric, one_word
from rakelight.core.io.meshes.ply import FOR_MESHLAB, PREFIX, TYPES
from rakelight.core.io.outside import NORMALS, with_normals
from rakelight.core.progress import Progress, silent
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array

_STANDARD = {*CHANNELS, "alpha", *NORMALS}
_STANDARD_IN_MESHES = {*_STANDARD, "s", "t", "texture_u", "texture_v"}
_TYPE_NAMES = {np.dtype(code): name for name, code in TYPES.items()}


def write(path: Path, scan: Scan, progress: Progress) -> None:
    """Binary, little-endian."""
    fields = flat(with_normals(numeric(scan.fields)))
    # MeshLab drops colours that are not bytes.
    if (rgb := colours(scan)) is not None:
        fields |= dict(zip(CHANNELS, rgb.T, strict=True))
    standard = _STANDARD if scan.faces is None else _STANDARD_IN_MESHES
    columns = coordinates(scan.points) | named(
        (part if part in standard else PREFIX + one_word(part), values)
        for name, whole in fields.items()
        for part, values in _in_ply_types(name, whole).items()
    )
    columns[FOR_MESHLAB] = scan.fields["anomaly_score"].astype(np.float32)
    lines = ["ply", "format binary_little_endian 1.0", *(f"comment {line}" for line in comments(scan))]
    lines.append(f"element vertex {len(scan)}")
    lines += [f"property {_TYPE_NAMES[values.dtype]} {name}" for name, values in columns.items()]
    if scan.faces is not None:
        lines += [f"element face {len(scan.faces)}", "property list uchar int vertex_indices"]
    with path.open("wb") as file:
        file.write("\n".join([*lines, "end_header\n"]).encode("ascii"))
        write_records(file, list(columns.values()), progress)
        if scan.faces is not None:
            write_records(file, [np.full(len(scan.faces), 3, np.uint8), scan.faces.astype(np.int32)], silent)


def _in_ply_types(name: str, values: Array) -> dict[str, Array]:
    """The same values without 64-bit integers, which PLY lacks, and with colours as bytes if they fit."""
    if name in CHANNELS and values.dtype.kind in "iu" and ((values >= 0) & (values <= 255)).all():
        return {name: values.astype(np.uint8)}
    if values.dtype in _TYPE_NAMES:
        return {name: values}
    largest = max(-int(values.min(initial=0)), int(values.max(initial=0)))
    if largest <= EXACT_INTEGERS:
        return {name: values.astype(np.int32 if largest < 2**31 else np.float64)}
    return {f"{name}_high": (values >> 32).astype(np.float64), f"{name}_low": values.astype(np.uint32)}
