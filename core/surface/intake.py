"""Scans that cannot be taken as they are: drawn meshes, curves, far-flung pieces and stretched heights."""

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.errors import RakelightError
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.density import BLOB, LINE
from rakelight.core.surface.facets import facets_of, is_drawn
from rakelight.core.surface.normals import tangent_planes

SAMPLE = 200_000  # pixels
STEEP, GENTLE = 1.0, 0.07  # slopes between pixels: no scanner measures most of a surface at 45°
FEWEST_POINTS = 200  # two patches' worth: with fewer there is no surrounding surface to judge by
PROBED = 4000  # points that show a scan's layout
REACH = 3e4  # spacings of those points from the middle, at which float32 rounds by a scanner's noise
STRETCH_OF_CURVE = 10  # a tenth of a ring is still nearly straight, and a tenth of a line scan is not
EXACTLY_FLAT = 1e-6  # thickness over length that only rounding gives
DRAWN = (
    "Most of this mesh is large and exactly flat triangles, as in a CAD model, "
    "so there is no measured surface to inspect."
)


def require_scanned(scan: Scan) -> None:
    """Refuse a mesh that was drawn, and not measured."""
    if scan.faces is not None and is_drawn(scan.points, facets_of(scan.points, scan.faces)):
        raise RakelightError(DRAWN)


def require_together(points: Floats) -> None:
    """Refuse surface that lies so far from the rest that one frame in float32 would lose its shape.

    Wild points lie as far from each other as from the part, and markers for no data have one height.
    """
    probed = _probed(points)
    reach = REACH * _spacing(probed)
    if not reach or points.max() - points.min() <= reach:
        return
    middle = np.median(probed, axis=0)
    far = points[np.abs(points - middle).max(axis=1) > reach]
    if len(probed := _probed(far)) >= FEWEST_POINTS and np.ptp(probed, axis=0).all():
        distance = float(np.median(np.abs(probed - middle).max(axis=1)))
        if distance > REACH * _spacing(probed):
            raise RakelightError(
                "The scan is in pieces that lie too far apart to be measured together: "
                "exclude all but one, or save each as a scan of its own."
            )


def require_area(sites: Floats, variances: Floats) -> None:
    """Refuse sites that follow curves. `variances` are those of each site's neighbours, least first.

    A wire or a seam is a curve too from afar, but a sheet from close by. So is the noise of a profile,
    within the profile's plane; then, unlike any scanned surface, the whole is exactly flat.
    """
    probed = sites[:: 1 + len(sites) // PROBED]
    near = cKDTree(probed).query(probed[:: 1 + len(probed) // 100], max(len(probed) // STRETCH_OF_CURVE, 3))[
        1
    ]
    _, width, length = tangent_planes(probed, near)[1].T
    if np.mean(width < LINE * length) < 0.5:
        return
    least, middle, most = variances.T
    thickness, _, size = np.linalg.eigvalsh(np.cov(probed.T))
    if np.mean((middle > LINE * most) & (least < BLOB * middle)) < 0.5 or thickness < EXACTLY_FLAT**2 * size:
        raise RakelightError(
            "The points follow a curve, as a single profile does, so there is no surface to inspect."
        )


def _probed(points: Floats) -> Floats:
    """Distinct points, drawn at random so that no stride falls in step with a grid."""
    rows = (
        np.random.default_rng(0).integers(len(points), size=PROBED) if len(points) > PROBED else slice(None)
    )
    return np.unique(points[rows], axis=0)


def _spacing(points: Floats) -> float:
    return float(np.median(cKDTree(points).query(points, 2)[0][:, 1])) if len(points) > 1 else 0.0


def height_stretch(scan: Scan) -> float:
    """What to divide a height map's heights by, if they are too large for its pitch to be a surface."""
    if not scan.height_map:
        return 1.0
    step = 1 + len(scan) // SAMPLE
    run, _, rise = np.abs(scan.points[1::step] - scan.points[:-1:step]).T
    slope = float(np.quantile(rise[run > 0] / run[run > 0], 0.6)) if run.any() else 0.0
    return slope / GENTLE if slope > STEEP else 1.0
