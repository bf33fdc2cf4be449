"""From a path to a scan, or to one sentence that says why not."""

import os
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.atomic import cause
from rakelight.core.io.blocks import check_not_zero_filled
from rakelight.core.io.formats import ARCHIVE, METROPRO, READERS, TEXT, Format, format_of
from rakelight.core.io.limits import check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Cancelled, Progress, portion, silent
from rakelight.core.scan import Scan

SECTOR = 512
"""The fewest bytes that a disk leaves unwritten."""


def read(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    progress: Progress = silent,
    **option_values: object,
) -> Scan:
    """The valid points of a file, in its order. `option_values` are fields of `ReadOptions`."""
    return read_with_records(Path(path), (options or ReadOptions()).changed(**option_values), progress)[0]


def read_with_records(path: Path, options: ReadOptions, progress: Progress) -> tuple[Scan, Records]:
    try:
        progress("Reading", 0.0)
        # Damaged bytes make overflows and NaN, which `to_scan` counts.
        with np.errstate(all="ignore"):
            records = _records(path, options, progress)
            scan = records.to_scan(path, options)
    except RakelightError as error:
        error.args = (f"{path.name or path}: {error}",)
        raise
    except OSError as error:
        raise RakelightError(f"Cannot read {path}: {cause(error)}.") from error
    except MemoryError:
        raise RakelightError(f"Cannot read {path}: there is not enough memory.") from None
    progress("Reading", 1.0)
    return scan, records


def _records(path: Path, options: ReadOptions, progress: Progress) -> Records:
    kind = _checked_format(path)
    if kind is ARCHIVE:
        with kind.load().unpacked(path, portion(progress, 0, 0.3)) as inside:
            return _records(inside, options, portion(progress, 0.3, 1))
    reader = kind.load()
    try:
        records: Records = reader.read(path, options, progress)
    except (RakelightError, Cancelled, MemoryError):
        raise
    except Exception as error:
        # Each library has exceptions of its own for bytes that make no sense, and none lists them all.
        raise RakelightError(f"The file is damaged, incomplete or not in {kind.title} format.") from error
    _check_tail(path, records)
    return records


def _check_tail(path: Path, records: Records) -> None:
    """Refuse a file whose only empty records are NUL bytes at its end, unless they are whole rows."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - SECTOR, 0))
        if file.read() != bytes(SECTOR):
            return
    blank = np.isnan(records.points[:, 2]) | ~records.points.any(axis=1)
    if records.grid is None or all(blank.sum() % side for side in records.grid):
        check_not_zero_filled(blank)


def _checked_format(path: Path) -> Format:
    size = path.stat().st_size
    if not path.is_file():
        raise RakelightError(f"This is a {'folder' if path.is_dir() else 'device or pipe'}, not a file.")
    kind = format_of(path, READERS)
    if not size:
        raise RakelightError("The file is empty.")
    check_size(size)
    with path.open("rb") as file:
        opening = file.read(32)
    if path.suffix.lower() == ".dat" and not opening.startswith(METROPRO):
        kind = TEXT
    for other in READERS:
        if other is not kind and opening.startswith(other.signatures):
            endings = " or ".join(other.extensions)
            raise RakelightError(f"The file is in {other.title} format, so its name must end in {endings}.")
    return kind
