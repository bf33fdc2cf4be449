"""One scan of a batch, and the record that lets an interrupted batch continue."""

import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from rakelight.core.cli.outputs import EXPORT_SUFFIXES, Outputs
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import follow
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.source import file_hash, open_file
from rakelight.core.report.tables import summary, write_json

Row = dict[str, Any]
State = Literal["to do", "done", "in the way"]

COPIED = ("unit", "points", "excluded_points", "flagged_points", "assessed_share", "detectable_depth")
"""From a scan's record into the summary."""
COLUMNS = ("scan", "verdict", "reason", "defects", "failed_defects", "max_depth", *COPIED, "sha256")
BEGUN = {"batch": "begun"}
"""The record while the other files are being written, which shows that they are unfinished work."""


@dataclass(frozen=True)
class Job:
    scan: Path
    recipe: Recipe
    folder: Path
    export_suffix: str | None

    def state(self) -> State:
        """Files are in the way unless they come from this scan, recipe and release, or are unfinished."""
        record = self._record()
        if record == BEGUN or not any(path.exists() for path in self._possible_files()):
            return "to do"
        try:
            current = record.get("batch") == self._inputs(file_hash(self.scan))
        except RakelightError:
            current = False
        if not current:
            return "in the way"
        return "done" if all(path.exists() for path in self._outputs.paths) else "to do"

    def clear(self) -> None:
        """Remove outdated files, so that an old pass cannot outlive a scan that now cannot be read."""
        try:
            for path in self._possible_files():
                path.unlink(missing_ok=True)
        except OSError as error:
            raise RakelightError(f"Cannot replace {error.filename}: {error.strerror}.") from error

    def run(self) -> Row:
        """Its row of the summary. Whatever goes wrong stays with this scan."""
        try:
            scan, source = open_file(self.scan, self.recipe.read)
            self._outputs.check_suits(scan)
            findings = follow(self.recipe, scan)
            write_json(self._file(".json"), BEGUN)
            self._outputs.write(scan, source, findings)
            record = summary(scan, source, findings) | {"batch": self._inputs(source.sha256)}
            write_json(self._file(".json"), record)
        except RakelightError as error:
            return self.error_row(str(error))
        except Exception as error:
            return self.error_row(f"The inspection broke off with {error!r}.")
        return self.row()

    def row(self) -> Row:
        """Of a job that is done."""
        record = self._record()
        return {name: record[name] for name in COPIED} | {
            "scan": self.scan.name,
            "sha256": record["sha256"],
            "verdict": record["verdict"],
            "reason": " ".join(record["reasons"]),
            "defects": len(record["defects"]),
            "failed_defects": sum(defect["verdict"] == "fail" for defect in record["defects"]),
            "max_depth": max((defect["depth"] for defect in record["defects"]), default=None),
        }

    def error_row(self, reason: str) -> Row:
        return {"scan": self.scan.name, "verdict": "error", "reason": reason}

    def _inputs(self, sha256: str) -> dict[str, Any]:
        return {
            "sha256": sha256,
            "recipe": self.recipe.model_dump(mode="json"),
            "release": version("rakelight"),
        }

    def _record(self) -> dict[str, Any]:
        try:
            record = json.loads(self._file(".json").read_bytes())
        except (OSError, ValueError):
            return {}
        return record if isinstance(record, dict) else {}

    @property
    def _outputs(self) -> Outputs:
        export = self._file(f".labelled{self.export_suffix}") if self.export_suffix else None
        return Outputs(export=export, report=self._file(".html"))

    def _possible_files(self) -> list[Path]:
        exports = (f".labelled{suffix}" for suffix in EXPORT_SUFFIXES)
        return [self._file(ending) for ending in (*exports, ".html", ".json")]

    def _file(self, ending: str) -> Path:
        """The scan's extension stays in the name, to keep a.ply and a.stl apart."""
        return self.folder / f"{self.scan.name}{ending}"
