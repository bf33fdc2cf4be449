"""The scan as triangles: a thinned copy to turn, and all that is in view at rest."""

from dataclasses import replace

import numpy as np

from rakelight.core.progress import Progress, silent
from rakelight.core.support.arrays import Ints
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.surface import Patch, Surface

MESH_POINTS = 300_000
"""Up to this many, a scan is meshed whole and once."""
FINE_POINTS = 1_000_000
"""The most that are drawn at rest. Zooming in on a larger scan brings up the others."""
UNSEEN_DOT = 2.5
"""Pixels. Smaller dots look like the mesh between them, and cost a fraction of it."""
MARGIN_IN_DOTS = 4
"""Beyond the view, so that the triangles that cross its border have all their corners."""


class Skin:
    """Of one scan. It keeps its last answers. All but `moving` are for the worker."""

    def __init__(self, surface: Surface) -> None:
        self.moving = surface.quick
        """What to draw while things move: dots, until `prepare` has joined them."""
        self._fine: tuple[Camera | None, Patch] | None = None

    def prepare(self, surface: Surface) -> Patch:
        if self.moving.faces is None:
            self.moving = _meshed(surface, surface.quick)
        return self.moving

    def fine(self, surface: Surface, camera: Camera, progress: Progress = silent) -> Patch:
        """What to draw at rest."""
        count = len(surface.scan)
        if surface.normal_rows is not None or len(surface.quick.rows) == count:
            return self.prepare(surface)
        seen_by = None if count <= MESH_POINTS else camera
        if self._fine is None or self._fine[0] is not seen_by:
            whole = Patch(np.arange(count), surface.dot)
            patch = _in_view(surface, camera, progress) if seen_by else _meshed(surface, whole)
            self._fine = seen_by, patch
        return self._fine[1]


def _in_view(surface: Surface, camera: Camera, progress: Progress) -> Patch:
    dot = surface.dot * camera.scale
    margin, (width, height) = MARGIN_IN_DOTS * dot, camera.size
    rows = surface.within(camera, -margin, -margin, width + margin, height + margin)
    if len(rows) <= (FINE_POINTS if dot > UNSEEN_DOT else MESH_POINTS):
        return _meshed(surface, Patch(rows, surface.dot), progress)
    share = min(1, FINE_POINTS / len(rows))
    return Patch(
        rows[np.random.default_rng(0).random(len(rows), np.float32) < share], surface.dot / np.sqrt(share)
    )


def _meshed(surface: Surface, patch: Patch, progress: Progress = silent) -> Patch:
    """With the file's own triangles, or its grid's, unless the patch is thinned or the scan has neither."""
    from rakelight.gui.viewer import meshing

    scan, rows = surface.scan, patch.rows
    if not len(rows):
        return patch
    points, normals = scan.points[rows] - surface.centre, surface.normals_at(rows)
    thinned = patch is surface.quick and len(rows) < len(scan)
    if scan.faces is not None and not thinned:
        faces = _among(scan.faces, rows, len(scan))
    elif scan.grid and not thinned:
        faces = meshing.grid_faces(points, scan.pixel_numbers()[rows], scan.grid[1])
    else:
        faces = meshing.cloud_faces(points, normals, progress)
    if not thinned:  # A thinned copy has lost the detail that the scan's own normals still show.
        normals = meshing.vertex_normals(points, faces, normals)
    return replace(patch, faces=faces, normals=normals)


def _among(faces: Ints, rows: Ints, count: int) -> Ints:
    """The faces whose corners are all among `rows`, by their places there."""
    places = np.full(count, -1, np.int32)
    places[rows] = np.arange(len(rows))
    faces = places[faces]
    return np.asarray(faces[faces.min(axis=1) >= 0])
