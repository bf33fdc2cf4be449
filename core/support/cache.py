"""Results of earlier stages, kept up to a number of bytes."""

from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, TypeVar, cast

import numpy as np

T = TypeVar("T")

BUDGET = 256 * 2**20


class Cache:
    """Drops the least recently used entries beyond its budget, but never the newest of a stage."""

    def __init__(self, budget: int = BUDGET) -> None:
        self._budget = budget
        self._entries: dict[tuple[str, Hashable], tuple[Any, int]] = {}

    def get(self, stage: str, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` returns, which must depend on the scan and `key` alone."""
        if (entry := self._entries.pop((stage, key), None)) is None:
            self._trim(replacing=stage)
            value = compute()
            entry = value, _bytes(value)
        self._entries[stage, key] = entry
        return cast(T, entry[0])

    @property
    def size(self) -> int:
        """In bytes. An array that two entries share counts twice."""
        return sum(size for _, size in self._entries.values())

    def _trim(self, replacing: str) -> None:
        newest = {stage: (stage, key) for stage, key in self._entries if stage != replacing}
        for name in [name for name in self._entries if name not in newest.values()]:
            if self.size > self._budget:
                del self._entries[name]


def _bytes(value: object) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if is_dataclass(value):
        return _bytes(list(vars(value).values()))
    return sum(map(_bytes, value)) if isinstance(value, tuple | list) else 0
