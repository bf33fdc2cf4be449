"""Copies of files that hold a person's work, made before they are replaced."""

import os
import shutil
from itertools import count
from pathlib import Path

from rakelight.core.io.atomic import atomic_write

LONGEST_STEM = 255 - len(".earlier-9999.rakelight")
"""The bytes that file systems allow in a name, less the ending."""


def keep_copies(*paths: Path) -> None:
    """As `NAME.earlier-N.EXT`, with one N for all. Beside the original, a copy still finds its scan."""
    for number in count(1):
        copies = {path: _copy_of(path, number) for path in paths if path.is_file()}
        if all(not copy.exists() or _are_equal(path, copy) for path, copy in copies.items()):
            break
    for path, copy in copies.items():
        if not copy.exists():
            with atomic_write(copy) as temporary:
                shutil.copyfile(path, temporary)


def _copy_of(path: Path, number: int) -> Path:
    stem = os.fsencode(path.stem)[:LONGEST_STEM].decode(errors="ignore")
    return path.with_name(f"{stem}.earlier-{number}{path.suffix}")


def _are_equal(first: Path, second: Path) -> bool:
    return second.is_file() and first.read_bytes() == second.read_bytes()
