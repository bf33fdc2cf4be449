"""How rare each node's descriptor is on its own scan."""

from collections.abc import Callable

import numpy as np

from rakelight.core.frameworks.local.histograms import PFH_BINS, SPFH_BINS, angles, fpfh, pfh, places
from rakelight.core.frameworks.local.neighbourhoods import Nodes, Pairs
from rakelight.core.frameworks.local.outliers import MODELS
from rakelight.core.frameworks.local.voting import saliencies
from rakelight.core.progress import Progress
from rakelight.core.settings import Descriptor, Settings
from rakelight.core.support.arrays import Floats

ROUNDS = 3
DOUBT = 3.0  # in medians: a neighbour this rare counts half
QUIET = 0.25  # the quantile that sets the scale, since wide damage shifts the median
USUAL = 1.3  # sound surface's median over that quantile
SAMPLE = 2000  # descriptors that the model is fitted to


def rarity_of(nodes: Nodes, pairs: Pairs, settings: Settings, progress: Progress) -> Floats:
    """About 1 on sound surface.

    The model sees how a descriptor differs from those around it, so a form that changes gradually is common.
    Rare nodes count less as neighbours in the next round, or they would make all around them rare as well.
    """
    describe = _describer(nodes, pairs, settings.descriptor)
    sample = np.random.default_rng(0).permutation(len(nodes.area))[:SAMPLE]
    # Near pairs have the noisiest angles, and far ones must fade out or each would enter with a jump.
    window = pairs.reach * (1 - pairs.reach)
    usable = nodes.area / nodes.area.max()
    rare: Floats = np.zeros(len(usable))
    for done in range(ROUNDS):
        progress("Describing neighbourhoods", done / ROUNDS)
        weights = window * (usable * _trust(rare)).astype(np.float32)[pairs.to]
        descriptors = describe(weights).reshape(len(usable), -1)
        contrasts = (descriptors - pairs.mean(weights, descriptors)).astype(np.float64)
        rare = MODELS[settings.outlier_model](contrasts, contrasts[sample])
        rare /= USUAL * np.quantile(rare, QUIET) + 1e-30
    return rare


def _trust(medians: Floats) -> Floats:
    trust: Floats = 1 / (1 + np.minimum(medians / DOUBT, 30) ** 4)  # never 0: all stay described
    return trust


def _describer(nodes: Nodes, pairs: Pairs, name: Descriptor) -> Callable[[Floats], Floats]:
    """From the pairs' weights to descriptors. Histograms are cumulative, so that near bins are alike."""
    if name == "tensor":
        return lambda weights: saliencies(nodes.points, nodes.normals, pairs, weights, nodes.form)
    at = places(
        angles(nodes.points, nodes.normals, pairs, nodes.form), SPFH_BINS if name == "fpfh" else PFH_BINS
    )
    if name == "fpfh":
        return lambda weights: fpfh(pairs, at, weights).cumsum(axis=2)
    return lambda weights: pfh(pairs, at, weights).cumsum(axis=1).cumsum(axis=2).cumsum(axis=3)
