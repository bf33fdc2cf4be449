"""What would have been found on one scan: many virtual defects, and the share of them that shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.hit_miss import HitMiss
from rakelight.core.evaluation.virtual import Press, Shown, VirtualDefect, VirtualKind
from rakelight.core.inspection.judging.scope import Tested
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.scan import Scan
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats

COPIES = 13
"""With the scan itself, and the work between them, the test costs less than 15 first answers."""
PER_COPY = 4
"""Of each width. More would change the scan's own statistics, and begin to look like a pattern."""
SCRATCH_WIDTH, LEAST_WIDTH = 5, 3
"""In point spacings."""
MOST_WIDTHS = 5
APART = 1.5
"""The least distance between two virtual defects over the sum of their reaches: sound surface parts them."""
CANDIDATES = 500
FEWEST_TRIALS = 10
"""With fewer, the likelihood ratio gives no honest bound."""
FIRST_RANGE = 4
"""The first depths lie within this factor of the one that the result claims."""
GROUPS = 6
"""Of trials, whose shares are plotted."""


@dataclass(frozen=True)
class Trial:
    defect: VirtualDefect
    shown: Shown


@dataclass(frozen=True, eq=False)
class Curve:
    """The trials of one width. A defect is found if it shows as a defect or a suspect."""

    kinds: tuple[VirtualKind, ...]
    width: float
    claimed: float
    """The result's own detectable depth for dents of this width, on typical surface. It may be inf."""
    trials: tuple[Trial, ...] = field(default=(), repr=False)

    @cached_property
    def depths(self) -> Floats:
        return np.array([trial.defect.depth for trial in self.trials])

    @cached_property
    def found(self) -> Bools:
        return np.array([trial.shown in ("defect", "suspect") for trial in self.trials], bool)

    @cached_property
    def fit(self) -> HitMiss | None:
        return HitMiss.fit(self.depths, self.found) if len(self.trials) >= FEWEST_TRIALS else None

    @property
    def depth_90(self) -> float | None:
        """From which nine in ten are found. None if no depth that was tried reaches that."""
        return self._tried(self.fit.depth_90) if self.fit else None

    @property
    def bound(self) -> float | None:
        """The upper 95% confidence bound of `depth_90`. None if it is deeper than any that was tried."""
        return self._tried(self.fit.bound) if self.fit else None

    def shares(self) -> tuple[Floats, Floats]:
        """The middle depth and the share found, for groups of trials of like depth."""
        groups = np.array_split(np.argsort(self.depths), min(GROUPS, len(self.trials))) if self.trials else []
        middles = [np.exp(np.log(self.depths[each]).mean()) for each in groups]
        return np.array(middles), np.array([self.found[each].mean() for each in groups])

    def _tried(self, depth: float) -> float | None:
        return max(depth, float(self.depths.min())) if depth <= self.depths.max() else None


@dataclass(frozen=True)
class Sensitivity:
    """Lengths are in the scan's unit."""

    curves: tuple[Curve, ...]
    """Dents and bumps, narrowest first; then scratches."""
    tested_share: float
    """Of the points that are neither excluded nor stray: those that were assessed and sound."""
    tested: Tested | None = None
    """For a `Record`, so that it backs the verdict. None unless the verdict's own widths were tested."""


