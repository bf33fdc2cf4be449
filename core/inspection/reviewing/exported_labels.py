"""The labels that an export holds, as corrections to a new inspection of it."""

import numpy as np

from rakelight.core.inspection.edits import Edits
from rakelight.core.io import PointState
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools


def with_exclusions(edits: Edits, export: Scan) -> Edits:
    """The first step, since it changes what is detected."""
    return edits.exclude(_where(export, "point_state", PointState.EXCLUDED))


def with_labels(edits: Edits, export: Scan, found: Result) -> Edits:
    """The second step: its defects are painted, and what it calls sound is erased where `found` disagrees.

    Surface on which the export made no judgement keeps whatever is found there now.
    """
    defect = _where(export, "anomaly_label", 1)
    sound = ~defect & (_where(export, "assessed", 1) | _where(export, "manual", 1))
    doubted = found.labels | _where(export, "manual", 1)
    return edits.paint(defect).erase(sound & doubted)


def _where(export: Scan, name: str, value: int) -> Bools:
    """Exports of Rakelight 0.1, and those without edits, lack some fields."""
    return np.asarray(export.fields[name] == value) if name in export.fields else np.zeros(len(export), bool)
