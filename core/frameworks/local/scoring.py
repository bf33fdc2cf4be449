"""From the rarity of descriptors to a score that outlines defects."""

import numpy as np

from rakelight.core.frameworks.local.features import background, between_faces
from rakelight.core.frameworks.local.neighbourhoods import Nodes, Pairs
from rakelight.core.support.arrays import Bools, Floats

BLUR = 0.22  # in radii: the width of the smoothing at smoothness 1
LEAST = 0.3  # added to rarities, or one near 0 would dominate their geometric mean
POWER = 1.4  # above 1, because a feature's rarity varies the more along it, the rarer it is
BUSY = 4.0  # background from which a defect would be lost in the part's own features
FILL = 3.0  # in radii: inside a wide defect, descriptors are like those around them
REGION = 2.0  # the score at which a region's surroundings are examined
HALO = 0.25  # the share of a score that spills over to the nodes that it is paired with


def scores_of(
    rarity: Floats, described: Bools, nodes: Nodes, pairs: Pairs, smoothness: float
) -> tuple[Floats, Bools]:
    """Per node: its score, and whether it can be called sound if that is low."""
    # Counting from the nearest neighbour lets the surface under a stray point outvote it.
    nearest = np.minimum.reduceat(np.r_[pairs.reach, 1], pairs.start[:-1])
    beyond = pairs.reach - np.repeat(nearest, np.diff(pairs.start))
    blur, logs = pairs.matrix(np.exp(-beyond / (smoothness * BLUR**2))), nodes.counts * np.log(rarity + LEAST)
    rarity = np.exp((logs + blur @ logs) / (nodes.counts + blur @ nodes.counts)) / (1 + LEAST)
    # What touches a crease is joined to it, and so takes its own level for background.
    around = np.maximum(background(np.where(described, rarity, np.inf), nodes), 1)
    scores = -background(-rarity * described / around**POWER, nodes, FILL * pairs.radius)
    usable = described & ~between_faces(scores > REGION, nodes)
    highest = np.maximum.reduceat(np.r_[(scores * usable)[pairs.to] * (1 - pairs.reach), 0], pairs.start[:-1])
    scores = np.clip((scores - HALO * highest) / (1 - HALO), 0, scores)
    return scores * usable, usable & (around < BUSY)
