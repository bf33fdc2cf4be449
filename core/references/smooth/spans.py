"""The reference with chosen candidates taken out: their spans replace the finest patches."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rakelight.core.references.smooth.candidates.significance import CLEAR
from rakelight.core.references.smooth.fitting import Reference
from rakelight.core.references.smooth.patches.fit import offset
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.surface import Surface


@dataclass(frozen=True, eq=False)
class Spans:
    """Signs follow the sites' normals."""

    reference: Reference
    owner: Ints
    """Per site: the number of the candidate whose span is the reference there, or −1."""
    normals: Floats
    """Per site."""
    deviation: Floats
    """Per point of the surface."""


def span_candidates(surface: Surface, reference: Reference, chosen: Iterable[int]) -> Spans:
    """Where candidates overlap, regions win over margins, clear ones over faint, and then wide over narrow.

    The ring of a narrow defect inside a wide one is itself displaced.
    """
    candidates = reference.candidates
    order = sorted(
        chosen, key=lambda n: (min(candidates[n].pooled_significance, CLEAR), candidates[n].region.size)
    )
    owner = np.full(len(surface.sites), -1, np.int32)
    for number in order:
        owner[candidates[number].region.sites] = number
    for number in order:
        owner[candidates[number].region.core] = number
    deviation, normals = reference.deviation.copy(), reference.ground.normals.copy()
    for number in order:
        region = candidates[number].region
        sites = region.sites[owner[region.sites] == number]
        _span(surface.points, surface.start, surface.sites, sites, region.patch, deviation, normals)
    return Spans(reference, owner, normals, deviation)


@kernel
def _span(
    points: Floats,
    start: Ints,
    centres: Floats,
    sites: Ints,
    patch: Floats,
    deviation: Floats,
    normals: Floats,
) -> None:
    for site in sites:
        _, normals[site, 0], normals[site, 1], normals[site, 2] = offset(patch, centres, site)
        for i in range(start[site], start[site + 1]):
            deviation[i] = offset(patch, points, i)[0]
