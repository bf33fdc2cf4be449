"""What a person said of the vertices of a mesh, as said of its samples."""

from dataclasses import replace

from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.storing.anchors import Anchor
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.result import Sampled


def edits_on(sampled: Sampled, edits: Edits) -> Edits:
    stand_ins = sampled.stand_ins()
    count = len(stand_ins.sample)

    def corrected(points: PointSet) -> PointSet:
        return PointSet.of(stand_ins.samples_at(points.mask(count))) if points else points

    def anchor(rows: Anchor) -> Anchor:
        return tuple(row for row in stand_ins.sample[list(rows)].tolist() if row >= 0)

    spared = stand_ins.sample[edits.spared.mask(count)]
    return replace(
        edits,
        excluded=PointSet.of(edits.excluded.mask(count)[sampled.owner]),
        sound=PointSet.of(edits.sound.mask(count)[sampled.owner]),
        painted=corrected(edits.painted),
        erased=corrected(edits.erased),
        rejected=corrected(edits.rejected),
        confirmed=corrected(edits.confirmed),
        spared=PointSet.of(spared[spared >= 0]),
        regroupings=tuple(replace(each, anchor=anchor(each.anchor)) for each in edits.regroupings),
        remarks=tuple(replace(each, anchor=anchor(each.anchor)) for each in edits.remarks),
        numbers=tuple(map(anchor, edits.numbers)),
    )
