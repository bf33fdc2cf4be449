"""Choosing the scans of a lot that each of its parts is compared with."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.measuring.size import Size
from rakelight.core.inspection.nominal_source import NominalFile, NominalSource
from rakelight.core.io import ReadOptions
from rakelight.core.nominal.nominal import Nominal
from rakelight.core.progress import Progress, silent
from rakelight.core.scan import Scan

FEWEST_PARTS = 3
"""Of two scans that differ, nothing says which is the usual one."""


def lot_nominal(
    paths: Iterable[str | os.PathLike[str]],
    read: ReadOptions | None = None,
    exclude_table: bool = False,
    *,
    progress: Progress = silent,
) -> NominalSource:
    """A bounded number of scans from all through a lot, of which one at a time is in memory.

    It passes over files that cannot be read, second copies, and parts of another size than most.
    """
    files = [Path(each).absolute() for each in paths]
    wanted, sizes = len(Nominal.bank_rows(len(files))), dict[NominalFile, Size]()
    for file, scan in _scans(files, read or ReadOptions(), exclude_table, progress):
        sizes[file] = Size.of(scan)
        progress("Choosing scans of the lot", len(_most_alike(sizes)) / wanted)
        if len(_most_alike(sizes)) == wanted:
            break
    if len(parts := _most_alike(sizes)) < FEWEST_PARTS:
        raise RakelightError(
            f"To judge a lot against itself takes {FEWEST_PARTS} different scans of like parts, "
            f"and this one has {len(parts)} that can be read."
        )
    return NominalSource(parts=tuple(parts), exclude_table=exclude_table, trusted=False)


def _scans(
    paths: list[Path], read: ReadOptions, exclude_table: bool, progress: Progress
) -> Iterator[tuple[NominalFile, Scan]]:
    """First those that the detector would choose, and then the rest, to stand in for any that will not do."""
    seen = set[str | None]()
    for row in dict.fromkeys([*Nominal.bank_rows(len(paths)), *range(len(paths))]):
        try:
            file = NominalFile(path=paths[row], read=read)
            file = file.changed(sha256=file.checked_hash())
            scan = None if file.sha256 in seen else file.scan(exclude_table, progress)
        except RakelightError:
            continue
        if scan:
            seen.add(file.sha256)
            yield file, scan


def _most_alike(sizes: dict[NominalFile, Size]) -> list[NominalFile]:
    groups = ([file for file, size in sizes.items() if size.is_like(each)] for each in sizes.values())
    return max(groups, key=len, default=[])
