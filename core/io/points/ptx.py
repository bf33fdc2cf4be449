"""Leica's PTX: one or more gridded scans as text, each with its pose."""

from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rakelight.core.io.blocks import line_blocks, number_rows
from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records, joined
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Floats


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Every scan, placed by its pose. The grid's rows are the scanner's lines, as in the file."""
    scans: list[Records] = []
    size = path.stat().st_size
    with path.open("rb") as file:
        while first := next((line for line in file if line.strip()), None):
            grid = int(first.removeprefix(b"\xef\xbb\xbf")), int(file.readline())
            count = grid[0] * grid[1]
            check_count(sum(len(scan.points) for scan in scans) + count)
            # The scanner's position and axes come first, and the matrix repeats them.
            pose = number_rows(list(islice(file, 8))[4:]).reshape(4, 4)
            scans.append(_placed(_rows(file, count, size, progress), pose, grid))
    return joined(scans)


def _rows(file: BinaryIO, count: int, size: int, progress: Progress) -> Floats:
    blocks = []
    for lines in line_blocks(file, count, "points"):
        progress("Reading", file.tell() / size)
        # Some writers leave the colour off a row that has no return.
        widest = max(len(line.split()) for line in lines)
        blocks.append(number_rows([b"0 " * widest if line.startswith(b"0 0 0 ") else line for line in lines]))
    width = max(block.shape[1] for block in blocks)
    return np.concatenate([block if block.any() else np.zeros((len(block), width)) for block in blocks])


def _placed(rows: Floats, pose: Floats, grid: tuple[int, int]) -> Records:
    """p ↦ (p, 1) · pose. A row at the scanner itself had no return."""
    points = rows[:, :3] @ pose[:3, :3] + pose[3, :3]
    points[~rows[:, :3].any(axis=1)] = np.nan
    fields: dict[str, Array] = {"intensity": rows[:, 3]} if rows.shape[1] > 3 else {}
    fields |= {name: values.astype(np.uint8) for name, values in zip(CHANNELS, rows.T[4:], strict=False)}
    return Records(points, fields, viewpoint=np.append(pose[3, :3], 1.0), grid=grid)
