"""The point under the cursor, in words."""

import numpy as np

from rakelight.core.inspection import numbers
from rakelight.gui.document import Document


def readout(document: Document, row: int, research: bool = False) -> str:
    scan, scene, findings = document.scan, document.scene, document.analysis.findings
    result = document.analysis.result
    precision = result.facts.spacing if result else document.engine.surface.dot
    parts = [f"Point {numbers.coordinates(scan.points[row], precision / 10)}"]
    if result and result.table[row]:
        parts.append("table")
    elif scene and scene.excluded is not None and scene.excluded[row]:
        parts.append("excluded")
    elif result and findings and result.strays[row]:
        parts.append("stray")
    elif result:
        item = findings.item_among(np.array([row])) if findings else None
        if result.assessed[row]:
            parts += [
                f"deviation {numbers.with_unit(result.deviation[row], scan.unit)}",
                *[f"score {numbers.figure(result.scores[row], 2)}"] * research,
                f"detectable from {numbers.with_unit(result.detectable[row], scan.unit)}",
            ]
        if item:
            parts.append(f"{item.kind if item.is_defect else item.state} {item.label}")
        else:
            parts.append(
                "flagged" if result.labels[row] else "sound" if result.assessed[row] else "not assessed"
            )
        if result.manual is not None and result.manual[row]:
            parts.append("set by hand")
    return "   ·   ".join(parts)
