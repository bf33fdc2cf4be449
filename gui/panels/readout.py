"""The point under the cursor, in words."""

from rakelight.gui import text
from rakelight.gui.document import Document


def readout(document: Document, row: int) -> str:
    scan, scene, findings = document.scan, document.scene, document.analysis.findings
    result = document.analysis.result
    precision = result.facts.spacing if result else document.engine.preview.dot
    parts = [f"Point {text.position(scan.points[row], precision / 10)}"]
    if scene and scene.excluded is not None and scene.excluded[row]:
        parts.append("excluded")
    elif result and not result.assessed[row]:
        parts.append("not assessed")
    elif result:
        number = findings.result.defect_id[row] if findings else 0
        flagged = f"{document.defects[number - 1].kind} {number}" if number else "flagged"
        parts += [
            f"deviation {text.length(result.deviation[row], scan.unit)}",
            f"score {text.number(result.scores[row], 2)}",
            flagged if result.labels[row] else "sound",
        ]
        if result.manual is not None and result.manual[row]:
            parts.append("set by hand")
    return "   ·   ".join(parts)
