"""What the user says that the part should be."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.errors import RakelightError
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.references.nominal.good import GoodPart
from rakelight.core.references.nominal.mesh import Mesh
from rakelight.core.references.nominal.model import Model
from rakelight.core.references.nominal.sides import stated_outside
from rakelight.core.scan import Scan, as_scan
from rakelight.core.support.arrays import Floats
from rakelight.core.support.data_sets import is_data_set
from rakelight.core.surface.building import build_surface
from rakelight.core.surface.intake import height_stretch

MOST_PARTS = 50
IN_LINE = 0.02  # width over length of picked points that leave a turn about their line open
STRETCHED = "heights are far larger than its pixel pitch allows. Set its height scale and pitch."

_preparing = Lock()


@dataclass(frozen=True, eq=False)
class Zone:
    """A region that is marked on the nominal, as balls in the coordinates of its first part."""

    kind: Literal["excluded", "design"]
    centres: Floats
    radius: float
    depth: float = 0.0
    """Of design: how far from the nominal it may lie."""


class Nominal:
    """Good parts or a CAD mesh, prepared on first use and then kept for any number of scans."""

    def __init__(self, parts: "Parts", zones: Sequence[Zone] = ()) -> None:
        self.parts = _scans(parts)
        self.zones = tuple(zones)
        self.pairs: tuple[Floats, Floats] | None = None
        self._models: list[Model] = []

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
        """One for each part."""
        with _preparing:
            for n in range(len(self._models), count := len(self.parts)):
                step = portion(progress, n / count, (n + 1) / count)
                try:
                    self._models.append(_model(self.parts[n], step))
                except RakelightError as error:
                    raise RakelightError(
                        f"The nominal, {self.name_of(n)}, cannot be used. {error}"
                    ) from error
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


def _scans(parts: Parts) -> tuple[Scan, ...]:
    several = isinstance(parts, list | tuple) and all(
        isinstance(each, Scan) or is_data_set(each) or np.ndim(each) != 1 for each in parts[:1]
    )
    scans = tuple(as_scan(each) for each in (parts if several else [parts]))  # type: ignore[union-attr,arg-type]
    if not 0 < len(scans) <= MOST_PARTS:
        raise RakelightError(f"A nominal is from 1 to {MOST_PARTS} parts, not {len(scans)}.")
    return scans


def _model(part: Scan, progress: Progress) -> Model:
    def preparing(_: str, done: float) -> None:
        progress("Preparing the nominal", done)

    preparing("", 0)
    if part.faces is not None and len(part.faces):
        return Mesh(part.points, part.faces)
    if height_stretch(part) != 1:
        raise RakelightError(f"Its {STRETCHED}")
    surface = build_surface(part.points, preparing)
    return GoodPart(surface, stated_outside(surface, part))
