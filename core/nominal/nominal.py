"""What the user says that the part should be."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from threading import RLock
from typing import Any, Literal, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.errors import RakelightError
from rakelight.core.estimates.lookalikes.bank import Donor, Others
from rakelight.core.nominal.good import GoodPart
from rakelight.core.nominal.mesh import Mesh
from rakelight.core.nominal.model import Model
from rakelight.core.nominal.sides import stated_outside
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan, as_scan
from rakelight.core.support.arrays import Floats, evenly
from rakelight.core.support.data_sets import is_data_set
from rakelight.core.surface.building import surface_of
from rakelight.core.surface.facets import facets_of, is_drawn
from rakelight.core.surface.inspected import inspected
from rakelight.core.surface.intake import height_stretch
from rakelight.core.surface.outside import outside
from rakelight.core.surface.surface import Surface

MOST_PARTS = 50
MOST_DONORS = 14  # enough views to cover a part from all sides; time grows with their number
LISTED = 1500  # patches of each width that each of them offers
STAGE = "Preparing the nominal"
IN_LINE = 0.02  # width over length of picked points that leave a turn about their line open
STRETCHED = "heights are far larger than its pixel pitch allows. Set its height scale and pitch."

T = TypeVar("T")

_preparing = RLock()


@dataclass(frozen=True, eq=False)
class Zone:
    """A region that is marked on the nominal, as balls in the coordinates of its first part."""

    kind: Literal["excluded", "design"]
    centres: Floats
    radius: float
    depth: float = 0.0
    """Of design: how far from the nominal it may lie."""


class Nominal:
    """Good parts or a CAD mesh, prepared on first use and then kept for any number of scans.

    If they are not `trusted`, the parts are a lot: nobody knows which are good.
    """

    def __init__(self, parts: "Parts", zones: Sequence[Zone] = (), *, trusted: bool = True) -> None:
        self.parts, self.trusted = _scans(parts, MOST_PARTS if trusted else None), trusted
        self.bank = self.bank_rows(len(self.parts))
        """The parts that look-alikes are taken from."""
        self.given = self.parts  # in a copy of a lot, another form of a scan may stand in for it
        self.zones = tuple(zones)
        self.pairs: tuple[Floats, Floats] | None = None
        self._models: list[Model] = []
        self._prepared: dict[str, Any] = {}

    @staticmethod
    def bank_rows(count: int) -> list[int]:
        """Of so many parts, those that look-alikes are taken from: they are spread through the lot."""
        rows: list[int] = evenly(np.arange(count), MOST_DONORS).tolist()
        return rows

    def prepared(self, name: str, work: Callable[[], T]) -> T:
        """What `work` gives, which is done only once."""
        with _preparing:
            if name not in self._prepared:
                self._prepared[name] = work()
        return cast(T, self._prepared[name])

    def donors(self, progress: Progress = silent) -> dict[int, Donor]:
        """By their number. A part of a lot that cannot be used spoils no other."""

        def work() -> dict[int, Donor]:
            found = {}
            for done, n in enumerate(self.bank):
                progress(STAGE, done / len(self.bank))
                try:
                    found[n] = _donor(self.parts[n])
                except RakelightError as error:
                    if self.trusted:
                        raise self._unusable(n, error) from error
            return found

        return self.prepared("donors", work)

    def others(self, scan: Scan, surface: Surface, progress: Progress = silent) -> Others:
        """The donors for a scan, in the unit of its `surface`. In a lot, it is not among them itself."""
        donors = []
        for n, donor in self.donors(progress).items():
            part = self.parts[n]
            if self.trusted or not np.array_equal(part.points, scan.points):
                factor = (
                    MILLIMETRES_PER_UNIT[part.unit] / MILLIMETRES_PER_UNIT[scan.unit]
                    if part.unit and scan.unit
                    else 1
                )
                donors.append((donor, surface.frame.scale / donor.surface.frame.scale / factor))
        if not donors:
            raise RakelightError("The lot has no other usable scan to compare this one with.")
        return Others(tuple(donors), self.trusted)

    def trusting(self, numbers: list[int]) -> "Nominal":
        """Some of the parts, as good ones to align with. Each is prepared only once."""
        some = Nominal([self.given[n] for n in numbers])
        some._models = [self.prepared(f"model {n}", partial(_model, self.given[n], silent)) for n in numbers]
        return some

    def without(self, scan: Scan) -> Self:
        """The good parts other than `scan`, which would agree with itself whatever damage it has."""
        others = [each for each in self.parts if not np.array_equal(each.points, scan.points)]
        if len(others) == len(self.parts):
            return self
        if not others or (others[0] is not self.parts[0] and (self.zones or self.pairs)):
            raise RakelightError("A scan cannot be judged against itself. Give another good part.")
        return self.prepared(
            f"without {[each in others for each in self.parts]}", lambda: type(self)(others, self.zones)
        )

    def _unusable(self, number: int, error: RakelightError) -> RakelightError:
        return RakelightError(f"The nominal, {self.name_of(number)}, cannot be used. {error}")

    def marked(self, zones: Sequence[Zone]) -> Self:
        """The same nominal with other zones."""
        other = copy.copy(self)
        other.zones = tuple(zones)
        return other

    def paired(self, on_scan: ArrayLike, on_nominal: ArrayLike) -> Self:
        """The same, aligned from three or more points of one scan and their places on the first part."""
        other = copy.copy(self)
        other.pairs = checked_pairs(on_scan, on_nominal)
        return other

    def models(self, progress: Progress = silent) -> list[Model]:
        """One for each part. A lot is never aligned, and has none."""
        if not self.trusted:
            return []
        with _preparing:
            for n in range(len(self._models), count := len(self.parts)):
                step = portion(progress, n / count, (n + 1) / count)
                try:
                    self._models.append(_model(self.parts[n], step))
                except RakelightError as error:
                    raise self._unusable(n, error) from error
        return self._models

    def name_of(self, number: int) -> str:
        path = self.parts[number].path
        return path.name if path else f"part {number + 1}"


Parts = Scan | ArrayLike | Sequence[Scan | ArrayLike]


def as_nominal(given: Nominal | Parts | None) -> Nominal | None:
    return given if given is None or isinstance(given, Nominal) else Nominal(given)


def checked_pairs(on_scan: ArrayLike, on_nominal: ArrayLike) -> tuple[Floats, Floats]:
    """Points that fix a pose."""
    pairs = as_scan(on_scan).points, as_scan(on_nominal).points
    if len(pairs[0]) != len(pairs[1]) or len(pairs[0]) < 3:
        raise RakelightError("Pick three points on the scan, and the same three on the nominal.")
    for points in pairs:
        sizes = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
        if sizes[1] <= IN_LINE * sizes[0]:
            raise RakelightError("The picked points lie on one line. Pick three that are far apart.")
    return pairs


def _scans(parts: Parts, most: int | None) -> tuple[Scan, ...]:
    several = isinstance(parts, list | tuple) and all(
        isinstance(each, Scan) or is_data_set(each) or np.ndim(each) != 1 for each in parts[:1]
    )
    scans = tuple(as_scan(each) for each in (parts if several else [parts]))  # type: ignore[union-attr,arg-type]
    if not 0 < len(scans) <= (most or len(scans)):
        raise RakelightError(f"A nominal is from 1 to {MOST_PARTS} parts, not {len(scans)}.")
    return scans


def _donor(part: Scan) -> Donor:
    if height_stretch(part) != 1:
        raise RakelightError(f"Its {STRETCHED}")
    part = inspected(part).scan
    surface = surface_of(part)
    return Donor.of(surface, outside(surface, part)[0], LISTED)


def _model(part: Scan, progress: Progress) -> Model:
    def preparing(_: str, done: float) -> None:
        progress(STAGE, done)

    preparing("", 0)
    if part.faces is not None and len(part.faces):
        drawn = is_drawn(part.points, facets_of(part.points, part.faces))
        table = np.zeros(len(part), bool) if drawn else inspected(part).table
        return Mesh(part.points, part.faces[~table[part.faces].any(axis=1)])
    if height_stretch(part) != 1:
        raise RakelightError(f"Its {STRETCHED}")
    part = inspected(part).scan
    surface = surface_of(part, preparing)
    return GoodPart(surface, stated_outside(surface, part))
