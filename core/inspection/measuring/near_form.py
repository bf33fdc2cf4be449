"""How far a nearly flat or round part is from being so. One scan cannot tell such a bow from design."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from rakelight.core.geometry.forms import form_through
from rakelight.core.inspection.measuring.pipe import is_round
from rakelight.core.result import Result
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Floats, evenly

SAMPLE_SIZE = 2000
NEAR = 0.03
"""Of the part's length, or of a smaller radius: how far to either side of a form is still near it."""
PARALLEL = 0.95
"""The cosine between the surface's normal and the form's, at least."""
LEAST_SHARE = 0.7
"""Of the assessed surface. The rest may be flanges, ribs and ends."""


@dataclass(frozen=True)
class NearForm:
    name: FormName
    departure: float
    """From the lowest place of the reference surface to its highest, in the scan's unit."""


def near_form(points: Floats, result: Result) -> NearForm | None:
    """The simplest form that most of the part lies near, unless its form is judged by a nominal."""
    if result.settings.form or (result.fit and result.fit.pose is not None):
        return None
    plain = result.assessed.copy()
    for feature in result.features:
        plain[feature.indices] = False
    rows = evenly(np.flatnonzero(plain), SAMPLE_SIZE)
    if len(rows) < SAMPLE_SIZE / 10:
        return None
    normals = result.normals[rows].astype(float)
    sample = points[rows] - points[rows[0]] - result.deviation[rows, None] * normals
    length = 2 * float(np.linalg.norm(sample - sample.mean(axis=0), axis=1).max())
    for name in get_args(FormName):
        form = form_through(name, sample, normals).refined(sample, NEAR * length / 10)
        offsets, ideal = form.measured(sample)
        band = NEAR * min(length, form.radius if name != "plane" else length)
        near = (np.abs(offsets) < band) & (np.abs(np.vecdot(ideal, normals)) > PARALLEL)
        if near.mean() >= LEAST_SHARE and (name == "plane" or is_round(sample[near], offsets[near])):
            return NearForm(name, float(np.ptp(np.quantile(offsets[near], (0.002, 0.998)))))
    return None
