"""Generated scans of parts whose defects are known exactly, in millimetres."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Kind
from rakelight.core.errors import RakelightError
from rakelight.core.samples.camera import camera_errors
from rakelight.core.samples.mesh import decimated
from rakelight.core.samples.parts import PARTS, Part
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats, Ints

SAMPLES = {name: part.title for name, part in PARTS.items()}
FIRST_SAMPLE = next(iter(SAMPLES))
DEFAULT_POINTS = 60_000
FEWEST_POINTS, MOST_POINTS = 100, 50_000_000

LABEL_FIELD = "true_label"
"""1 for a defect, 0 for sound surface, and -1, which is not scored, for the faint rim between them."""
DEFECT_FROM, SOUND_BELOW = 3.0, 0.5
"""How far the surface moved, in noise deviations."""
CHUNK = 200_000
"""Points made at a time, so that ten million need little more memory than their result."""


@dataclass(frozen=True, eq=False)
class TrueDefect:
    """A defect as it was made. Length and width reach to where it has faded out entirely."""

    kind: Kind
    depth: float
    length: float
    width: float
    position: Floats
    """Its middle, on the undamaged surface."""
    indices: Ints
    """Its points with a true label of 1. A coarse scan may miss a small defect altogether."""


@dataclass(frozen=True, eq=False)
class Generated:
    """A sample and the truth about it."""

    scan: Scan
    defects: tuple[TrueDefect, ...]
    deviation: Floats
    """How far the defects moved each point outwards."""
    noise: float


def sample(
    name: str = FIRST_SAMPLE, points: int = DEFAULT_POINTS, seed: int = 0, *, defects: bool = True
) -> Scan:
    """A scan of one of `SAMPLES`. Without `defects` it is the same scan of the undamaged part."""
    return generate(name, points, seed, defects=defects).scan


def generate(
    name: str = FIRST_SAMPLE, points: int = DEFAULT_POINTS, seed: int = 0, *, defects: bool = True
) -> Generated:
    """What `sample` gives, with the truth about it."""
    if name not in PARTS:
        raise RakelightError(f"There is no sample called {name!r}: choose from {', '.join(SAMPLES)}.")
    if not FEWEST_POINTS <= points <= MOST_POINTS:
        raise RakelightError(f"A sample has {FEWEST_POINTS} to {MOST_POINTS:,} points, not {points:,}.")
    part = PARTS[name]
    cloud, deviation, owner, triangles = _scanned(part, points, seed, defects)
    moved = np.abs(deviation) / part.noise
    labels = (moved >= DEFECT_FROM).astype(np.int8)
    labels[(moved >= SOUND_BELOW) & (moved < DEFECT_FROM)] = -1
    truth = tuple(
        TrueDefect(
            flaw.kind,
            flaw.depth,
            length=flaw.run + flaw.width,
            width=flaw.width,
            position=part.faces[flaw.face].at(*np.array(flaw.at, float))[0],
            indices=np.flatnonzero((owner == number) & (labels == 1)),
        )
        for number, flaw in enumerate(part.flaws if defects else (), 1)
    )
    viewpoint = None if part.viewpoint is None else np.array(part.viewpoint, float)
    scan = Scan(cloud, {LABEL_FIELD: labels}, unit="mm", faces=triangles, viewpoint=viewpoint)
    return Generated(scan, truth, deviation, part.noise)


def _scanned(part: Part, count: int, seed: int, defects: bool) -> tuple[Floats, Floats, Ints, Ints | None]:
    """The points, how far a flaw moved each, the number of that flaw, and any triangles."""
    cloud, deviation, owner = np.empty((count, 3)), np.zeros(count, np.float32), np.zeros(count, np.int8)
    rng, triangles = np.random.default_rng(seed), None
    areas = np.cumsum([0, *(face.area for face in part.faces)])
    if part.table_noise:
        areas[-1] -= part.faces[-1].area / 2
    bounds = np.round(count * areas / areas[-1]).astype(int)
    for face, first, last in zip(part.faces, bounds[:-1], bounds[1:], strict=True):
        if part.meshed:
            u, v, triangles = decimated(face, part.flaws, count, rng)
        else:
            u, v = face.spread(last - first, rng)
        for start in range(0, last - first, CHUNK):
            points, normals = face.at(u[start : start + CHUNK], v[start : start + CHUNK])
            rows = slice(first + start, first + start + len(points))
            for number, flaw in enumerate(part.flaws, 1):
                if defects and face is part.faces[flaw.face]:
                    height = flaw.height(face, points)
                    deviation[rows] += height
                    owner[rows][height != 0] = number
            lift = deviation[rows] / np.linalg.norm(normals, axis=1)
            cloud[rows] = rng.normal(points + lift[:, None] * normals, part.noise / (5 if part.camera else 1))
            if part.camera:
                cloud[rows, 2] += part.noise * camera_errors(points, normals, seed)
            if part.table_noise and face is part.faces[-1]:
                cloud[rows, 2] += rng.normal(0, part.table_noise, len(points))
    return cloud, deviation, owner, triangles
