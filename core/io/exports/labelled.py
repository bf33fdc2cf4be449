"""What an export holds: a scan, with the fields of its result first."""

from dataclasses import replace
from enum import IntEnum
from typing import Literal, get_args

import numpy as np

from rakelight.core.defects.defect import Kind
from rakelight.core.errors import RakelightError
from rakelight.core.io.fields import named
from rakelight.core.io.outside import without_second_names
from rakelight.core.io.records import faces_among
from rakelight.core.result import Result
from rakelight.core.scan import Scan, as_scan
from rakelight.core.support.arrays import Array, Bools

Content = Literal["all", "anomalies", "reference"]

RESULT_FIELDS = (
    *("anomaly_label", "anomaly_score", "deviation", "defect_id", "assessed", "manual"),
    *("defect_kind", "point_state"),
)
"""What an export adds, in place of any such fields from an earlier one."""


class PointState(IntEnum):
    """The values of `point_state`."""

    SOUND = 0
    DEFECT = 1
    SUSPECT = 2
    NOT_ASSESSED = 3
    STRAY = 4
    EXCLUDED = 5
    DESIGN = 6


def labelled(scan: Scan, result: Result, content: Content, excluded: Bools | None) -> Scan:
    """The scan that a file is to hold."""
    scan = as_scan(scan)
    if content not in get_args(Content):
        raise RakelightError(f"content cannot be {content!r}: choose one of {', '.join(get_args(Content))}.")
    if len(result.labels) != len(scan):
        raise RakelightError("The result belongs to another scan.")
    added = (
        *(result.labels, result.scores, result.deviation, result.defect_id, result.assessed, result.manual),
        *(_kinds(result), _states(result, excluded)),
    )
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
            pixels=None,
        )
    points = result.reference(scan.points) if content == "reference" else scan.points
    return replace(scan, points=points, fields=fields)


def is_export(scan: Scan) -> bool:
    return RESULT_FIELDS[0] in scan.fields and RESULT_FIELDS[1] in scan.fields


def _kinds(result: Result) -> Array:
    """The place of each point's kind of defect in `Kind`, from 1, or 0."""
    kinds = np.zeros(len(result.labels), np.uint8)
    for defect in result.defects:
        kinds[defect.indices] = get_args(Kind).index(defect.kind) + 1
    return kinds


def _states(result: Result, excluded: Bools | None) -> Array:
    states = np.where(result.assessed, PointState.SOUND, PointState.NOT_ASSESSED).astype(np.uint8)
    for feature in result.features:
        states[feature.indices[result.assessed[feature.indices]]] = PointState.DESIGN
    for suspect in result.suspects:
        states[suspect.indices] = PointState.SUSPECT
    states[result.strays] = PointState.STRAY
    states[result.labels] = PointState.DEFECT
    if excluded is not None:
        states[excluded] = PointState.EXCLUDED
    return states


def _own_fields(scan: Scan) -> dict[str, Array]:
    """The file's fields, less an earlier export's. A `deviation` from another program is kept, renamed."""
    fields = without_second_names({name: np.asarray(values) for name, values in scan.fields.items()})
    exported = is_export(scan)
    return named(
        (f"original_{name}" if name in RESULT_FIELDS else name, values)
        for name, values in fields.items()
        if not (exported and name in RESULT_FIELDS)
    )


def _storable(values: Array) -> Array:
    """No point-cloud format has booleans, half floats or long doubles."""
    wider = {"?": np.uint8, "e": np.float32, "g": np.float64}.get(values.dtype.char)
    return values.astype(wider) if wider else values
