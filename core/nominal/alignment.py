"""The pose in which a scan lies on a model. Everything is in the units of the model's frame."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from rakelight.core.estimates.matching import moved, rigid
from rakelight.core.geometry.icp import improved
from rakelight.core.geometry.slippage import velocities
from rakelight.core.nominal.model import Landing, Model, Samples
from rakelight.core.nominal.poses import Landmarks, key_spacing, landmarks_of, principal, voted
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.support.kernels import beside, each_of
from rakelight.core.support.statistics import deviation_of

ROUNDS = ((120, 4, 40), (400, 6, 12), (1500, 6, 6))  # points, steps of the fit, and the poses that go on
FINAL = 8000  # points of the last fit, and of the choice among poses that are nearly as good
DAMPING = 1e-6  # keeps a fit from drifting along a direction in which the surface slides
FACING = 0.6  # the cosine between normals from which a point steers the fit
ASLANT = 0.3  # the weight of any other against a solid, past whose edge it may lie
AGAINST = 0.7  # what a point far off the model costs, where one that is on it gains 2
RIVAL = 0.9  # of the best score: such a pose may be the right one of a nearly symmetric part
SWEEP = 720  # steps along a motion that nearly lays the part on itself
SLIDING = 0.02  # mean squared normal speed, over speed, of such a motion


@dataclass(frozen=True, eq=False)
class Aligner:
    model: Model
    scan: Samples
    noise: float
    """Of the scan's points and the model's together."""
    leeway: Floats
    """Per point: how far off it may lie in the right pose, as one on a thread may."""
    outward: Floats
    """Per point: the normal that leaves the part, where both it and the model's are known; or 0."""

    @cached_property
    def spacing(self) -> float:
        return key_spacing(self.scan, self.model.samples)

    def of(self, chosen: Bools) -> Self:
        """For some of the scan's points."""
        scan = Samples(self.scan.points[chosen], self.scan.normals[chosen], self.scan.area * chosen.mean())
        return replace(self, scan=scan, leeway=self.leeway[chosen], outward=self.outward[chosen])

    def search(self, hints: Floats) -> Floats:
        """The best 4×4 motion. `hints` are tried beside those that voting finds."""
        own, other = each_of(partial(landmarks_of, spacing=self.spacing), (self.scan, self.model.samples))
        with beside(voted, own.even, other.even, self.spacing) as even:
            salient = voted(own.salient, other.salient, self.spacing)
        motions = np.r_[hints, principal(self.scan, self.model.samples), even.result(), salient]
        start = self.spacing
        for count, steps, kept in ROUNDS:
            rows = self._rows(count, own)
            end = max(start / 4, 3 * self.noise) if count < ROUNDS[-1][0] else 3 * self.noise
            motions = self.fitted(motions, rows, np.geomspace(max(start, end), end, steps))
            scores = self._scores(motions, rows, end).mean(axis=1)
            order = self._distinct(motions, np.argsort(-scores, kind="stable"))[:kept]
            motions, scores, start = motions[order], scores[order], start / 2
        rivals = motions[scores >= scores[0] - (1 - RIVAL) * abs(scores[0])]
        return self.polished(self._among(rivals, self._rows(FINAL, own)))

    def from_guess(self, motion: Floats) -> Floats:
        """The best motion near one that is rough."""
        scales = np.geomspace(max(2 * self.spacing, 3 * self.noise), 3 * self.noise, 20)
        return self.polished(self.fitted(motion[None], self._rows(FINAL // 4), scales)[0])

    def polished(self, motion: Floats) -> Floats:
        """Fitted at the scale of what sound surface leaves, so that damage has no weight."""
        rows = self._rows(FINAL)
        for _ in range(3):
            offset = self.offsets(motion[None], rows, self.spacing)[0]
            scale = 2 * max(deviation_of(offset[np.isfinite(offset)]), self.noise / 2)
            motion = self.fitted(motion[None], rows, np.full(2, scale))[0]
        return motion

    def offsets(self, motions: Floats, rows: Ints, reach: float) -> Floats:
        """A row per motion: each point's distance less the model's slack, or NaN if it meets nothing."""
        points = moved(motions, self.scan.points[rows])
        landing = self._landed(motions, rows, points, reach)
        offset = np.where(landing.beyond, np.nan, np.abs(landing.offset) - landing.slack)
        return np.maximum(offset.reshape(points.shape[:2]) - self.leeway[rows], 0)

    def fitted(self, motions: Floats, rows: Ints, scales: Floats) -> Floats:
        """Robust point-to-plane ICP of each motion on its `rows`: a step for each of `scales`.

        A point at the distance d has the weight (1 + d² / scale²)⁻².
        """
        for scale in scales:
            points = moved(motions, self.scan.points[rows])
            landing = self._landed(motions, rows, points, 3 * scale + 2 * self.model.samples.pitch)
            normal, offset = landing.normal.reshape(points.shape), landing.offset.reshape(points.shape[:2])
            facing = np.abs(np.vecdot(normal, self.scan.normals[rows] @ motions[:, :3, :3].mT)) > FACING
            slack = landing.slack.reshape(offset.shape) + 2 * self.leeway[rows]
            trust = ~landing.beyond.reshape(offset.shape) / (1 + (slack / scale) ** 2)
            weight = np.where(facing, 1, ASLANT * self.model.solid) * trust / (1 + (offset / scale) ** 2) ** 2
            # Noisy normals seem to hold a surface that slides, so a rough fit is damped more.
            motions = improved(motions, points, normal, offset, weight, DAMPING + scale**2)
        return motions

    def _landed(self, motions: Floats, rows: Ints, points: Floats, reach: float) -> Landing:
        """The moved `points`, each on surface that faces its way: a hollow is no dome seen from within."""
        facing = self.outward[rows] @ motions[:, :3, :3].mT
        return self.model.land(points.reshape(-1, 3), facing.reshape(-1, 3), reach)

    def _rows(self, count: int, marks: Landmarks | None = None) -> Ints:
        """Spread evenly; or partly so, and partly where the surface stands out or ends."""
        if marks is None:
            return evenly(np.arange(len(self.scan.points)), count)
        standing = marks.standing[: 1 + len(marks.standing) // 8]
        return np.r_[self._rows(count // 3), evenly(standing, count // 3), evenly(marks.outline, count // 3)]  # type: ignore[no-any-return]

    def _scores(self, motions: Floats, rows: Ints, tight: float) -> Floats:
        """Per motion and point: a gain for lying on the model, a cost for lying off it, 0 past its border."""
        offset = self.offsets(motions, rows, 2 * self.spacing)
        loose = max(self.spacing / 8, 2 * tight)
        scores: Floats = np.nan_to_num(
            1 / (1 + (offset / tight) ** 2) + 1 / (1 + (offset / loose) ** 2) - AGAINST
        )
        return scores

    def _distinct(self, motions: Floats, order: Ints) -> Ints:
        """Those of `order` that put the scan elsewhere than all before them."""
        places = moved(motions[order], self.scan.points[self._rows(8)])
        apart = np.linalg.norm(places[:, None] - places, axis=3).max(axis=2) > self.spacing / 2
        return order[np.triu(~apart, 1).sum(axis=0) == 0]  # type: ignore[no-any-return]

    def _among(self, rivals: Floats, rows: Ints) -> Floats:
        """The best pose of a nearly symmetric part: the few points that a pose leaves unexplained decide."""
        tight = 3 * self.noise
        best = self.polished(rivals[0])
        everything = self._rows(8 * FINAL)
        off = self.offsets(best[None], everything, np.inf)[0] > 2 * tight
        if off.sum() < 8:
            return best
        disputed, plain = evenly(everything[off], 60), self._rows(60)
        found = [best[None], rivals[1:]]
        for sweep in self._sweeps(best, rivals[1:], rows):
            loose = max(tight, 2 * np.pi / SWEEP / 4)
            scores = self._scores(sweep, plain, loose).mean(axis=1)
            sweep = sweep[scores > RIVAL * scores.max() - 0.1]
            gains = self._scores(sweep, disputed, loose).mean(axis=1)
            found.append(sweep[self._distinct(sweep, np.argsort(-gains, kind="stable")[:20])[:2]])
        motions = np.concatenate(found)
        scales = np.geomspace(max(self.spacing / 4, tight), tight, 5)
        motions[1:] = self.fitted(motions[1:], np.r_[evenly(rows, 800), disputed], scales)
        # Points that are off in one pose are few, so all of them count, and a sample stands for the rest.
        off_rows, on_rows = evenly(everything[off], FINAL // 8), evenly(everything[~off], FINAL)
        scores = sum(
            share * np.minimum(self._scores(motions, each, tight), 1).mean(axis=1)
            for share, each in ((off.mean(), off_rows), (1 - off.mean(), on_rows))
            if len(each)
        )
        return motions[np.argmax(scores)]  # type: ignore[no-any-return]

    def _sweeps(self, best: Floats, rivals: Floats, rows: Ints) -> list[Floats]:
        """`best`, turned about each axis that leads to a rival and moved along each slide of the scan."""
        points, normals = (
            moved(best[None], self.scan.points[rows])[0],
            self.scan.normals[rows] @ best[:3, :3].T,
        )
        centre, steps = points.mean(axis=0), np.linspace(-1, 1, SWEEP, endpoint=False)[:, None]
        size = np.sqrt(points.var(axis=0).sum())
        twists, slips = velocities((points - centre) / size, normals)
        slides = np.linalg.qr(twists[:3][np.quantile(slips[:3], 0.7, axis=1) ** 2 < SLIDING].T)[0]
        # Any mix of slides is one too: part them into those that turn and those that do not.
        slides = slides @ np.linalg.eigh(slides[:3].T @ slides[:3])[1]
        axes, sweeps = [], []
        for turn, shift in zip(slides[:3].T / size, slides[3:].T, strict=True):
            if np.linalg.norm(turn) * size < 0.2:
                sweeps.append(rigid(np.tile(np.eye(3), (SWEEP, 1, 1)), centre, centre + 2 * steps * shift))
            else:
                axes.append((turn / np.linalg.norm(turn), centre + np.cross(turn, shift) / (turn @ turn)))
        for step in rivals @ np.linalg.inv(best):
            turn = Rotation.from_matrix(step[:3, :3]).as_rotvec()
            # A half turn may be the only one about its axis, and is among the rivals already.
            if 0.05 < (angle := np.linalg.norm(turn)) < 3 and all(
                abs(turn @ way) < 0.99 * angle for way, _ in axes
            ):
                axes.append(
                    (turn / angle, np.linalg.lstsq(np.eye(3) - step[:3, :3], step[:3, 3], rcond=1e-3)[0])
                )
        sweeps += [
            rigid(Rotation.from_rotvec(np.pi * steps * way).as_matrix(), on, on) for way, on in axes[:3]
        ]
        return [sweep @ best for sweep in sweeps]


def through_pairs(points: Floats, targets: Floats) -> Floats:
    """The rigid motion of least squares from `points` to `targets`."""
    start, end = points.mean(axis=0), targets.mean(axis=0)
    return rigid(Rotation.align_vectors(targets - end, points - start)[0].as_matrix(), start, end)
