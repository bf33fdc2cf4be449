"""The unit and the viewpoint, in the comments of formats that have no other place for them."""

import re

import numpy as np

from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats

_VIEWPOINT = re.compile(r"seen from((?: -?\d+\.?\d*(?:e[+-]\d+)?){4})\s*$", re.MULTILINE)


def comments(scan: Scan) -> list[str]:
    """ASCII lines that `unit_stated` and `viewpoint_stated` understand."""
    lines = [f"unit: {scan.unit.replace('µ', 'u')}"] if scan.unit else []
    if scan.viewpoint is not None:
        lines.append("seen from " + " ".join(repr(float(value)) for value in scan.viewpoint))
    return lines


def viewpoint_stated(text: str) -> Floats | None:
    """The viewpoint that an earlier export noted."""
    match = _VIEWPOINT.search(text)
    return np.array(match[1].split(), float) if match else None
