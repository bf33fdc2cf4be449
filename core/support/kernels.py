"""Compiled kernels, and running them on every core."""

import hashlib
import shutil
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.core.event
import numpy as np
from joblib import cpu_count
from numba.extending import register_jitable
from platformdirs import user_cache_path

from rakelight.core.progress import Progress, silent
from rakelight.core.support.machine_code import MachineCode

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

THREADS: int = cpu_count()  # those that the process may use, given its affinity and a container's quota
CHUNKS_PER_THREAD = 4  # evens out the load
LONGEST_CHUNK = 200_000  # items; keeps progress and cancelling prompt

_config: Any = numba.config
_CACHE = Path(_config.CACHE_DIR or user_cache_path("rakelight"))
_SHIPPED = Path(__file__).with_name("compiled")  # which `packaging/backend.py` fills in a wheel
_pool = ThreadPoolExecutor(THREADS, thread_name_prefix="rakelight-kernel")
_EDITION = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:16]
"""This file says how kernels are compiled, so a change to it replaces them all."""


def cache_folder(root: Path, module: str, fingerprint: str) -> Path:
    """Where a module's kernels go. If that is new, those of its other versions are removed."""
    folder = root / f"{module}-{fingerprint}"
    with suppress(OSError):
        if not folder.exists():
            for old in root.glob(f"{module}-{'[0-9a-f]' * len(fingerprint)}"):
                if old != folder:
                    shutil.rmtree(old, ignore_errors=True)
    return folder


def kernel(function: F) -> F:
    """To run without the GIL. Unless it came compiled, it is on first use, and kept in the user's cache.

    Kernels are serial, because numba's own threads abort on concurrent calls: see `in_chunks`.
    They do without fast math, with which cached and freshly compiled code round differently.
    """
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy")
    folder = cache_folder(_CACHE, function.__module__, _EDITION)
    compiled._cache = MachineCode(function, folder, _SHIPPED / folder.name)
    return cast(F, compiled)


def inner(function: F) -> F:
    """For a function that only kernels call, and that neither makes an array nor returns one.

    It counts no references to its arguments, which in a hot loop costs more than the arithmetic.
    """
    return register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)


def allocating(function: F) -> F:
    """For a function that only kernels call, and that makes arrays."""
    return register_jitable(error_model="numpy")(function)


@inner
def wide(index: int) -> int:
    """A 64-bit index from any other, so that a kernel that is called with it is compiled only once."""
    return index + 0


@inner
def at(index: int) -> Any:
    """An index that cannot be negative, so that a hot loop does not check whether it counts from the end."""
    return np.uint32(index)


@contextmanager
def announcing_compilation(progress: Progress) -> Iterator[Progress]:
    """A `Progress` that says so once a kernel has had to be compiled, which takes longer than the work."""
    with numba.core.event.install_recorder("numba:compile") as compiled:
        yield lambda stage, done: progress(
            f"{stage} (compiling, first run only)" if compiled.buffer else stage, done
        )


@contextmanager
def beside(work: Callable[..., T], *args: Any) -> Iterator[Future[T]]:
    """Call `work` while the block runs, so that the serial parts of either leave no core idle."""
    with ThreadPoolExecutor(1, thread_name_prefix="rakelight-beside") as thread:
        yield thread.submit(work, *args)


def in_chunks(
    work: Callable[..., T], count: int, *args: Any, progress: Progress = silent, stage: str = ""
) -> list[T]:
    """Call `work(first, last, *args)` over pieces of `range(count)` on all cores, and list the returns.

    The caller takes pieces too, so a small job waits for no other thread, and `work` may call this again.
    """
    pieces = min(count, max(THREADS * CHUNKS_PER_THREAD, count // LONGEST_CHUNK))
    waiting, returns = deque(range(pieces)), dict[int, T]()

    def take(progress: Progress) -> None:
        try:
            while (n := _next_of(waiting)) is not None:
                progress(stage, n / pieces)
                returns[n] = work(n * count // pieces, (n + 1) * count // pieces, *args)
        finally:
            waiting.clear()

    helpers = [_pool.submit(take, silent) for _ in range(min(THREADS, pieces) - 1)]
    try:
        take(progress)
    finally:
        wait(helpers := [each for each in helpers if not each.cancel()])
    for each in helpers:
        each.result()
    return [returns[n] for n in range(pieces)]


def each_of(work: Callable[..., T], items: Sequence[Any]) -> list[T]:
    """`work` of each item, side by side."""
    runs = in_chunks(lambda first, last: [work(each) for each in items[first:last]], len(items))
    return [each for run in runs for each in run]


def _next_of(waiting: deque[int]) -> int | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None
