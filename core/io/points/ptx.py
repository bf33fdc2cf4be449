"""Leica's PTX: one or more gridded scans as text, each with its pose."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from rakelight.core.io.blocks import line_blocks, number_rows, numbers, text_lines
from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.encoding import read_text
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records, joined
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Floats


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Every scan, placed by its pose. The grid's rows are the scanner's lines, as in the file."""
    scans: list[Records] = []
    lines = filter(str.strip, text_lines(read_text(path), progress))
    for first in lines:
        grid = int(first), int(next(lines))
        count = grid[0] * grid[1]
        check_count(sum(len(scan.points) for scan in scans) + count)
        # The scanner's position and its three axes come first, and then the matrix.
        head = list(islice(lines, 8))
        position, pose = numbers(head[0]).reshape(3), number_rows(head[4:]).reshape(4, 4)
        scans.append(_placed(_rows(lines, count), pose, position, grid))
    return joined(scans)


def _rows(file: Iterator[str], count: int) -> Floats:
    blocks = []
    for lines in line_blocks(file, count, "points"):
        # Some writers leave the colour off a row that has no return.
        widest = max(len(line.split()) for line in lines)
        blocks.append(number_rows(["0 " * widest if line.startswith("0 0 0 ") else line for line in lines]))
    width = max(block.shape[1] for block in blocks)
    return np.concatenate([block if block.any() else np.zeros((len(block), width)) for block in blocks])


def _placed(rows: Floats, pose: Floats, position: Floats, grid: tuple[int, int]) -> Records:
    """p ↦ (p, 1) · pose. A row at the scanner itself had no return."""
    points = rows[:, :3] @ pose[:3, :3] + pose[3, :3]
    points[~rows[:, :3].any(axis=1)] = np.nan
    fields: dict[str, Array] = {"intensity": rows[:, 3]} if rows.shape[1] > 3 else {}
    fields |= {name: values.astype(np.uint8) for name, values in zip(CHANNELS, rows.T[4:], strict=False)}
    # Points that are registered already have an identity for their matrix, and some writers give only that.
    scanner = position if position.any() else pose[3, :3]
    return Records(points, fields, viewpoint=np.append(scanner, 1.0), grid=grid)
