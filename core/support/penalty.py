"""The group LOG penalty of equation 8, P(A) = Σᵢ log(√(‖aᵢ‖² + ε) + ‖aᵢ‖), and its threshold."""

from typing import TypeVar

import numpy as np

from rakelight.core.support.arrays import Floats
from rakelight.core.support.kernels import kernel

Sizes = TypeVar("Sizes", float, Floats)

TANGENTS = 6  # to the penalty, each of which gives a soft threshold


def group_log(sizes: Floats, epsilon: float) -> Floats:
    """Each row's penalty, given its length ‖aᵢ‖. It is 0 for a row of zeros."""
    penalties: Floats = np.arcsinh(sizes / np.sqrt(epsilon))
    return penalties


@kernel
def slope(sizes: Sizes, epsilon: float) -> Sizes:
    """The penalty's derivative. Its tangent lies above it, so thresholding by this never raises it."""
    slopes: Sizes = 1 / np.sqrt(sizes**2 + epsilon)
    return slopes


@kernel
def shrunk(sizes: Sizes, threshold: Sizes) -> Sizes:
    """The group soft threshold: the lengths that minimise ½‖r − a‖² + threshold · ‖a‖, given ‖r‖."""
    lengths: Sizes = np.maximum(sizes - threshold, 0)
    return lengths


def log_shrunk(sizes: Floats, threshold: Floats, epsilon: Floats) -> Floats:
    """The lengths that minimise ½‖r − a‖² + threshold · √ε asinh(‖a‖ / √ε), descending from a = 0.

    They are 0 up to the threshold, and near ‖r‖ far beyond it.
    """
    lengths = np.zeros_like(sizes)
    for _ in range(TANGENTS):
        lengths = np.maximum(sizes - threshold / np.sqrt(1 + lengths**2 / epsilon), 0)
    return lengths
