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
from rakelight.core.batch.shared import recipe_in
from rakelight.core.batch.summary import LOT_REPORT, Row, read_rows, row_of
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.numbers import shown_unit, size
from rakelight.core.progress import Progress, silent
from rakelight.core.report.lot import TITLES, Entry, write_lot_report
from rakelight.core.report.wording import criteria_in_words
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
    recipe = recipe_in(results)
    return write_lot_report(path, title, criteria_in_words(recipe) if recipe else None, entries)


def _entry(part: Part, row: Row, linked: bool) -> Entry:
    """A spreadsheet may have changed the row, so the worse of its verdict and the part's own counts."""
    record, saved, own, recipe = part.recorded(), None, row, None
    with suppress(RakelightError):
        saved, recipe = part.saved(), part.recipe()
        own = row_of(part) if "sha256" in record else row
    signed = saved.record.signed[-1] if saved and saved.record.signed else None
    if row["verdict"] not in TITLES.keys() - {"error"} or "sha256" not in record:
        return Entry(row["scan"], "error", row.get("reason", ""), signed=signed, differs=bool(signed))
    deepest = max(record["defects"], key=lambda defect: defect["depth"], default={"depth": 0})
    symbol, factor = shown_unit(record["unit"])
    depth = size(
        factor * deepest["depth"], factor * deepest.get("uncertainty", 0), bool(deepest.get("at_least"))
    )
    return Entry(
        name=row["scan"],
        verdict=min(row["verdict"], own["verdict"], record["verdict"], key=list(TITLES).index),
        reason=own.get("reason", ""),
        defects=len(record["defects"]),
        suspects=len(record["suspects"]) if "suspects" in record else None,
        deepest=f"{depth} {symbol}" if record["defects"] else "–",
        deepest_mm=deepest["depth"] * MILLIMETRES_PER_UNIT.get(record["unit"], 1),
        serial=saved.record.serial if saved else "",
        picture=_thumbnail(part.report),
        link=quote(os.fsencode(part.report.name)) if linked and part.report.exists() else "",
        signed=signed,
        differs=own.get("differs_from_signed") is True,
        record=saved.record if saved else None,
        criteria=criteria_in_words(recipe) if recipe else "",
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
