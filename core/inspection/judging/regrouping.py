"""Defects as a person has merged, split and named them.

Their measures follow from those of the defects that they were made of, against the same reference. So no
regrouping loses depth, area or volume.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rakelight.core.defects.defect import Defect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.measuring.profiles import profile
from rakelight.core.inspection.storing.anchors import Regions
from rakelight.core.result import Result
from rakelight.core.support.arrays import Floats, Ints, Vector

PEAK_POINTS = 3
"""The deepest points of a piece, whose mean stands for its depth."""


def as_reviewed(detected: Result, result: Result, points: Floats, edits: Edits) -> list[Defect]:
    """The defects of `result`, which is `detected` with its labels corrected. Deepest first."""
    defects = list(result.defects)
    if edits.confirmed:
        defects = _as_they_stood_out(defects, detected)
    for step in edits.regroupings:
        places = Regions([each.indices for each in defects], len(points)).touched(step.anchor)
        chosen = [defects[place] for place in places]
        defects = [each for each in defects if each not in chosen]
        if step.plane:
            defects += [piece for each in chosen for piece in _split(each, step.plane, points, result)]
        elif chosen:
            defects.append(_merged(chosen, points))
    if named := [remark for remark in edits.remarks if remark.kind]:
        regions = Regions([each.indices for each in defects], len(points))
        for remark in named:
            if remark.kind and (place := regions.find(remark.anchor)) is not None:
                defects[place] = replace(defects[place], kind=remark.kind)
    return sorted(defects, key=lambda defect: -defect.depth)


def _as_they_stood_out(defects: list[Defect], detected: Result) -> list[Defect]:
    """A suspect or a feature that became a defect is as deep as it stood out, though the reference has it."""
    regions = Regions([each.indices for each in defects], len(detected.labels))
    stood_out = [(each.indices, each.depth, None) for each in detected.suspects]
    for rows, depth, rises in (
        *stood_out,
        *((f.indices, abs(f.height), f.height > 0) for f in detected.features),
    ):
        owners = regions.owner[rows]
        if (owners >= 0).mean() > 0.5 > detected.labels[rows].mean():
            place = int(np.bincount(owners[owners >= 0]).argmax())
            if depth > (defect := defects[place]).depth:
                agrees = rises in (None, defect.kind == "bump")
                defects[place] = replace(
                    defect, depth=depth, kind=defect.kind if agrees else "bump" if rises else "dent"
                )
    return defects


def _merged(defects: Sequence[Defect], points: Floats) -> Defect:
    deepest = max(defects, key=lambda defect: defect.depth)
    if len(defects) == 1:
        return deepest
    rows = np.sort(np.concatenate([defect.indices for defect in defects]))
    length, width, _ = extent(points[rows])
    return replace(
        deepest,
        indices=rows,
        length=max(length, *(defect.length for defect in defects)),
        width=max(width, deepest.width),
        area=sum(defect.area for defect in defects),
        volume=sum(defect.volume for defect in defects),
        at_least=any(defect.at_least for defect in defects),
        on_edge=any(defect.on_edge for defect in defects),
    )


def _split(whole: Defect, plane: tuple[Vector, Vector], points: Floats, result: Result) -> list[Defect]:
    beyond = (points[whole.indices] - plane[0]) @ plane[1] > 0
    if beyond.all() or not beyond.any():
        return [whole]
    pieces = whole.indices[beyond], whole.indices[~beyond]
    peaks = [float(np.sort(np.abs(result.measured[rows]))[-PEAK_POINTS:].mean()) for rows in pieces]
    shares = [peak / max(peaks) if min(peaks) else 1 for peak in peaks]
    return [_piece(whole, rows, share, points, result) for rows, share in zip(pieces, shares, strict=True)]


def _piece(whole: Defect, rows: Ints, depth_share: float, points: Floats, result: Result) -> Defect:
    depths, spacing = np.abs(result.measured[rows]), result.facts.spacing
    deepest, (length, width, across) = rows[depths.argmax()], extent(points[rows])
    normal = result.normals[deepest].astype(float) if result.normals[deepest].any() else whole.normal
    # A curved scratch is longer than its chord, and narrower than its bow.
    length = max(length, spacing) * max(1, whole.length / max(extent(points[whole.indices])[0], spacing))
    width, position = min(max(width, spacing), whole.width), points[deepest]
    reach = width + 4 * spacing
    cut = profile(points, result, position - reach * across, position + reach * across, normal).section
    share, volume = len(rows) / len(whole.indices), np.abs(result.measured[whole.indices]).sum()
    return replace(
        whole,
        indices=rows,
        depth=whole.depth * depth_share,
        length=length,
        width=width,
        area=whole.area * share,
        volume=whole.volume * (float(depths.sum() / volume) if volume else share),
        position=position,
        normal=normal,
        find_section=lambda: replace(cut, distance=cut.distance - reach),
    )


def extent(points: Floats) -> tuple[float, float, Floats]:
    """Length and width along the principal axes, and the direction of the width."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    sizes = np.ptp(centred @ axes, axis=0)
    wide, long = np.argsort(sizes[1:], kind="stable") + 1
    return float(sizes[long]), float(sizes[wide]), axes[:, wide]
