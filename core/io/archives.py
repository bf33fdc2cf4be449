"""A scan inside a gzip or zip file."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import BINARY_BLOCK
from rakelight.core.io.formats import ARCHIVE, READERS, STEP, format_of
from rakelight.core.io.limits import check_size
from rakelight.core.progress import Progress

_SCANS = tuple(kind for kind in READERS if kind is not ARCHIVE)
_COMPANIONS = (".txt", ".png", ".tif", ".tiff", *STEP.extensions)
"""Beside another scan, these are its notes, textures and drawing."""


def check_unpacked_size(path: Path) -> None:
    """For the formats that are zip files."""
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))


@contextmanager
def unpacked(path: Path, progress: Progress) -> Iterator[Path]:
    """A temporary copy of the one scan inside."""
    with TemporaryDirectory(prefix="rakelight-", ignore_cleanup_errors=True) as folder:
        try:
            copy = _unpack(path, Path(folder), progress)
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
            raise RakelightError(
                "The archive is damaged, incomplete or not in gzip or zip format."
            ) from error
        yield copy


def _unpack(path: Path, folder: Path, progress: Progress) -> Path:
    with ExitStack() as stack:
        packed = stack.enter_context(path.open("rb"))
        source: Any
        if path.suffix.lower() == ".gz":
            name, source = path.stem, stack.enter_context(gzip.open(packed))
        else:
            archive = stack.enter_context(zipfile.ZipFile(packed))
            member = _scan_in(archive)
            check_size(member.file_size)
            name, source = member.filename, stack.enter_context(archive.open(member))
        suffix = PurePosixPath(name).suffix
        try:
            format_of(Path(f"scan{suffix}"), _SCANS)
        except RakelightError:
            raise RakelightError("Its name must show the format inside, as scan.xyz.gz does.") from None
        with (folder / f"scan{suffix}").open("wb") as copy:
            while block := source.read(BINARY_BLOCK):
                progress("Unpacking", packed.tell() / path.stat().st_size)
                check_size(copy.tell() + len(block))
                copy.write(block)
    return folder / f"scan{suffix}"


def _scan_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    named = {member: PurePosixPath(member.filename.lower()) for member in archive.infolist()}
    known = {extension for kind in _SCANS for extension in kind.extensions}
    scans = [each for each, name in named.items() if name.suffix in known and not name.name.startswith(".")]
    scans = [each for each in scans if named[each].suffix not in _COMPANIONS] or scans
    scans = [each for each in scans if named[each].suffix != ".txt"] or scans
    if len(scans) != 1:
        raise RakelightError(f"The archive must hold one scan, and holds {len(scans)}: unpack it first.")
    if scans[0].flag_bits & 1:
        raise RakelightError("The archive needs a password: unpack it first.")
    return scans[0]
