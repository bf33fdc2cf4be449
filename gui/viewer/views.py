"""The ways to colour a scan. Hues are told apart with any common kind of colour blindness."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyvista as pv

from rakelight.core.inspection.judging.items import Mark
from rakelight.core.report.wording import design_groups
from rakelight.core.result import Result
from rakelight.core.support.arrays import Array, Floats, Ints
from rakelight.gui.viewer.scene import Scene

Colour = tuple[int, int, int]

SOUND: Colour = (205, 211, 218)
DEFECT: Colour = (255, 106, 19)
PAINTED: Colour = (186, 28, 52)
SELECTED: Colour = (61, 139, 234)
MARKS: dict[Mark, tuple[str, Colour]] = {
    Mark.SUSPECT: ("Suspect", (255, 214, 46)),
    Mark.GAP: ("Edge of missing data", (0, 160, 150)),
    Mark.STRAY: ("Stray", (150, 130, 110)),
}
GROUPS: tuple[Colour, ...] = ((70, 160, 235), (20, 80, 175), (120, 215, 190), (205, 135, 185))
"""Of features taken as design. The last serves for all further groups."""
HIT: Colour = (0, 178, 130)
MISS: Colour = (30, 100, 235)
UNJUDGED: Colour = (176, 168, 156)
"""Before there is a result. Like all surface that was not assessed, it is not the colour of sound."""
NOT_ASSESSED: tuple[Colour, Colour] = ((128, 104, 184), (170, 152, 214))
"""Hatched, so that no colour scale can be taken for it."""
EXCLUDED: Colour = (104, 110, 120)
TABLE: Colour = (92, 84, 78)

DIVERGING = np.array(pv.LookupTable("RdBu_r").values[:, :3])
SEQUENTIAL = np.array(pv.LookupTable("Reds").values[:, :3])
DEPTHS = np.array(pv.LookupTable("Blues").values[:, :3])
"""No scale holds the yellow of suspects."""
RANGE_IN_DETECTABLE = 4
"""The scale of the detectable depth reaches this many times the typical one."""
RANGE_IN_LAMBDA = 3
RANGE_IN_NOISE = 3


@dataclass(frozen=True, eq=False)
class Ramp:
    """A colour scale."""

    title: str
    low: float
    high: float
    table: Array
    lengths: bool = False
    """Whether its values are in the scan's unit."""
    ticks: tuple[float, ...] = ()
    """If not just its ends."""

    def __call__(self, values: Floats) -> Array:
        steps = (values - self.low) * (len(self.table) / (self.high - self.low))
        return self.table.take(steps.clip(0, len(self.table) - 1).astype(np.uint8), axis=0)


@dataclass(frozen=True, eq=False)
class Colouring:
    """Colours for any rows of a scan, and their legend."""

    colours: Callable[[Ints], Array]
    swatches: tuple[tuple[str, Colour], ...] = ()
    ramp: Ramp | None = None


def _classes(swatches: dict[str, Colour], classify: Callable[[Ints], Array]) -> Colouring:
    table = np.array(list(swatches.values()), np.uint8)
    return Colouring(lambda rows: table.take(classify(rows), axis=0), tuple(swatches.items()))


def _labels(scene: Scene, result: Result) -> Colouring:
    labels, manual = result.labels.view(np.uint8), result.manual
    if manual is None or not (manual & result.labels).any():
        return _classes({"Sound": SOUND, "Defect": DEFECT}, labels.take)
    swatches = {"Sound": SOUND, "Defect": DEFECT, "Set by hand": PAINTED}
    return _classes(swatches, lambda rows: labels[rows] << manual[rows])


def deviation_ramp(scene: Scene) -> Ramp:
    scale, steps = scene.colours, len(DIVERGING)
    levels = scale.levels(scale.reach * (2 * (np.arange(steps) + 0.5) / steps - 1))
    table = DIVERGING[np.round((levels + 1) / 2 * (steps - 1)).astype(int)]
    return Ramp("Deviation", -scale.reach, scale.reach, table, lengths=True, ticks=tuple(scale.ticks))


def _deviation(scene: Scene, result: Result) -> Colouring:
    ramp = deviation_ramp(scene)
    return Colouring(lambda rows: ramp(result.deviation[rows]), ramp=ramp)


def _fine_ramp(title: str, scene: Scene, result: Result) -> Ramp:
    reach = scene.colour_range or float(f"{RANGE_IN_NOISE * result.facts.noise:.1e}") or 1.0
    return Ramp(title, -reach, reach, DIVERGING, lengths=True)


def _reference(scene: Scene, result: Result) -> Colouring:
    ramp = _fine_ramp("Waves of X", scene, result)
    return Colouring(lambda rows: ramp(result.waviness[rows]), ramp=ramp)


def _anomaly(scene: Scene, result: Result) -> Colouring:
    ramp = replace(deviation_ramp(scene), title="Anomaly A")
    return Colouring(lambda rows: ramp(result.anomaly[rows]), ramp=ramp)


def _noise(scene: Scene, result: Result) -> Colouring:
    ramp = _fine_ramp("Residual E", scene, result)
    return Colouring(lambda rows: ramp(result.deviation[rows] - result.anomaly[rows]), ramp=ramp)


