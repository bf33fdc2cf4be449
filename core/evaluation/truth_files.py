"""True labels written as the public data sets hold theirs, so that Rakelight and others read them back."""

import os
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.atomic import atomic_write, refuse_input
from rakelight.core.io.exports import mask
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Ints

TRUTH_FORMATS = {
    "Points and labels": (".npz",),
    "List, as in Real3D-AD": (".txt",),
    "Mask, as in MVTec 3D-AD": (".png",),
}


def write_truth(path: str | os.PathLike[str], scan: Scan, truth: Ints) -> None:
    """In the one of `TRUTH_FORMATS` that the extension names. Only a gridded scan has a mask."""
    path = Path(path)
    if (suffix := (path.suffix.lower(),)) not in TRUTH_FORMATS.values():
        raise RakelightError("The name of a file of true labels must end in .npz, .txt or .png.")
    refuse_input(path, [scan.path])
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        if suffix == (".npz",):
            np.savez_compressed(file, points=scan.points, labels=truth)
        elif suffix == (".txt",):
            np.savetxt(file, np.c_[scan.points, truth], "%.17g")
        else:
            mask.image(scan, truth > 0, truth >= 0).save(file, "PNG")
