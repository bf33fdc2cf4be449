"""A process of its own for a native library that a damaged file can crash."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
