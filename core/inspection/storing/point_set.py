"""A set of a scan's points, as an immutable value."""

import base64
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.support.arrays import Bools, Ints

MOST_BYTES = 2**27
"""A thousand million points: more than any scan that can be read, so text that unpacks to more is damaged."""


@dataclass(frozen=True, repr=False)
class PointSet:
    """Bit i is set if point i belongs. That is small enough for a long undo history."""

    bits: int = 0

    @classmethod
    def of(cls, points: Bools | Ints) -> Self:
        """From a mask over the scan, or from indices into it."""
        if points.dtype == np.bool_:
            mask = points
        elif points.min(initial=0) < 0:
            raise RakelightError("The index of a point cannot be negative.")
        else:
            mask = np.zeros(int(points.max(initial=0)) + 1, bool)
            mask[points] = True
        return cls(int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little"))

    @classmethod
    def from_text(cls, text: str) -> Self:
        """The inverse of `as_text`. Raises ValueError for anything else."""
        unpacker = zlib.decompressobj()
        try:
            packed = unpacker.decompress(base64.b64decode(text, validate=True), MOST_BYTES)
        except zlib.error as error:
            raise ValueError("the list of points is damaged") from error
        if not unpacker.eof:
            raise ValueError("the list of points is damaged")
        return cls(int.from_bytes(packed, "little"))

    def as_text(self) -> str:
        """The bits, lowest first, deflated and in base 64."""
        return base64.b64encode(zlib.compress(self._packed(self.extent))).decode()

    def mask(self, count: int) -> Bools:
        """For a scan of `count` points."""
        if self.extent > count:
            raise RakelightError("The edits name points that the scan does not have.")
        packed = np.frombuffer(self._packed(count), np.uint8)
        return np.unpackbits(packed, count=count, bitorder="little").view(np.bool_)

    @property
    def extent(self) -> int:
        """The fewest points that the scan can have."""
        return self.bits.bit_length()

    def _packed(self, count: int) -> bytes:
        return self.bits.to_bytes((count + 7) // 8, "little")

    def __or__(self, other: Self) -> "PointSet":
        return PointSet(self.bits | other.bits)

    def __sub__(self, other: Self) -> "PointSet":
        return PointSet(self.bits & ~other.bits) if self.bits & other.bits else self

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __repr__(self) -> str:
        return f"<{len(self)} points>"
