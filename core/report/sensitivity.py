"""The test of a scan with virtual defects, as the report, the command line and the window word it."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from rakelight.core.inspection.numbers import percent, with_unit

if TYPE_CHECKING:  # The window loads this module before it loads the detector.
    from rakelight.core.evaluation.sensitivity import Curve, Sensitivity

HEADINGS = ("Virtual defects", "Width", "Found", "90% found from", "95% confidence bound")


def title(curve: "Curve") -> str:
    return "Scratches" if "scratch" in curve.kinds else "Dents and bumps"


def cells(curve: "Curve", unit: str | None) -> list[str]:
    """Under `HEADINGS`."""
    lacking = f"over {with_unit(curve.depths.max(), unit)}" if curve.fit else "too few fit"
    depths = (with_unit(each, unit) if each else lacking for each in (curve.depth_90, curve.bound))
    return [
        title(curve),
        with_unit(curve.width, unit),
        f"{curve.found.sum()} of {len(curve.trials)}",
        *depths,
    ]


def explanation(sensitivity: "Sensitivity") -> str:
    return (
        "Virtual defects were pressed into copies of this scan, at random places on the "
        f"{percent(sensitivity.tested_share)} of the surface that is assessed and sound. One is found if it "
        "shows as a defect or a suspect."
    )


def summary(sensitivity: "Sensitivity", unit: str | None) -> dict[str, Any]:
    """Plain values, with lengths in the scan's unit."""
    curves = [
        {
            "kinds": curve.kinds,
            "width": curve.width,
            "depth_90": curve.depth_90,
            "bound": curve.bound,
            "claimed": curve.claimed if np.isfinite(curve.claimed) else None,
            "trials": [asdict(trial.defect) | {"shown": trial.shown} for trial in curve.trials],
        }
        for curve in sensitivity.curves
    ]
    return {"unit": unit, "tested_share": sensitivity.tested_share, "curves": curves}