def measure_sensitivity(
    scan: Inspector | Scan | ArrayLike,
    settings: Settings | None = None,
    *,
    widths: Sequence[float] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Sensitivity:
    """Inspect copies of a scan with virtual dents, bumps and scratches at random sound places.

    An `Inspector` brings its exclusions and nominal. `widths` are those of the dents and bumps.
    """

    def step(number: int, stage: str) -> Progress:
        part = portion(progress, number / (COPIES + 1), (number + 1) / (COPIES + 1))
        return lambda _, done: part(stage, done)

    if widths and not (len(widths) <= MOST_WIDTHS and all(0 < each < np.inf for each in widths)):
        raise RakelightError(f"Give up to {MOST_WIDTHS} widths, each a length above 0.")
    inspector = scan if isinstance(scan, Inspector) else Inspector(scan)
    press = Press(inspector, settings, progress=step(0, "Inspecting the scan as it is"))
    if not press.sound.any():
        raise RakelightError("None of this scan is assessed and sound, so there is nowhere to test.")
    curves, rng = _planned(press, widths), np.random.default_rng(seed)
    for copy in range(1, COPIES + 1):
        laid = _laid(press, curves, rng)
        pressed = press.inspect(list(laid), progress=step(copy, f"Testing copy {copy} of {COPIES}"))
        for number, curve in enumerate(curves):
            new = (Trial(*each) for each in zip(laid, pressed.shown, strict=True) if laid[each[0]] is curve)
            curves[number] = Curve(curve.kinds, curve.width, curve.claimed, (*curve.trials, *new))
    counted = ~(press.before.strays | press.before.table)
    for excluded in (inspector.excluded, press.before.fit.excluded if press.before.fit else None):
        counted = counted if excluded is None else counted & ~excluded
    share = float(np.average(press.sound[counted], weights=press.areas[counted]))
    dents, tested = [each for each in curves if "dent" in each.kinds], None
    if not widths and all(each.fit for each in dents):
        deepest = max(each.bound or np.inf for each in dents)
        tested = Tested(
            depth=deepest if deepest < np.inf else None, modelled=press.before.facts.detectable_depth
        )
    return Sensitivity(tuple(curves), share, tested)


def _planned(press: Press, widths: Sequence[float] | None) -> list[Curve]:
    spacing = press.before.facts.spacing
    if not widths:
        narrow, wide = press.before.facts.widths[0], press.before.facts.widths[-1]
        count = 1 + int(wide > 1.5 * narrow) + int(wide > 3 * narrow)
        widths = [float(f"{each:.2g}") for each in np.geomspace(narrow, wide, count)]
    elif min(widths) < LEAST_WIDTH * spacing:
        raise RakelightError(f"This scan's points cannot show a width under {LEAST_WIDTH * spacing:.2g}.")

    def curve(width: float, *kinds: VirtualKind) -> Curve:
        return Curve(kinds, width, float(np.median(press.before.detectable_at(width)[press.sound])))

    scratches = curve(float(f"{SCRATCH_WIDTH * spacing:.2g}"), "scratch")
    return [*(curve(width, "dent", "bump") for width in sorted(set(widths))), scratches]


def _laid(press: Press, curves: list[Curve], rng: np.random.Generator) -> dict[VirtualDefect, Curve]:
    """The defects of one copy. The widths take turns, so that each gets its share of a small scan."""
    laid: dict[VirtualDefect, Curve] = {}
    areas = press.areas[press.sound]
    rows = rng.choice(
        np.flatnonzero(press.sound), CANDIDATES, p=areas / areas.sum() if press.before.sampled else None
    )
    room = np.full(CANDIDATES, np.inf)
    for turn in range(PER_COPY):
        for curve in reversed(curves):
            kind = curve.kinds[(len(curve.trials) + turn) % len(curve.kinds)]
            depth = float(np.exp(rng.uniform(*np.log(_telling_depths(press, curve)))))
            reach = VirtualDefect(kind, 0, curve.width, depth).reach
            if len(free := rows[room > APART * reach]):
                laid[VirtualDefect(kind, int(free[0]), curve.width, depth, rng.uniform(0, np.pi))] = curve
                distance = np.linalg.norm(press.places[rows] - press.places[free[0]], axis=1)
                room = np.minimum(room, distance - APART * reach)
    return laid


def _telling_depths(press: Press, curve: Curve) -> tuple[float, float]:
    """The range that says most about the 90% depth, by the trials so far."""
    facts = press.before.facts
    start = next(each for each in (curve.claimed, facts.detectable_depth, facts.spacing) if 0 < each < np.inf)
    if not curve.fit:
        return start / FIRST_RANGE, start * FIRST_RANGE
    # A dent that is deeper than it is wide would tear the surface.
    least, most = start / FIRST_RANGE**3, max(curve.width, start * FIRST_RANGE)
    high = float(np.clip(2 * curve.fit.depth_90, FIRST_RANGE * least, most))
    return float(
        np.clip(curve.fit.depth_at(0.25), max(least, high / FIRST_RANGE**2), high / FIRST_RANGE)
    ), high
