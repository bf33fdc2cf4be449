"""Holes in the scan, in its own unit."""

from rakelight.core.defects.defect import Gap
from rakelight.core.surface.loops import holes_of
from rakelight.core.surface.surface import Surface


def gaps_of(surface: Surface) -> tuple[Gap, ...]:
    """Widest first."""
    frame = surface.frame
    return tuple(
        Gap(surface.row_of_site[rim], frame.scale * width, frame.outward(centre))
        for rim, centre, width in holes_of(surface)
    )
