"""Bumps planted on a copy of the nodes, to measure what the descriptors can see on this scan."""

import numpy as np

from rakelight.core.frameworks.local.neighbourhoods import Nodes, Pairs
from rakelight.core.support.arrays import Bools

PROBES = 7
PLAIN = 20.0  # in noise deviations: the height of a bump that nobody would accept missing
LOWEST, HIGHEST = 0.1, 0.3  # limits of that height, in radii


def probe_height(noise: float, radius: float) -> float:
    return min(max(PLAIN * noise, LOWEST * radius), HIGHEST * radius)


def planted(nodes: Nodes, pairs: Pairs, free: Bools, height: float) -> tuple[Nodes, Bools]:
    """The nodes with bumps a neighbourhood wide at some `free` ones, and which are on their upper halves."""
    heights, tilts = np.zeros(len(free)), np.zeros_like(nodes.normals)
    for centre in np.quantile(np.flatnonzero(free), (np.arange(PROBES) + 0.5) / PROBES, method="nearest"):
        members = np.r_[centre, pairs.to[pairs.start[centre] : pairs.start[centre + 1]]]
        offsets = (nodes.points[members] - nodes.points[centre]) / pairs.radius
        inside = 1 - np.sum(offsets**2, axis=1)
        heights[members] = height * inside**2
        tilts[members] = 4 * height / pairs.radius * inside[:, None] * offsets
    return nodes.moved(heights, tilts), heights > height / 2
