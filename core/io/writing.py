"""From a scan and its result to a file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.atomic import atomic_write, same_file
from rakelight.core.io.fields import named
from rakelight.core.io.formats import MASK, WRITERS, format_of
from rakelight.core.io.outside import without_second_names
from rakelight.core.io.records import faces_among
from rakelight.core.progress import Progress, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan, as_scan
from rakelight.core.support.arrays import Array

Content = Literal["all", "anomalies", "reference"]

RESULT_FIELDS = ("anomaly_label", "anomaly_score", "deviation", "defect_id", "assessed", "manual")
"""What an export adds, in place of any such fields from an earlier one."""


def write(
    path: str | os.PathLike[str],
    scan: Scan,
    result: Result,
    *,
    content: Content = "all",
    progress: Progress = silent,
) -> None:
    """Export in the format that the extension names. A failure or a cancel leaves an earlier file whole.

    `content` is every point, the anomalous ones, or every point moved onto the reference surface.
    A mask image always shows the whole grid.
    """
    path, scan = Path(path), as_scan(scan)
    kind = format_of(path, WRITERS)
    if content not in get_args(Content):
        raise RakelightError(f"content cannot be {content!r}: choose one of {', '.join(get_args(Content))}.")
    if len(result.labels) != len(scan):
        raise RakelightError("The result belongs to another scan.")
    if (kind is MASK or content != "all") and scan.path and same_file(path, scan.path):
        raise RakelightError(f"Cannot write {path.name}: this export would destroy the scan it came from.")
    with atomic_write(path) as temporary:
        progress("Writing", 0.0)
        kind.load().write(temporary, _labelled(scan, result, "all" if kind is MASK else content), progress)
        progress("Writing", 1.0)


def _labelled(scan: Scan, result: Result, content: Content) -> Scan:
    """The scan that the file is to hold, with the result's fields first."""
    added = (result.labels, result.scores, result.deviation, result.defect_id, result.assessed, result.manual)
    fields: dict[str, Array] = {
        name: values for name, values in zip(RESULT_FIELDS, added, strict=True) if values is not None
    }
    fields |= _own_fields(scan)
    fields = {name: _storable(values) for name, values in fields.items()}
    if content == "anomalies":
        return replace(
            scan,
            points=scan.points[result.labels],
            fields={name: values[result.labels] for name, values in fields.items()},
            faces=None if scan.faces is None else faces_among(scan.faces, result.labels),
            grid=None,
            source_rows=None,
        )
    points = result.reference(scan.points) if content == "reference" else scan.points
    return replace(scan, points=points, fields=fields)


def _own_fields(scan: Scan) -> dict[str, Array]:
    """The file's fields, less an earlier export's. A `deviation` from another program is kept, renamed."""
    fields = without_second_names({name: np.asarray(values) for name, values in scan.fields.items()})
    exported = RESULT_FIELDS[0] in fields and RESULT_FIELDS[1] in fields
    return named(
        (f"original_{name}" if name in RESULT_FIELDS else name, values)
        for name, values in fields.items()
        if not (exported and name in RESULT_FIELDS)
    )


def _storable(values: Array) -> Array:
    """No point-cloud format has booleans, half floats or long doubles."""
    wider = {"?": np.uint8, "e": np.float32, "g": np.float64}.get(values.dtype.char)
    return values.astype(wider) if wider else values
