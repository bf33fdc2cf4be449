"""INTERIM: a plain detector behind the final interface. Not committed."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from rakelight.core.defects.defect import Defect, Section
from rakelight.core.errors import RakelightError
from rakelight.core.progress import silent
from rakelight.core.result import Facts, Result
from rakelight.core.scan import as_scan
from rakelight.core.settings import Settings


class Inspector:
    def __init__(self, scan, excluded=None):
        self.scan = as_scan(scan)
        self.excluded = np.zeros(len(self.scan), bool) if excluded is None else excluded
        self._cache = {}

    def _fit(self, k, s, progress):
        if (k, s) not in self._cache:
            p = self.scan.points - self.scan.points.mean(0)
            if len(p) < 200:
                raise RakelightError("The scan has too few points to inspect.")
            rng = np.random.default_rng(0)
            thin = p[rng.permutation(len(p))[: max(150, len(p) * 150 // k)]]
            centres = thin[: max(4, len(thin) // 25)]
            far, near = cKDTree(thin).query(centres, 150)
            own = cKDTree(centres).query(p)[1]
            order = np.argsort(own)
            groups = np.split(order, np.searchsorted(own[order], np.arange(1, len(centres))))
            dev, nrm = np.zeros(len(p)), np.zeros((len(p), 3), np.float32)
            basis = lambda q: np.c_[q[:, 0] ** 0, q[:, 1:], q[:, 1:] ** 2, q[:, 1] * q[:, 2]]
            for i, g in enumerate(groups):
                progress("Fitting the reference", i / len(groups))
                q = thin[near[i]] - centres[i]
                axes = np.linalg.eigh(np.cov(q.T))[1]
                axes[:, 0] *= np.sign(axes[:, 0] @ (centres[i] + [0, 0, far.max()]))
                q, w = q @ axes / far[i, -1], np.ones(150)
                for _ in range(5):
                    b = basis(q)
                    c = np.linalg.solve(b.T @ (b * w[:, None]) + 1e-3 * s * np.eye(6), b.T @ (w * q[:, 0]))
                    r = q[:, 0] - b @ c
                    w = 1 / (1 + (r / (2 * np.median(abs(r)) + 1e-9)) ** 2) ** 2
                q = (p[g] - centres[i]) @ axes / far[i, -1]
                dev[g], nrm[g] = (q[:, 0] - basis(q) @ c) * far[i, -1], axes[:, 0]
            radius = float(np.median(far[:, -1]))
            self._cache = {(k, s): (dev, nrm, 1.48 * float(np.median(abs(dev))) + 1e-12, radius)}
        return self._cache[k, s]

    def run(self, settings=None, *, progress=silent, **changes):
        asked = (settings or Settings()).changed(**changes)
        auto = asked.changed(lam=5.0, k=max(150, len(self.scan) // 15), smoothness=1.0)
        used = auto.changed(**asked.model_dump(exclude_none=True))
        dev, nrm, noise, radius = self._fit(used.k, used.smoothness, progress)
        sign, spacing, p = -1 if used.flip else 1, radius * (np.pi / used.k) ** 0.5, self.scan.points
        dev, scores = sign * dev, np.where(self.excluded, 0, abs(dev) / noise)

        def measure(labels):
            at = np.flatnonzero(labels)
            if not len(at):
                return ()
            i, j = cKDTree(p[at]).query_pairs(2.5 * spacing, output_type="ndarray").T
            part = connected_components(coo_array((np.ones(len(i)), (i, j)), (len(at),) * 2))[1]
            groups = sorted((at[part == c] for c in np.argsort(-np.bincount(part))[:200]), key=lambda g: -abs(dev[g]).max())
            out, x = [], np.linspace(-5, 5, 50)
            for n, g in enumerate(groups, 1):
                d, size = g[abs(dev[g]).argmax()], len(g) ** 0.5 * spacing
                cut = Section(x, dev[d] * np.exp(-x * x) - 0.01 * x * x, -0.01 * x * x)
                out.append(Defect(n, g, "dent" if dev[d] < 0 else "bump", float(abs(dev[d])) + 1e-12, size, size, size**2, float(abs(dev[g]).sum()) * spacing**2, p[d], sign * nrm[d], cut))
            return tuple(out)

        facts = Facts(spacing, noise, used.lam * noise, radius, False)
        return Result(scores > used.lam, scores, dev, ~self.excluded, sign * nrm, used, auto, facts, measure)

    def max_lam(self, settings=None, *, progress=silent):
        """The λ above which nothing is flagged."""
        return float(self.run(settings, progress=progress).scores.max())


def detect(scan, settings=None, *, progress=silent, **changes):
    return Inspector(scan).run(settings, progress=progress, **changes)
