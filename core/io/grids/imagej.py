"""The calibration that ImageJ writes into a TIFF's description."""

import re
from typing import Any

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.grids.height_map import Scale
from rakelight.core.io.units import MILLIMETRES, unit_named

POLYNOMIALS = range(4)
"""The values of `cf` for a straight line and for degrees 2 to 4."""
SIGNED_SHIFT = 32768
"""ImageJ adds this to signed pixels before it calibrates them."""


def scale(keys: dict[str, Any], resolution: tuple[float, float], kind: np.dtype[Any]) -> Scale | None:
    """z = c0 + c1 v + … in `vunit`, for integers v; floats are z already. None if it names no length."""
    across, along, up = (_unit(keys.get(name, "")) for name in ("unit", "yunit", "vunit"))
    if not (unit := across or up):
        return None
    step, curve = (1.0 if kind.kind == "f" else None), tuple[float, ...]()
    if "cf" in keys and kind.kind != "f":
        if keys["cf"] not in POLYNOMIALS:
            raise RakelightError("ImageJ's calibration is no polynomial: convert the image to 32 bits there.")
        heights = np.polynomial.Polynomial([float(keys[f"c{power}"]) for power in range(keys["cf"] + 2)])
        terms = heights(np.polynomial.Polynomial([SIGNED_SHIFT * (kind.kind == "i"), 1])).coef
        step = float(terms[1]) if len(terms) == 2 else 1.0
        curve = tuple(float(term) / step for term in terms)
    return Scale(
        pitch=1 / resolution[0] if across else None,
        pitch_y=MILLIMETRES[along or unit] / MILLIMETRES[unit] / resolution[1] if across else None,
        step=step * MILLIMETRES[up] / MILLIMETRES[unit] if step and up else None,
        unit=unit,
        # Without a unit, the user gives the length of a stored 1, and only the slope's sign still matters.
        curve=curve if up or len(curve) > 2 else (0.0, -1.0) if step and step < 0 else (),
    )


def _unit(name: object) -> str | None:
    """Java escapes µ."""
    return unit_named(re.sub(r"\\u([0-9A-Fa-f]{4})", lambda code: chr(int(code[1], 16)), str(name)))
