from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax

from rakelight.core import Inspector
from rakelight.core.frameworks.latent import network
from rakelight.core.frameworks.latent.network import Graph, Parameters
from rakelight.core.frameworks.latent.tensors import log_changes
from rakelight.core.surface.links import as_links
from tests.detection import shapes
from tests.detection.shapes import NOISE, dent, scanned


def lattice(rows, columns, rng, coupling):
    """A graph whose left half is displaced, in two groups."""
    cells = np.mgrid[:rows, :columns].reshape(2, -1).T
    links = as_links(csr_array(np.abs(cells[:, None] - cells).sum(axis=2) == 1))
    depth = rng.normal(size=len(cells)) + 2.5 * (cells[:, 1] < columns / 2)
    change = log_changes(links, shapes.unit(rng.normal((0, 0, 5), size=(len(cells), 3))))
    return Graph(links, (cells[:, 0] >= rows / 2).astype(np.int32), depth, change, 20.0, coupling)


@pytest.mark.parametrize("seed", range(5))
def test_the_lower_bound_never_falls(seed):
    rng = np.random.default_rng(seed)
    graph, bounds = lattice(10, 12, rng, coupling=rng.uniform(0, 1)), []
    q = rng.dirichlet(np.ones(3), len(graph.depth))
    for _ in range(15):
        theta = network.maximise(graph, q)
        bounds.append(network.lower_bound(graph, theta, q))
        network.sweep(graph, theta, network.log_unary(graph, theta), q)
        bounds.append(network.lower_bound(graph, theta, q))
    assert np.diff(bounds).min() > -1e-9
    assert bounds[-1] > bounds[0] + 10


@pytest.mark.parametrize("seed", range(3))
def test_mean_field_is_close_to_exact_enumeration(seed):
    graph = lattice(2, 4, np.random.default_rng(seed), coupling=0.3)
    rows = [0.6, 0.35, 0.05], [0, 2.5], [1, 2.0], [-6, -4, -5.0], 1.5
    theta = Parameters(*(np.array([row] * 2) for row in rows))
    unary, (start, to) = network.log_unary(graph, theta), graph.links
    states = np.array(list(product(range(3), repeat=8)))
    joint = unary[np.arange(8), states].sum(axis=1)
    for i, j, change in zip(np.repeat(np.arange(8), np.diff(start)), to, graph.change, strict=True):
        mean = theta.change_mean[0, (states[:, [i, j]] > 0).sum(axis=1)]
        pair = -network.TEMPER * (change - mean) ** 2 / 3 + 0.3 * (states[:, i] == states[:, j])
        joint += pair / 2  # each link is met from both ends
    exact = np.einsum("s,sic->ic", softmax(joint), np.eye(3)[states])
    q = np.full((8, 3), 1 / 3)
    network.infer(graph, theta, unary, q)
    assert q == pytest.approx(exact, abs=0.04)
    joint -= network.TEMPER * np.log(1.5) * len(to) / 4
    assert 0 < np.logaddexp.reduce(joint) - network.lower_bound(graph, theta, q) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_dent_of_one_and_a_half_noise_deviations_is_found(seed):
    points, moved = scanned(shapes.plate, ((3, 4, 0), dent(14, 1.5 * NOISE)), count=50_000, seed=seed)
    inspector = Inspector(points)
    result = inspector.run(framework="latent")
    assert result.labels[moved < -NOISE].mean() > 0.8
    assert result.labels[moved == 0].mean() < 0.005
    assert 0 <= result.scores.min() < result.scores.max() <= 1
    assert not inspector.run(framework="decomposition").labels.any()


def test_a_wide_patch_that_straddles_a_low_step_makes_no_faint_mark():
    points = scanned(shapes.stairs, count=30_000, seed=7)[0]
    labels = Inspector(shapes.posed(points)).run(framework="latent").labels
    assert not labels[points[:, 1] < 24].any()
