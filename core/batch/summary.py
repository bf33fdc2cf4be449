"""`summary.csv`: a row for each part that was ever inspected into a folder."""

import csv
import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rakelight.core.batch.part import Part
from rakelight.core.batch.shared import recipe_in
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.source import Source, printable
from rakelight.core.io import write
from rakelight.core.io.atomic import cause
from rakelight.core.io.encoding import decoded
from rakelight.core.io.spreadsheet import from_text
from rakelight.core.report.tables import summary, write_csv, write_json
from rakelight.core.report.wording import limits_in_words, nominal_in_words
from rakelight.core.scan import Scan

Row = dict[str, Any]

SUMMARY = "summary.csv"
LOT_REPORT = "summary.html"
COPIED = ("unit", "points", "excluded_points", "flagged_points", "assessed_share", "detectable_depth")
"""From a part's record into its row."""
COLUMNS = (
    *("scan", "verdict", "reason", "defects", "failed_defects", "max_depth", *COPIED, "sha256"),
    *("max_depth_at_least", "suspects", "gaps", "inspection"),
    *("signed_by", "signed_verdict", "differs_from_signed", "limits", "nominal"),
)
WORST_FIRST = ("error", "fail", "inconclusive", "pass")
OTHER_CRITERIA = "It was judged by other limits or another nominal than its lot, and must be judged again."


class NotASummary(RakelightError):
    """The folder's `summary.csv` was not written by a batch."""


def update_files(part: Part, scan: Scan, source: Source, findings: Findings, inspection: str | None) -> None:
    """The labelled clouds, and then the record, with the hash of the `inspection` that they follow from."""
    for path in part.exports():
        write(path, scan, findings.result, excluded=findings.excluded)
    batch = part.batch() | {"inspection": inspection}
    write_json(part.record, summary(scan, source, findings) | {"batch": batch})


def withdraw(part: Part, error: Exception) -> None:
    """Take back the report and the record of a part whose inspection no longer gives a verdict."""
    if "sha256" in part.recorded():
        part.remove([*part.exports(), part.report])
        write_json(part.record, {"verdict": "error", "reasons": [str(error)], "batch": part.batch()})


def error_row(name: str, reason: str) -> Row:
    return {"scan": name, "verdict": "error", "reason": reason}


def row_of(part: Part) -> Row:
    """The row of a part that has a record. One from Rakelight 0.1 says nothing of suspects or gaps.

    Its verdict is never better than the one that was last signed, and is a pass only by the lot's recipe.
    """
    record, saved = part.recorded(), part.saved()
    defects, added = record["defects"], saved.record if saved else Record()
    signed, dissent = added.signed[-1] if added.signed else None, added.dissent(record["verdict"])
    recipe, departs = part.recipe(), part.departs_from(recipe_in(part.folder))
    verdicts = record["verdict"], signed.verdict if signed else "pass", "inconclusive" if departs else "pass"
    # A record of Rakelight 0.2 does not say whether it differs.
    changed = record.get(
        "differs_from_signed", signed and saved and saved.findings and signed.difference(saved.findings)
    )
    return {
        **{name: record[name] for name in (*COPIED, "sha256")},
        "scan": part.name,
        "verdict": min(verdicts, key=WORST_FIRST.index),
        "reason": " ".join(filter(None, (departs and OTHER_CRITERIA, dissent, *record["reasons"]))),
        "defects": len(defects),
        "failed_defects": sum(defect["verdict"] == "fail" for defect in defects),
        "max_depth": max((defect["depth"] for defect in defects), default=None),
        "max_depth_at_least": any(defect.get("at_least") for defect in defects),
        **{name: len(record[name]) if name in record else None for name in ("suspects", "gaps")},
        "inspection": part.inspection.name if saved else None,
        "signed_by": signed and signed.by,
        "signed_verdict": signed and signed.verdict,
        "differs_from_signed": signed and bool(dissent or changed),
        "limits": recipe and limits_in_words(recipe.tolerances),
        "nominal": recipe and nominal_in_words(recipe),
    }


def refresh_rows(folder: Path, recipe: Recipe) -> None:
    """Once `recipe` is the lot's, no part passes by another, even if its scan or its files are gone."""
    rows = [row for row in read_rows(folder) if row["verdict"] != "error"]
    words = limits_in_words(recipe.tolerances), nominal_in_words(recipe)
    for row in rows:
        try:
            row |= row_of(Part(folder, Path(row["scan"]).name))
        except (RakelightError, KeyError):
            if row["verdict"] == "pass" and (row.get("limits"), row.get("nominal")) != words:
                row |= {"verdict": "inconclusive", "reason": OTHER_CRITERIA}
    if rows:
        put_rows(folder, rows)


def read_rows(folder: Path) -> list[Row]:
    """The rows as text, or none if there is no summary yet. A spreadsheet may have saved it since."""
    path = folder / SUMMARY
    try:
        text = decoded(path.read_bytes())
    except FileNotFoundError:
        return []
    except OSError as error:
        raise RakelightError(f"Cannot read {path}: {cause(error)}.") from error
    for separator in ",;\t":
        table = csv.DictReader(io.StringIO(text, newline=""), delimiter=separator, restval="")
        if {"scan", "verdict", "sha256"} <= set(table.fieldnames or ()):
            rows = ({name: from_text(cell) for name, cell in row.items() if name} for row in table)
            return [row for row in rows if row["scan"]]
    raise NotASummary(f"{path} is not the summary of a batch.")


def put_rows(folder: Path, rows: Iterable[Row], in_order: bool = False) -> None:
    """Add or replace rows. Other rows stay, and so do columns that a person has added.

    A row keeps its place, unless they are to be `in_order`.
    The lot's report goes, so that it never shows an earlier verdict: see `report_lot`.
    """
    table = {row["scan"]: row for row in read_rows(folder)}
    added = dict.fromkeys(name for row in table.values() for name in row if name not in COLUMNS)
    for row in rows:
        name = printable(row["scan"])
        old = table.pop(name, {}) if in_order else table.get(name, {})
        table[name] = {column: old.get(column) for column in added} | row
    with suppress(OSError):
        (folder / LOT_REPORT).unlink(missing_ok=True)
    write_csv(folder / SUMMARY, (*COLUMNS, *added), table.values())
