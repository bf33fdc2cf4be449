"""The Bayesian network of equations 9 to 12, and mean-field variational EM on it.

    p(X, D, C) ∝ Πᵢ p(xᵢ | cᵢ) p(cᵢ) · Π₍ᵢⱼ₎ p(dᵢⱼ | cᵢ, cⱼ)^TEMPER exp(β [cᵢ = cⱼ])

A node's depth x is normal about the reference surface, normal about its defect's mean depth, or uniform for
an outlier. log d is normal, with one mean for each number of ends that are not reference: 0, 1 or 2.
Each group of nodes has its own parameters, since a scan's defects have nothing in common.
"""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import inner, kernel
from rakelight.core.surface.links import Links

REFERENCE, ANOMALY, OUTLIER = range(3)
TEMPER = 1 / 8  # a node's eight or so links share its tensor, so together they count as one observation
RAREST = 1e-4  # of a class's prior
PRESENT = 0.7  # the least prior of the anomaly class in a region, given that it is a defect at all
PINNED = 0.2  # how far the reference surface may move or spread: what it was estimated from holds it
SWEEPS = 6  # of an E-step


class Graph(NamedTuple):
    """What is observed. Depths are in units of their node's expected scatter."""

    links: Links
    group: Ints
    depth: Floats
    change: Floats
    """log d per link."""
    reach: float
    """Outliers are uniform within this depth, either way."""
    coupling: float
    """β."""


class Parameters(NamedTuple):
    """Θ, with a row per group."""

    prior: Floats
    """A column per class."""
    mean: Floats
    """Of the depth of reference and anomaly. The first moves the reference surface."""
    variance: Floats
    """Likewise. At least 1, which is what noise alone gives."""
    change_mean: Floats
    change_variance: Floats
    """One column, for all three means."""


def learn(graph: Graph, q: Floats, rounds: int) -> Parameters:
    """Alternate M-steps with sweeps, updating the posterior `q` in place. No step lowers `lower_bound`."""
    for _ in range(rounds):
        theta = maximise(graph, q)
        sweep(graph, theta, log_unary(graph, theta), q)
    return theta


def infer(graph: Graph, theta: Parameters, unary: Floats, q: Floats) -> Floats:
    """The E-step from `q`, which it updates. Returns what neighbours add to each node's odds of anomaly."""
    for _ in range(SWEEPS):
        support = sweep(graph, theta, unary, q)
    return support


def log_density(depth: Floats, mean: Floats, variance: Floats) -> Floats:
    """Of a normal distribution."""
    density: Floats = -0.5 * ((depth - mean) ** 2 / variance + np.log(2 * np.pi * variance))
    return density


def log_unary(graph: Graph, theta: Parameters) -> Floats:
    """log p(xᵢ | c) p(c), a column per class."""
    unary = np.log(theta.prior).take(graph.group, axis=0)
    for c in (REFERENCE, ANOMALY):
        unary[:, c] += log_density(graph.depth, theta.mean[graph.group, c], theta.variance[graph.group, c])
    unary[:, OUTLIER] -= np.log(2 * graph.reach)
    return unary


def maximise(graph: Graph, q: Floats) -> Parameters:
    """The M-step: weighted means and variances, within their limits."""
    depths, changes = _moments(graph, q, graph.group.max() + 1)
    first, second = (depths[:, :2, power] / depths[:, :2, 0] for power in (1, 2))
    mean = np.clip(first, (-PINNED, -np.inf), (PINNED, np.inf))
    variance = np.clip(second - 2 * mean * first + mean**2, 1.0, (1 + PINNED, np.inf))
    change_mean = changes[:, :, 1] / changes[:, :, 0]
    scatter = (changes[:, :, 2] - change_mean * changes[:, :, 1]).sum(axis=1) / changes[:, :, 0].sum(axis=1)
    return Parameters(_priors(depths[:, :, 0]), mean, variance, change_mean, np.maximum(scatter, 1.0))


