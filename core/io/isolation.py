"""A process of its own for a native library that a damaged file can crash."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rakelight.core.progress import Progress

POLL_SECONDS = 0.1


@contextmanager
def isolated(module: str, *paths: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module of this package on the paths, with its output piped. It ends with the block."""
    command = [sys.executable, "-P", "-m", f"{__package__}.{module}", *map(os.path.abspath, paths)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def run_isolated(module: str, *paths: Path, progress: Progress) -> bytes | None:
    """What it prints, or None if it fails. `progress` may cancel it."""
    with isolated(module, *paths) as process:
        while True:
            try:
                printed, _ = process.communicate(timeout=POLL_SECONDS)
            except subprocess.TimeoutExpired:
                progress("Reading", 0.0)
            else:
                return None if process.returncode else printed
