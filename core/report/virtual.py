"""What became of one virtual defect, in a sentence and a picture."""

import numpy as np

from rakelight.core.evaluation.virtual import Pressed, Shown, VirtualDefect
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.numbers import with_unit
from rakelight.core.report.pictures import close_up

OUTCOMES: dict[Shown, str] = {
    "defect": "would be found as a defect",
    "suspect": "would be shown as a suspect",
    "not assessed": "would be missed: its surface would not be assessed",
    "sound": "would be missed: its surface would be shown as sound",
}


def described(defect: VirtualDefect, pressed: Pressed, unit: str | None) -> tuple[str, str]:
    """The sentence, and the deviation about it as a data URI. `pressed` holds this defect alone."""
    result, [core], [shown] = pressed.result, pressed.cores, pressed.shown
    size = f"{with_unit(defect.width, unit)} wide and {with_unit(defect.depth, unit)}"
    sentence = (
        f"A {defect.kind} there, {size} {'high' if defect.kind == 'bump' else 'deep'}, {OUTCOMES[shown]}."
    )
    if number := np.bincount(result.defect_id[core], result.labels[core]).argmax():
        found = next(each for each in result.defects if each.number == number)
        sentence += f" It would be measured as {with_unit(found.depth, unit)}."
    middle, normal = pressed.points[defect.row], result.normals[defect.row]
    region = Item(0, "defect", core, middle, normal, defect.depth, 2 * defect.reach)
    return sentence, close_up(pressed.points, result, region).uri
