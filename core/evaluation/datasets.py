"""Folders of labelled scans, in the layouts of the public data sets."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.truth import labels_from_file, own_labels
from rakelight.core.inspection.measuring.table_plane import find_table
from rakelight.core.io import ReadOptions, read
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Ints


@dataclass(frozen=True)
class Case:
    """One scan of a data set."""

    category: str
    path: Path
    truth: Path | None
    """Where its labels belong, or None if they are in the scan. A good part need not have this file."""

    def load(
        self, options: ReadOptions | None = None, *, sample: int | None = None, remove_table: bool = False
    ) -> tuple[Scan, Ints]:
        """The scan and its true labels: first without any table, then thinned to `sample` points."""
        scan = read(self.path, options)
        truth = self._labels(scan)
        rows = np.arange(len(scan))
        if remove_table:
            with suppress(RakelightError):
                rows = rows[~find_table(scan)]
        if sample is not None and sample < len(rows):
            rows = np.sort(np.random.default_rng(0).choice(rows, sample, replace=False))
        if len(rows) == len(scan):
            return scan, truth
        return Scan(scan.points[rows], unit=scan.unit, viewpoint=scan.viewpoint, path=scan.path), truth[rows]

    def _labels(self, scan: Scan) -> Ints:
        if self.truth is None:
            if (labels := own_labels(scan)) is None:
                raise RakelightError(f"{self.path.name} has no array of whole numbers called labels.")
            return labels
        # MVTec 3D-AD files its good parts in a folder of that name. The other layouts name each file so.
        name = self.path.stem if self.truth.suffix == ".txt" else self.path.parent.parent.name
        if re.search("good|positive", name) and not self.truth.exists():
            return np.zeros(len(scan), np.int8)
        return labels_from_file(scan, self.truth)


def find_cases(folder: str | os.PathLike[str]) -> list[Case]:
    """The test scans anywhere under a folder, so a whole data set and one of its categories both serve."""
    root = Path(folder).absolute()
    if not root.is_dir():
        raise RakelightError(f"{folder} is not a folder.")
    files = (path for path in sorted(root.rglob("*")) if not path.name.startswith("."))
    if cases := [case for path in files if (case := _case(path))]:
        return cases
    raise RakelightError(
        f"{folder} holds no labelled scans: test/*/xyz/*.tiff, test/*.pcd with a gt folder, or *.npz."
    )


def _case(path: Path) -> Case | None:
    suffix, folder = path.suffix.lower(), path.parent
    if suffix == ".npz":
        return Case(folder.name, path, None)
    if suffix in (".tif", ".tiff") and folder.name == "xyz" and folder.parent.parent.name == "test":
        return Case(path.parents[3].name, path, folder.parent / "gt" / f"{path.stem}.png")
    if suffix == ".pcd" and folder.name == "test" and "temp" not in path.stem:  # A template is for training.
        for labels in (folder.parent / "gt", folder.parent / "GT"):
            if labels.is_dir():
                return Case(folder.parent.name, path, labels / f"{path.stem}.txt")
    return None
