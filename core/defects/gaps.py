"""Holes in the scan, in its own unit."""

from rakelight.core.defects.defect import Gap
from rakelight.core.surface.loops import holes_of
from rakelight.core.surface.surface import Surface


def gaps_of(surface: Surface) -> tuple[Gap, ...]:
    """Widest first."""
    frame = surface.frame
    return tuple(
        Gap(surface.row_of_site[each.rim], frame.scale * each.width, frame.outward(each.centre))
        for each in holes_of(surface)
    )
