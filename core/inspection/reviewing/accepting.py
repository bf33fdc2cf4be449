"""Accepting a reviewed part as a master: a good part that the others are compared with."""

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.measuring.table_plane import excluded_table
from rakelight.core.inspection.nominal_source import NominalFile, NominalSource
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.marking import excluded_zones, surroundings
from rakelight.core.inspection.source import Source
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan

MARGIN = 1.5
"""Around the region to inspect, in limits on depth: a bump on its side still shows to be over the limit."""
DAMAGED = "A master must be free of defects, or the same damage would pass on other parts."
UNSEEN = (
    "This part has excluded surface that the recipe inspects, so damage there would become design. "
    "Include it, or choose Nominal → Keep the marked regions for every part."
)


def undecided(findings: Findings) -> list[Item]:
    """The marks that a person must call design before the part can be a master."""
    return [
        item
        for item in findings.items
        if item.state == "defect" or (item.state == "suspect" and item.outcome != "pass")
    ]


def accepted(recipe: Recipe, scan: Scan, source: Source, findings: Findings) -> Recipe:
    """The recipe with this part among its masters. The first also gives the table and the region to inspect.

    Dismissed marks are design because the master has them. They get no allowance beyond that, which would
    hide damage on top of them.
    """
    if source.path is None:
        raise RakelightError("A master needs a file, and a generated sample has none.")
    if findings.result.defects or undecided(findings):
        raise RakelightError(DAMAGED)
    part, fit = NominalFile(path=source.path, sha256=source.sha256, read=source.read), findings.result.fit
    nominal = recipe.nominal if recipe.nominal and recipe.nominal.trusted else NominalSource(parts=(part,))
    table = excluded_table(scan, findings.edits.excluded)
    region = findings.edits.excluded.mask(len(scan)) & ~table
    hashes, parts, zones = [each.sha256 for each in nominal.parts], nominal.parts, nominal.zones
    if hashes[0] == part.sha256:
        spacing, kept = findings.result.facts.spacing, scan.points[~findings.excluded]
        deepest = max(limits.max_depth_mm or 0 for limits in findings.tolerances.every_kind)
        margin = MARGIN * max(deepest / MILLIMETRES_PER_UNIT[findings.unit or "mm"], spacing)
        own = *excluded_zones(scan.points, region, spacing), *surroundings(kept, scan.points[region], margin)
        zones = tuple(dict.fromkeys((*zones, *own)))
    elif (region & ~fit.excluded if fit and fit.excluded is not None else region).any():
        raise RakelightError(UNSEEN)
    elif fit and part.sha256 not in hashes:  # Without a fit, it is a copy of the only master.
        parts = (*parts, part)
    removed = bool(table.any()) or nominal.exclude_table
    return recipe.model_copy(
        update={
            "exclude_table": removed or recipe.exclude_table,
            "settings": recipe.settings.changed(form=None),
            "nominal": NominalSource(parts=parts, exclude_table=removed, zones=zones),
        }
    )
