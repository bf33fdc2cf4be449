"""From labelled points to a list of measured defects."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.defects.defect import Defect
from rakelight.core.defects.measuring import Gauge
from rakelight.core.pipeline.stages import Stages
from rakelight.core.references.smooth.spans import Spans
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import as_matrix


def defects_of(stages: Stages, spans: Spans, signs: Floats, labels: Bools) -> tuple[Defect, ...]:
    """Deepest first. `signs` turn each site's normal outwards."""
    rows, points, sites = stages.located(labels)
    if not len(rows):
        return ()
    group = _groups(stages, spans, sites)
    order = np.argsort(group, kind="stable")
    gauge = Gauge(stages.surface, spans, signs)
    members = np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    found = sorted(
        (gauge.measure(rows[m], np.unique(points[m])) for m in members), key=lambda each: -each.depth
    )
    return tuple(replace(defect, number=number) for number, defect in enumerate(found, 1))


def _groups(stages: Stages, spans: Spans, sites: Ints) -> Ints:
    """A number for each of `sites`. A candidate's sites share one, as do linked sites on one side."""
    used, place = np.unique(sites, return_inverse=True)
    owner = spans.owner[used]
    side = np.array([candidate.region.side for candidate in spans.reference.candidates] + [0])[owner]
    a, b = as_matrix(stages.surface.links)[used][:, used].nonzero()
    alike, owned = side[a] * side[b] >= 0, np.flatnonzero(owner >= 0)
    a, b = np.r_[a[alike], owned], np.r_[b[alike], len(used) + owner[owned]]
    graph = coo_array((np.ones(len(a), bool), (a, b)), (len(used) + owner.max() + 1,) * 2)
    groups: Ints = connected_components(graph, directed=False)[1][place]
    return groups
