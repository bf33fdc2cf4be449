"""Bringing the edits of an earlier release onto the points that a file gives today.

Edits name the valid points by their number, and releases have differed over which records are valid.
The records themselves have kept their numbers.
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import compress, product
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.source import Source, file_hash
from rakelight.core.inspection.storing.anchors import Anchor
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.io import ReadOptions
from rakelight.core.io.reading import read_with_records
from rakelight.core.progress import silent
from rakelight.core.support.arrays import Ints


def migrated(source: Source, edits: Edits, record: Record) -> tuple[Source, Edits, Record]:
    """For today's reading of the file. If that cannot be had, they stay, and `Source.reopen` says why."""
    with suppress(RakelightError):
        if source.path and file_hash(source.path) == source.sha256:
            now, places = _read_today(source, source.path)
            if places is not None:
                return now, _moved(edits, places), _with_gauges_moved(record, places)
            if now.points == source.points:
                return now, edits, record
            if edits == Edits(nominal=edits.nominal) and not record.gauges:
                return now, replace(edits, numbers=()), record
    return source, edits, record


@lru_cache(4)
def _read_today(source: Source, path: Path) -> tuple[Source, Ints | None]:
    """With the present number of each former point, or −1, if they differ and can be matched.

    Options were once taken even if they contradicted the file, and ignored if they did not apply to it.
    """
    given, refusals = source.read, []
    bare = ReadOptions(unit=given.unit, no_data=given.no_data, override=True)
    for options in dict.fromkeys((given, given.changed(override=True), bare)):
        try:
            scan, records = read_with_records(path, options, silent)
        except RakelightError as error:
            refusals.append(error)
            continue
        now = source.model_copy(update={"read": options, "points": len(scan)})
        if len(scan) == source.points:
            return now, None
        place = np.full(len(records.points), -1)
        place[slice(None) if scan.source_rows is None else scan.source_rows] = np.arange(len(scan))
        (own, channels), disputed = records.channel, [each for each in records.disputed if each.any()]
        found = {}
        for chosen in product((False, True), repeat=len(disputed)):
            former = (place >= 0) ^ np.any([*compress(disputed, chosen), np.zeros(len(place), bool)], axis=0)
            if (count := int(former.sum())) == source.points:
                found[former.tobytes()] = place[former]
            elif count * channels == source.points:  # All the channels were taken for one surface.
                around = own * count, (channels - own - 1) * count
                found[former.tobytes()] = np.pad(place[former], around, constant_values=-1)
        return now, found.popitem()[1] if len(found) == 1 else None
    raise refusals[0]


def _moved(edits: Edits, places: Ints) -> Edits:
    """What named a record that holds no point is dropped with it."""

    def points(former: PointSet) -> PointSet:
        rows = places[former.mask(len(places))]
        return PointSet.of(rows[rows >= 0])

    def anchor(former: Anchor) -> Anchor:
        return tuple(row for row in places[list(former)].tolist() if row >= 0)

    sets = {name: points(each) for name, each in vars(edits).items() if isinstance(each, PointSet)}
    return replace(
        edits,
        **sets,  # type: ignore[arg-type]
        regroupings=tuple(replace(each, anchor=anchor(each.anchor)) for each in edits.regroupings),
        remarks=tuple(replace(each, anchor=anchor(each.anchor)) for each in edits.remarks),
        numbers=tuple(map(anchor, edits.numbers)),
    )


def _with_gauges_moved(record: Record, places: Ints) -> Record:
    """A gauge may hold a limit, so none is dropped: an end with no point goes to the nearest record."""
    kept = np.flatnonzero(places >= 0)

    def end(row: int) -> int:
        return int(places[kept[np.abs(kept - row).argmin()]])

    return record.changed(
        gauges=[each.changed(start=end(each.start), end=end(each.end)) for each in record.gauges]
    )
