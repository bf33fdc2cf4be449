"""The files that a batch keeps for one scan. The saved inspection counts, and the others follow from it."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import INSPECTION_SUFFIX, SavedInspection
from rakelight.core.inspection.source import file_hash
from rakelight.core.inspection.storing.earlier import keep_copies
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.inspection.storing.versioned import without_retired
from rakelight.core.io import WRITE_FORMATS
from rakelight.core.io.atomic import cause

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

    def batch(self) -> dict[str, Any]:
        """What the record came from: the hash of the `inspection`, and a batch's `recipe` and `release`."""
        batch = self.recorded().get("batch")
        return batch if isinstance(batch, dict) else {}

    def saved(self, migrate: bool = False) -> SavedInspection | None:
        """To be inspected again, it must `migrate`, which may read its scan."""
        return SavedInspection.load(self.inspection, migrate=migrate) if self.inspection.exists() else None

    def batch_recipe(self) -> Recipe | None:
        """That of the batch that inspected it, if one did."""
        try:
            return Recipe.model_validate(without_retired(self.batch()["recipe"]))
        except (KeyError, ValueError):
            return None

    def recipe(self) -> Recipe | None:
        """What it was judged by, if that is known."""
        return saved.recipe if (saved := self.saved()) else self.batch_recipe()

    def departs_from(self, recipe: Recipe | None) -> bool:
        """Whether it was judged by other limits or another nominal."""
        return bool(recipe and (own := self.recipe()) and own.criteria != recipe.criteria)

    def is_behind(self) -> bool:
        """Whether the inspection has been saved since the record and the report were made from it."""
        if not self.inspection.exists():
            return False
        if known := self.batch().get("inspection"):
            return bool(known != file_hash(self.inspection))
        # Rakelight 0.2 noted no hash.
        saved = SavedInspection.load(self.inspection, migrate=False)
        verdict = saved.findings and saved.findings.verdict
        if verdict != self.recorded().get("verdict"):
            return True
        return self.is_reviewed() and self.inspection.stat().st_mtime > self.record.stat().st_mtime

    def is_reviewed(self) -> bool:
        """Whether a person may have worked on the inspection. Only the window saves a camera."""
        try:
            saved = self.saved()
        except RakelightError:
            return True
        if saved and self.batch().get("recipe", {}).get("exclude_table"):
            unexcluded = replace(saved.edits, excluded=PointSet())
            saved = saved.model_copy(update={"edits": unexcluded})
        return bool(saved and (saved.work or saved.camera))

    def keep_review(self) -> None:
        """Copy the inspection and its report, if a person has worked on them."""
        if self.is_reviewed():
            keep_copies(self.inspection, self.report)

    def remove(self, paths: Iterable[Path]) -> None:
        """Some of its files."""
        try:
            for path in paths:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise RakelightError(f"Cannot replace {error.filename}: {cause(error)}.") from error

    def _file(self, ending: str) -> Path:
        """A name that is too long is cut, and told from its like by a hash."""
        name, packed = self.name, os.fsencode(self.name)
        if len(packed) > LONGEST_NAME:
            mark = f"~{hashlib.sha256(packed).hexdigest()[:8]}"
            name = packed[: LONGEST_NAME - len(mark)].decode(errors="ignore") + mark
        return self.folder / f"{name}{ending}"
