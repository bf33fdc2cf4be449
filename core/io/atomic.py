"""Writing a file whole or not at all."""

import os
import re
import secrets
import shutil
import socket
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rakelight.core.errors import RakelightError

ABANDONED_SECONDS = 3600
"""No save leaves its file untouched for so long."""
_COMPUTER = f"{zlib.crc32(socket.gethostname().encode(errors='replace')):08x}"
_TEMPORARY = re.compile(r"\.rakelight-[0-9a-f]{12}(?:-([0-9a-f]{8})-(\d{1,9}))?(\.\w+)?")


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path with the same extension, which replaces `path` if the block succeeds.

    Any exception leaves an earlier file whole and nothing else behind. What a killed program has left in
    the folder is removed.
    """
    target = Path(os.path.realpath(path))
    temporary = (
        target.parent / f".rakelight-{secrets.token_hex(6)}-{_COMPUTER}-{os.getpid()}{Path(path).suffix}"
    )
    try:
        if not target.parent.is_dir():
            raise RakelightError(f"Cannot write {target.name}: the folder {target.parent} does not exist.")
        if target.is_dir():
            raise RakelightError(f"Cannot write {target.name}: it is a folder.")
        # Renaming needs no permission on the file that it replaces.
        if target.exists() and not os.access(target, os.W_OK):
            raise RakelightError(f"Cannot write {target.name}: the file is read-only.")
        _sweep(target.parent)
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise RakelightError(f"Cannot write {target.name}: {cause(error)}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _sweep(folder: Path) -> None:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if named := _TEMPORARY.fullmatch(entry.name):
                with suppress(OSError):
                    ended = named[1] == _COMPUTER and _has_ended(int(named[2]))
                    if ended or time.time() - entry.stat().st_mtime > ABANDONED_SECONDS:
                        Path(entry).unlink()


def _has_ended(process: int) -> bool:
    """Windows has no harmless signal to ask with."""
    try:
        if os.name == "posix":
            os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def same_file(first: Path, second: Path) -> bool:
    """Through links and other spellings too, and whether or not it exists yet."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


def refuse_input(path: Path, inputs: Iterable[Path | None]) -> None:
    """Raise if writing `path` would replace one of `inputs`."""
    if any(other and same_file(path, other) for other in inputs):
        raise RakelightError(f"Cannot write {path}: it is an input, which is never overwritten.")


def cause(error: OSError) -> str:
    """The system's own words for a failure, as the end of a sentence."""
    text = (error.strerror or str(error)).rstrip(".")
    return text[:1].lower() + text[1:]
