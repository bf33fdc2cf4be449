"""The files that a batch keeps for one scan."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rakelight.core.inspection.saved import INSPECTION_SUFFIX
from rakelight.core.io import WRITE_FORMATS

LONGEST_NAME = 255 - len(".labelled.ply")
"""The bytes that file systems allow in a name, less the longest ending that is added to it."""


@dataclass(frozen=True)
class Part:
    """Where the results for a scan of a given file name belong. They need not exist."""

    folder: Path
    name: str
    """The scan's extension stays in it, to keep a.ply and a.stl apart."""

    @property
    def inspection(self) -> Path:
        return self._file(INSPECTION_SUFFIX)

    @property
    def report(self) -> Path:
        return self._file(".html")

    @property
    def record(self) -> Path:
        return self._file(".json")

    def export(self, suffix: str) -> Path:
        return self._file(f".labelled{suffix}")

    def exports(self) -> list[Path]:
        """The labelled clouds that exist."""
        paths = (self.export(suffix) for suffixes in WRITE_FORMATS.values() for suffix in suffixes)
        return list(filter(os.path.exists, paths))

    def files(self) -> list[Path]:
        """All that exist, with the record last."""
        return [*self.exports(), *filter(os.path.exists, (self.inspection, self.report, self.record))]

    def recorded(self) -> dict[str, Any]:
        """The record's content, or nothing if it cannot be read."""
        try:
            record = json.loads(self.record.read_bytes())
        except (OSError, ValueError):
            return {}
        return record if isinstance(record, dict) else {}

    def _file(self, ending: str) -> Path:
        """A name that is too long is cut, and told from its like by a hash."""
        name, packed = self.name, os.fsencode(self.name)
        if len(packed) > LONGEST_NAME:
            mark = f"~{hashlib.sha256(packed).hexdigest()[:8]}"
            name = packed[: LONGEST_NAME - len(mark)].decode(errors="ignore") + mark
        return self.folder / f"{name}{ending}"
