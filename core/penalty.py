"""The group LOG penalty of equation 8, P(A) = Σᵢ log(√(‖aᵢ‖² + ε) + ‖aᵢ‖), and its threshold."""

import numpy as np

from rakelight.core.arrays import Floats
from rakelight.core.kernels import kernel


def group_log(sizes: Floats, epsilon: float) -> Floats:
    """Each row's penalty, given its length ‖aᵢ‖. It is 0 for a row of zeros."""
    return np.arcsinh(sizes / np.sqrt(epsilon))


@kernel
def slope(sizes: Floats, epsilon: float) -> Floats:
    """The penalty's derivative. Its tangent lies above it, so thresholding by this never raises it."""
    return 1 / np.sqrt(sizes**2 + epsilon)


@kernel
def shrunk(sizes: Floats, threshold: Floats | float) -> Floats:
    """The group soft threshold: the lengths that minimise ½‖r − a‖² + threshold · ‖a‖, given ‖r‖."""
    return np.maximum(sizes - threshold, 0)
