"""`summary.html`: the report of all the parts in a folder of results."""

import base64
import io
import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from rakelight.core.batch.part import Part
from rakelight.core.batch.summary import LOT_REPORT, Row, read_rows
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.numbers import measured, shown_unit
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.progress import Progress, silent
from rakelight.core.report.lot import TITLES, Entry, write_lot_report
from rakelight.core.scan import MILLIMETRES_PER_UNIT

THUMBNAIL = 360, 240
FIRST_PICTURE = re.compile(rb'<image href="data:image/jpeg;base64,([^"]*)"')
"""In a part's report. Text that a user typed cannot match, since it is escaped."""


def report_lot(
    results: Path, title: str, path: Path | None = None, *, progress: Progress = silent
) -> tuple[str, ...]:
    """Of every part in the summary, beside it or to `path`. Returns what the user should know."""
    path, rows, entries = path or results / LOT_REPORT, read_rows(results), []
    for done, row in enumerate(rows):
        progress("Writing the lot's report", done / len(rows))
        entries.append(_entry(Part(results, Path(row["scan"]).name), row, path.parent == results))
    return write_lot_report(path, title, entries)


def _entry(part: Part, row: Row, linked: bool) -> Entry:
    """A spreadsheet may have changed the row, so the worse of its verdict and the part's own counts."""
    record, saved = part.recorded(), None
    with suppress(RakelightError):
        saved = part.saved()
    signed = saved.record.signed[-1] if saved and saved.record.signed else None
    if row["verdict"] not in TITLES.keys() - {"error"} or "sha256" not in record:
        return Entry(row["scan"], "error", row.get("reason", ""), signed=signed, differs=bool(signed))
    dissent = saved.record.dissent(record["verdict"]) if saved else None
    deepest = max(record["defects"], key=lambda defect: defect["depth"], default={"depth": 0})
    symbol, factor = shown_unit(record["unit"])
    depth = measured(factor * deepest["depth"], factor * deepest.get("uncertainty", 0))
    return Entry(
        name=row["scan"],
        verdict=min(row["verdict"], record["verdict"], key=list(TITLES).index),
        reason=" ".join(filter(None, (dissent, *record["reasons"]))),
        defects=len(record["defects"]),
        deepest=f"{'≥ ' if deepest.get('at_least') else ''}{depth} {symbol}" if record["defects"] else "–",
        deepest_mm=deepest["depth"] * MILLIMETRES_PER_UNIT.get(record["unit"], 1),
        serial=saved.record.serial if saved else "",
        picture=_thumbnail(part.report),
        link=quote(os.fsencode(part.report.name)) if linked and part.report.exists() else "",
        signed=signed,
        differs=bool(dissent or record.get("differs_from_signed", _was_changed(saved))),
    )


def _was_changed(saved: SavedInspection | None) -> bool:
    """Since it was signed, for a record that does not say."""
    return bool(
        saved
        and saved.findings
        and saved.record.signed
        and saved.record.signed[-1].difference(saved.findings)
    )


def _thumbnail(report: Path) -> str:
    """The first picture of a part's own report, so that no scan need be read again."""
    file = io.BytesIO()
    with suppress(OSError, ValueError):
        if found := FIRST_PICTURE.search(report.read_bytes()):
            with Image.open(io.BytesIO(base64.b64decode(found[1]))) as picture:
                picture.thumbnail(THUMBNAIL)
                picture.save(file, "JPEG", quality=85)
            return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    return ""
