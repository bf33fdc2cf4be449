"""Colour and shading, baked into each point. OpenGL's own lighting would double the cost of a frame."""

from dataclasses import dataclass, replace

import numpy as np

from rakelight.core.inspection.judging.items import Mark
from rakelight.core.support.arrays import Array, Floats
from rakelight.gui.viewer import views
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.outlines import outline
from rakelight.gui.viewer.scene import Look, Scene
from rakelight.gui.viewer.surface import Patch

AMBIENT, FRONT_LIGHT, SIDE_LIGHT = 0.48, 0.38, 0.32
"""Shares of full brightness. A face turned to the light reaches about 0.9, which leaves room for relief."""
RELIEF_LIGHT = 0.34
RELIEF_GAIN = {False: 3.0, True: 14.0}
"""For plain and raking light. A light at elevation e magnifies slopes by cot e: these are 18° and 4°."""
BARE_SHARE = 0.3
"""Of that gain, until there is a reference: more would leave a curved part half black and half white."""
USUAL_ROUGHNESS, GAIN_RANGE = 0.02, (0.3, 30)
"""The noise over spacing that those gains suit, and the factors by which they follow a scan's own.

A mirror's scratches have hardly any slope, and a rough scan's noise would drown its shape.
"""
HATCH_PIXELS = 7


@dataclass(frozen=True, eq=False)
class Frame:
    """A patch, ready for OpenGL."""

    patch: Patch
    points: Floats
    """float32, about the surface's centre: far from the origin, float32 would merge them."""
    rgba: Array
    outlines: Floats
    """(n, 2, 3) segments around suspects, in the frame of `points`."""


def bake(scene: Scene, patch: Patch, camera: Camera, look: Look, moving: Patch) -> Frame:
    """`moving` is the thinned copy. It stands in for a preview, and for outlines where `patch` is dots."""
    if scene.preview:
        own = replace(moving, rows=scene.drawn.surface.quick.rows)
        return replace(bake(scene.drawn, own, camera, look, own), patch=moving)
    scene = scene.drawn
    points = _centred(scene, patch)
    colours = views.colouring(scene, look.view).colours(patch.rows)
    _mark_unassessed(colours, points, scene, patch, camera, look)
    brightness = _brightness(scene, patch, camera, look)
    if scene.table is not None:  # Its noise would draw the eye from the part.
        brightness[scene.table[patch.rows]] = AMBIENT + FRONT_LIGHT
    rgba = np.full((len(points), 4), 255, np.uint8)
    for channel in range(3):
        rgba[:, channel] = np.minimum(colours[:, channel] * brightness, 255)
    return Frame(patch, points, rgba, _outlines(scene, moving if patch.faces is None else patch, look))


def _centred(scene: Scene, patch: Patch) -> Floats:
    return (scene.surface.scan.points.take(patch.rows, axis=0) - scene.surface.centre).astype(np.float32)


def _outlines(scene: Scene, patch: Patch, look: Look) -> Floats:
    """Kept with the scene, since they do not change as the part turns."""
    if scene.marks is None or patch.faces is None or not views.outlines_suspects(scene, look.view):
        return np.empty((0, 2, 3), np.float32)
    if patch not in scene.outlines:
        inside = scene.marks[patch.rows] == Mark.SUSPECT
        scene.outlines[patch] = outline(_centred(scene, patch), patch.faces, inside)
    return scene.outlines[patch]


def _mark_unassessed(
    colours: Array, points: Floats, scene: Scene, patch: Patch, camera: Camera, look: Look
) -> None:
    rows = patch.rows
    if scene.result is not None and look.view not in views.UNJUDGING:
        unassessed = ~scene.result.assessed[rows]
        if look.view == "truth" and scene.truth is not None:
            unassessed &= scene.truth[rows] <= 0  # a miss is a miss
        if look.view == "deviation" and scene.marks is not None:
            unassessed &= scene.marks[rows] != Mark.SUSPECT  # Its outline says so.
        at = np.flatnonzero(unassessed)
        stripe = (
            points[at] @ (camera.axes[0] - camera.axes[1]) * min(camera.scale / HATCH_PIXELS, 0.5 / patch.dot)
        )
        colours[at] = np.array(views.NOT_ASSESSED, np.uint8)[np.floor(stripe).astype(int) % 2]
    if scene.marks is not None and scene.result and (shown := views.marks_shown(scene, look.view)):
        marks = scene.marks[rows] * ~scene.result.labels[rows]
        for mark in shown:
            if not (mark == Mark.SUSPECT and views.outlines_suspects(scene, look.view)):
                colours[marks == mark] = views.MARKS[mark][1]
    if scene.excluded is not None:
        colours[scene.excluded[rows]] = views.EXCLUDED
    if scene.table is not None:
        colours[scene.table[rows]] = views.TABLE


def _brightness(scene: Scene, patch: Patch, camera: Camera, look: Look) -> Floats:
    """a + f n·v + s n·l + r tanh(g (n − m)·l), with v towards the eye and l across the screen to the light.

    n is the scan's normal and m the reference's, so the last term rakes every face of a curved part at once.
    """
    angle = np.radians(look.azimuth)
    light = np.sin(angle) * camera.axes[0] + np.cos(angle) * camera.axes[1]
    directions = np.array([camera.axes[2], light], np.float32)
    rows, relief = patch.rows, scene.surface.normals_at(patch.rows)
    shape = relief if patch.normals is None else patch.normals
    if scene.result and look.view == "reference":  # X has none of the scan's dents and noise
        smooth = scene.result.normals.take(rows, axis=0)
        shape = relief = np.where(smooth.any(axis=1, keepdims=True), smooth, relief)
    front, side = directions @ shape.T
    side *= np.sign(front)  # both sides are lit alike, so normals may point either way
    brightness: Floats = AMBIENT + FRONT_LIGHT * np.abs(front) + SIDE_LIGHT * side
    front, side = directions @ relief.T
    side *= np.sign(front)
    if scene.result is None:
        slope = side * BARE_SHARE * look.raking
    else:
        smooth_front, smooth_side = directions @ scene.result.normals.take(rows, axis=0).T
        slope = (side - smooth_side * np.sign(smooth_front)) * (smooth_front != 0)
        roughness = scene.result.facts.noise / scene.result.facts.spacing
        least, most = GAIN_RANGE
        slope *= max(1 if look.raking else least, USUAL_ROUGHNESS / max(roughness, USUAL_ROUGHNESS / most))
    brightness += RELIEF_LIGHT * np.tanh(RELIEF_GAIN[look.raking] * slope) * np.sqrt(np.abs(front))
    return brightness.clip(0)
