"""Every place against the look-alikes of the patches that cover it."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.estimates.lookalikes.calibration import fitted_sigma, scanner_causes
from rakelight.core.estimates.lookalikes.laying import Bank, Poses, Prediction, side_by_side
from rakelight.core.estimates.lookalikes.patches import RADIUS, patches_at
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import THREADS
from rakelight.core.surface.links import averaged, quick_tree

LEVELS = (2, 1)  # of the patches' members. Narrower patches follow damage, and wider ones have no like
TRIED, KEPT = 12, 5  # look-alikes of a patch
COVERING = 3  # patches that predict a site
BESIDE = 4  # neighbouring patches whose motions a patch tries too
FINEST = 0.03  # in pitches: sites do not describe a curved surface more closely


@dataclass(frozen=True, eq=False)
class Sweep:
    """With patches of one width. Arrays have a row per site, and signs point out of the part."""

    poses: Poses
    patch: Ints
    """The nearest."""
    known: Bools
    offset: Floats
    normal: Floats
    scatter: Floats
    """How far single sites are missed at comparable places."""
    on_other_scans: Floats
    """The share of a site's look-alikes that lie on other scans."""


def sweeps(bank: Bank, wanted: Bools) -> list[Sweep]:
    """The widest first, since its motions are worth a try for narrower patches."""
    found: list[Sweep] = []
    causes = scanner_causes(bank.surface)
    for level in LEVELS:
        poses, patch, predicted = _laid(bank, wanted, level, found[-1] if found else None)
        found.append(_calibrated(bank, wanted, poses, patch, predicted, causes))
    return found


def _laid(bank: Bank, wanted: Bools, level: int, wider: Sweep | None) -> tuple[Poses, Ints, Prediction]:
    surface, pitch, cells = bank.surface, bank.surface.site_spacing, bank.surface.level(level + 2)
    radius, sites = RADIUS * 2**level * pitch, np.flatnonzero(wanted)
    patches = patches_at(surface, cells.sites[np.unique(cells.cell[sites])], radius)
    members, count = patches.members, len(patches.sites)
    places = patches.origins, np.full(count, radius)
    poses = bank.alike(patches, radius, TRIED, 1.2 * places[1])
    poses = bank.fitted(poses, members[:, ::3], np.geomspace(radius / 8, pitch / 2, 3), *places)
    tree = quick_tree(surface.sites[patches.sites])
    beside = tree.query(tree.data, BESIDE + 1)[1][:, 1:] % count
    borrowed = [poses.take(np.s_[each, :2]) for each in beside.T]
    borrowed += [wider.poses.take(np.s_[wider.patch[patches.sites], :3])] if wider else []
    poses = side_by_side(poses.take(np.s_[:, :KEPT]), *borrowed)
    poses = bank.fitted(poses, members[:, 1::3], pitch * np.array([0.6, 0.4]), *places)
    poses = bank.fitted(poses.take(np.s_[:, : KEPT + 1]), members, pitch * np.array([0.4, 0.3]), *places)
    poses = poses.take(np.s_[:, :KEPT])
    distances, covering = tree.query(surface.sites[sites], COVERING, workers=THREADS)
    patch = np.zeros(len(wanted), int)
    patch[sites], nearness = covering[:, 0], np.maximum(1 - (distances / radius) ** 2, 0) ** 2
    return poses, patch, bank.predicted(poses, sites, covering % count, nearness)


def _calibrated(
    bank: Bank, wanted: Bools, poses: Poses, patch: Ints, predicted: Prediction, causes: list[Floats]
) -> Sweep:
    surface, known = bank.surface, wanted.copy()
    known[wanted] = found = np.isfinite(predicted.offset)
    offset, thickness, on_other_scans = np.zeros((3, len(known)))
    normal = surface.normals.copy()
    offset[known], normal[known] = predicted.offset[found], predicted.normal[found]
    thickness[known], on_other_scans[known] = predicted.thickness[found], predicted.on_other_scans[found]
    thickness[:] = averaged(surface.links, thickness, known * 1.0, 2)
    floor = max(FINEST * surface.site_spacing, surface.floor)
    scatter = fitted_sigma(offset, [*causes, thickness], known, floor)
    return Sweep(poses, patch, known, offset, normal, scatter, on_other_scans)