def _priors(counts: Floats) -> Floats:
    """The most likely shares of which none is below its floor. Each round may find one more at that floor."""
    floors, rare = np.full(counts.shape, RAREST), np.zeros(counts.shape, bool)
    floors[1:, ANOMALY] = PRESENT
    for _ in range(3):
        common, left = np.where(rare, 0, counts), 1 - np.sum(floors * rare, axis=1, keepdims=True)
        shares = np.where(rare, floors, left * common / common.sum(axis=1, keepdims=True))
        rare |= shares < floors
    return shares


def lower_bound(graph: Graph, theta: Parameters, q: Floats) -> float:
    """E_q[log p(X, D, C)] + H(q): what both steps raise."""
    unary, field = log_unary(graph, theta), np.zeros(3)
    pairs = sum(q[i] @ _messages(graph, theta, q, i, field) for i in range(len(q))) / 2
    groups = np.maximum(np.repeat(graph.group, np.diff(graph.links.start)), graph.group[graph.links.to])
    pairs -= TEMPER * np.log(theta.change_variance)[groups].sum() / 4  # each link is met from both ends
    return float(pairs + np.sum(q * (unary - np.log(np.maximum(q, 1e-300)))))


@kernel
def sweep(graph: Graph, theta: Parameters, unary: Floats, q: Floats) -> Floats:
    """Equation 11 at each node in turn. Returns the same as `infer`."""
    field, support = np.zeros(3), np.empty(len(q))
    for i in range(len(q)):
        _messages(graph, theta, q, i, field)
        support[i] = field[ANOMALY] - field[REFERENCE]
        top, total = max(field[0] + unary[i, 0], field[1] + unary[i, 1], field[2] + unary[i, 2]), 0.0
        for c in range(3):
            q[i, c] = np.exp(max(field[c] + unary[i, c] - top, -50.0))
            total += q[i, c]
        for c in range(3):
            q[i, c] /= total
    return support


@kernel
def _messages(graph: Graph, theta: Parameters, q: Floats, i: int, field: Floats) -> Floats:
    """Fill `field` with the expected log of node i's pair factors, for each of its classes."""
    start, to = graph.links
    sound = other = reference = anomaly = outlier = 0.0
    for e in range(start[i], start[i + 1]):
        j = to[e]
        g, off = max(graph.group[i], graph.group[j]), 1 - q[j, REFERENCE]
        scale = -0.5 * TEMPER / theta.change_variance[g]
        none = (graph.change[e] - theta.change_mean[g, 0]) ** 2
        one = (graph.change[e] - theta.change_mean[g, 1]) ** 2
        both = (graph.change[e] - theta.change_mean[g, 2]) ** 2
        sound += scale * (none + off * (one - none))
        other += scale * (one + off * (both - one))
        reference, anomaly, outlier = reference + q[j, 0], anomaly + q[j, 1], outlier + q[j, 2]
    field[REFERENCE] = sound + graph.coupling * reference
    field[ANOMALY], field[OUTLIER] = other + graph.coupling * anomaly, other + graph.coupling * outlier
    return field


@kernel
def _moments(graph: Graph, q: Floats, groups: int) -> tuple[Floats, Floats]:
    """Weighted sums of 1, x and x²: per group, of depths by class and of changes by kind of pair."""
    depths, changes = np.zeros((groups, 3, 3)), np.zeros((groups, 3, 3))
    for g in range(groups):
        for c in range(3):
            depths[g, c, 0] = changes[g, c, 0] = 1e-100
    start, to = graph.links
    for i in range(len(q)):
        for c in range(3):
            _add(depths, graph.group[i], c, q[i, c], graph.depth[i])
        for e in range(start[i], start[i + 1]):
            if to[e] > i:
                g, a, b = max(graph.group[i], graph.group[to[e]]), 1 - q[i, 0], 1 - q[to[e], 0]
                for ends, weight in enumerate(((1 - a) * (1 - b), a + b - 2 * a * b, a * b)):
                    _add(changes, g, ends, weight, graph.change[e])
    return depths, changes


@inner
def _add(sums: Floats, group: int, kind: int, weight: float, value: float) -> None:
    sums[group, kind, 0] += weight
    sums[group, kind, 1] += weight * value
    sums[group, kind, 2] += weight * value * value
