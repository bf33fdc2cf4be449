"""What a scan shows besides the part: a table, things that are joined on, and things that lie loose."""

from typing import NamedTuple

import numpy as np

from rakelight.core.geometry.forms import largest_plane
from rakelight.core.nominal.model import Landing, Model, Placed
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.surface.links import components, quick_tree, widened
from rakelight.core.surface.surface import Surface

FAR = 0.15  # in radii of the part: no mark stands so high on an abrupt foot
ABRUPT = 0.75  # the cosine between the scan and the shape at such a foot; a dent fades out
FLAT, TABLE = 0.02, 0.1  # a table's thickness in radii of the part, and its least area beside the part's
STEEP = 0.3  # the cosine between two normals below which they are on different faces
SAME_VIEW_DISTANCE = 0.5  # the distance between unit normals, about 30°, that a scanner sees alike
CONTACT = 3.0  # in pitches: with a narrower gap, a scan does not show that two things are apart
SOUGHT = 3000  # sites among which the table is sought


class Surroundings(NamedTuple):
    """A row per site."""

    table: Bools
    loose: Bools
    """On something that neither touches the part nor stands for any of its surface, such as a clamp."""


def surroundings_of(surface: Surface, placed: Placed, landing: Landing, on: Bools) -> Surroundings:
    """`on` are the sites that lie on the model."""
    table, loose, model = np.zeros(len(on), bool), np.zeros(len(on), bool), placed.shape
    others = ~on & ((landing.offset > 0) | (not model.solid))
    tall = others & (landing.beyond | (np.abs(landing.offset) > FAR * placed.radius))
    if not (isinstance(model, Model) and tall.any() and on.any()):
        return Surroundings(table, loose)
    reach = CONTACT * max(surface.site_spacing, model.samples.pitch / placed.zoom)
    flats = np.flatnonzero(
        on & ~landing.aslant & (np.abs(np.vecdot(landing.normal, surface.normals)) > ABRUPT)
    )
    # The top of a boss whose walls gave no returns touches nothing, but hides a face that would show.
    hides = others & ~(landing.beyond | landing.aslant)
    hides &= np.abs(np.vecdot(landing.normal, surface.normals)) > STEEP
    hides[hides] = _within(
        landing.normal[hides], np.unique(landing.normal[flats].round(1), axis=0), SAME_VIEW_DISTANCE
    )
    feet = surface.sites[hides] - landing.offset[hides, None] * landing.normal[hides]
    hides[hides] = ~_within(feet, surface.sites[on], reach / 2)
    heights, standing = _over_table(surface, placed, model, np.flatnonzero(tall)), np.zeros(len(on), bool)
    if heights is not None and hides[tall & (level := heights < FLAT * placed.radius)].mean() < 0.5:
        table, tall = others & level, tall & (heights > FAR * placed.radius)
        standing = heights < FLAT * placed.radius + reach

    rows = np.flatnonzero(others & ~table)
    thing = components(surface.links, (others & ~table).astype(np.int32))[rows]
    touches = _within(surface.sites[rows], placed.back(model.samples.points), reach)
    apart = (np.bincount(thing, hides[rows] - 0.5) < 0) | (np.bincount(thing, standing[rows]) > 0)
    apart &= np.bincount(thing, touches) == 0
    loose[rows] = (apart & (np.bincount(thing, tall[rows]) > 0))[thing]
    # Its foot lies within the table's thickness.
    return Surroundings(table, loose | (widened(surface.links, loose, 2) & table))


def joined_on(
    surface: Surface, placed: Placed, off: Floats, on: Bools, cosine: Floats
) -> tuple[Bools, Floats]:
    """The sites of tall things that leave the shape abruptly, and the heights of those with a foot on it."""
    height = np.abs(off)
    number = components(
        surface.links, np.sign(np.maximum(off, 0) if placed.shape.solid else off).astype(np.int32)
    )
    foreign, extra, beside = np.zeros(len(off), bool), np.zeros(len(off)), widened(surface.links, on, 3)
    for each in np.unique(number[(height > FAR * placed.radius) & (number > 0)]):
        sites = np.flatnonzero(number == each)
        foot = sites[beside[sites]]
        if len(foot) and np.median(cosine[foot]) > ABRUPT:
            continue
        foreign[sites] = True
        if len(foot) and isinstance(placed.shape, Model):
            extra[sites] = height[sites].max()
    return foreign, extra


def _over_table(surface: Surface, placed: Placed, model: Model, sites: Ints) -> Floats | None:
    """Each site's height over a wide plane among `sites` that the model rises from, if there is one."""
    thick, left = FLAT * placed.radius, evenly(sites, SOUGHT)
    plane = largest_plane(surface.sites[left], thick / 2, np.random.default_rng(0))[0]
    heights, own = (plane.measured(each)[0] for each in (surface.sites, placed.back(model.samples.points)))
    heights, own = (each * np.sign(own.mean()) for each in (heights, own))
    wide = (
        surface.area[sites] @ (np.abs(heights[sites]) < thick) * placed.zoom**2 > TABLE * model.samples.area
    )
    return heights if wide and own.min() > -thick else None


def _within(points: Floats, others: Floats, reach: float) -> Bools:
    return quick_tree(others).query(points, distance_upper_bound=reach)[0] < reach  # type: ignore[no-any-return]
