"""From a scan and its result to a file."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.atomic import atomic_write, same_file
from rakelight.core.io.exports.labelled import Content, labelled
from rakelight.core.io.formats import MASK, PCD, WRITERS, format_of
from rakelight.core.progress import Progress, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools

UNNOTICED = 0.1
"""Rounding by this share of a scan's noise adds well under 1% to it."""


def write(
    path: str | os.PathLike[str],
    scan: Scan,
    result: Result,
    *,
    content: Content = "all",
    excluded: Bools | None = None,
    progress: Progress = silent,
) -> tuple[str, ...]:
    """Export in the format that the extension names. A failure or a cancel leaves an earlier file whole.

    `content` is every point, the anomalous ones, or every point moved onto the reference surface.
    A mask image always shows the whole grid. `excluded` are the points that were left out of the detection.
    Returns what the user should know about the file.
    """
    path = Path(path)
    kind = format_of(path, WRITERS)
    held = labelled(scan, result, "all" if kind is MASK else content, excluded)
    if (kind is MASK or content != "all") and held.path and same_file(path, held.path):
        raise RakelightError(f"Cannot write {path.name}: this export would destroy the scan it came from.")
    notices: tuple[str, ...] = ()
    if kind is PCD:
        held, notices = _in_single_floats(held, result.facts.noise)
    with atomic_write(path) as temporary:
        progress("Writing", 0.0)
        kind.load().write(temporary, held, progress)
        progress("Writing", 1.0)
    return notices


def _in_single_floats(scan: Scan, noise: float) -> tuple[Scan, tuple[str, ...]]:
    """The only coordinates that PCL and Open3D load from a PCD file, unless they would blur the scan."""
    rounded = scan.points.astype(np.float32)
    if np.abs(rounded - scan.points).max(initial=0) <= UNNOTICED * noise:
        return replace(scan, points=rounded), ()
    return scan, (
        "The coordinates are doubles, since single floats would blur this scan. "
        "PCL and Open3D do not load such PCD files: export PLY for them.",
    )