def _detectable(scene: Scene, result: Result) -> Colouring:
    highest = float(f"{RANGE_IN_DETECTABLE * result.facts.detectable_depth:.0e}") or 1.0
    ramp = Ramp("Detectable from", 0, highest, DEPTHS, lengths=True)
    return Colouring(lambda rows: ramp(result.detectable[rows]), ramp=ramp)


def _design(scene: Scene, result: Result) -> Colouring:
    if (findings := scene.findings) is None or (marks := scene.marks) is None:
        return _labels(scene, result)
    names = [f"G{group}: {words}" for group, words in design_groups(findings).items()]
    if len(names) > len(GROUPS):
        names[len(GROUPS) - 1 :] = ["Others"]
    swatches = {"Defect": DEFECT, "Sound": SOUND} | dict(zip(names, GROUPS, strict=False))

    def classify(rows: Ints) -> Array:
        group = marks[rows].astype(int) - Mark.DESIGN
        return np.where(result.labels[rows], 0, 2 + group.clip(-1, len(names) - 1))

    return _classes(swatches, classify)


def _score(scene: Scene, result: Result) -> Colouring:
    if result.settings.framework == "latent":
        ramp = Ramp("Posterior", 0, 1, SEQUENTIAL)
    else:
        ramp = Ramp("Score", 0, round(RANGE_IN_LAMBDA * (result.automatic.lam or 1)), SEQUENTIAL)
    return Colouring(lambda rows: ramp(result.scores[rows]), ramp=ramp)


def _surface(scene: Scene, result: Result) -> Colouring:
    return _plain(SOUND)


def _own(scene: Scene, result: Result) -> Colouring:
    own = scene.own_colours
    return _plain(SOUND) if own is None else Colouring(lambda rows: own.take(rows, axis=0))


def _truth(scene: Scene, result: Result) -> Colouring:
    truth = scene.truth
    if truth is None:
        return _labels(scene, result)
    swatches = {"Sound": SOUND, "False alarm": DEFECT, "Miss": MISS, "Hit": HIT}
    swatches["Not scored"] = UNJUDGED
    return _classes(
        swatches, lambda rows: np.where(truth[rows] < 0, 4, 2 * truth[rows] + result.labels[rows])
    )


def _plain(colour: Colour) -> Colouring:
    return Colouring(lambda rows: np.tile(np.array(colour, np.uint8), (len(rows), 1)))


VIEWS: dict[str, tuple[str, Callable[[Scene, Result], Colouring]]] = {
    "labels": ("Defects", _labels),
    "deviation": ("Deviation", _deviation),
    "score": ("Score", _score),
    "surface": ("Bare surface", _surface),
    "own": ("Scan's own colour", _own),
    "truth": ("Hits and misses", _truth),
    "design": ("Taken as design", _design),
    "detectable": ("Detectable depth", _detectable),
    "reference": ("X: reference", _reference),
    "anomaly": ("A: anomalies", _anomaly),
    "noise": ("E: residual", _noise),
}
RESEARCH = ("score", "reference", "anomaly", "noise")
"""Views of the method's workings, which an inspector does not need."""
UNJUDGING = ("surface", "own")
"""Views that call nothing sound or defective, and so need not mark what was not assessed."""


def available(scene: Scene, view: str) -> bool:
    needs = {"own": scene.own_colours, "truth": scene.truth}
    return view not in needs or needs[view] is not None


def colouring(scene: Scene, view: str) -> Colouring:
    if scene.result is None:
        return _classes({"Not inspected yet": UNJUDGED}, np.zeros_like)
    return VIEWS[view][1](scene, scene.result)


def marks_shown(scene: Scene, view: str) -> list[Mark]:
    """Those that the scan has, unless the view is about something else."""
    if scene.findings is None or scene.result is None or view in (*UNJUDGING, "truth"):
        return []
    result = scene.findings.result
    present = {Mark.SUSPECT: result.suspects, Mark.GAP: result.gaps, Mark.STRAY: result.strays.any()}
    return [mark for mark in MARKS if present[mark]]


def outlines_suspects(scene: Scene, view: str) -> bool:
    """Whether suspects get a line around them, because a fill would hide the values of a colour scale."""
    return Mark.SUSPECT in marks_shown(scene, view) and colouring(scene, view).ramp is not None


def swatches(scene: Scene, view: str) -> list[tuple[str, tuple[Colour, ...]]]:
    """Every colour that is on no scale, by name. A hatching has two."""
    named: list[tuple[str, tuple[Colour, ...]]] = [
        (name, (own,)) for name, own in colouring(scene, view).swatches
    ]
    if view == "design" and scene.findings and not scene.findings.result.features:
        named.append(("(nothing was taken as design)", ()))
    named += [(MARKS[mark][0], (MARKS[mark][1],)) for mark in marks_shown(scene, view)]
    if scene.result and view not in UNJUDGING:
        named.append(("Not assessed", NOT_ASSESSED))
    if scene.excluded is not None and (scene.table is None or (scene.excluded & ~scene.table).any()):
        named.append(("Excluded", (EXCLUDED,)))
    return named if scene.table is None else [*named, ("Table", (TABLE,))]
