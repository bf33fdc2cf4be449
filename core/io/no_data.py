"""Values that instruments write where they measured nothing, in files that do not say so.

A value is taken for one only if it both looks like a marker and lies far from the surface: the floor of a
deep pit must never be skipped.
"""

import re

import numpy as np

from rakelight.core.support.arrays import Array, Bools

FILLER = 1e30
"""No length is this large; instruments write the largest float for "no data"."""

APART = 0.25
"""How far beyond all other heights a marker lies, as a share of their range."""

CLIFF = 10.0
"""A drop to zero of this many large steps between neighbouring pixels is no part of the surface."""

SCATTERED = 8
"""This many zeros in a list, or separate patches of them in a map, are no coincidence."""

MOST_MARKERS = 8
"""More distinct values than this are a surface whose heights happen to lie near a round number."""

_MARKER = re.compile(r"-?(9{3,}[6-9]?|99925|3276[78]|65535|214748364[78]|4294967295)e\+(?!00)\d+")
"""The digits of nines, and of the limits of integers, from 10 up."""
_POWER_OF_TEN = re.compile(r"-1e\+0[4-9]|1e\+0[6-9]|-?1e\+[1-9]\d")


def markers(heights: Array) -> Bools:
    """Values such as −99.9999, −9999 and −32768 beyond the range of the others. NaN is ignored."""
    rest, found = heights[np.isfinite(heights)], []
    while len(rest) and (ends := [end for end in (rest.min(), rest.max()) if _looks_like_a_marker(end)]):
        found += ends
        if len(set(found)) > MOST_MARKERS:
            return np.zeros(heights.shape, bool)
        rest = rest[~np.isin(rest, ends)]
    if not len(rest) or not found:
        return np.zeros(heights.shape, bool)
    return np.isin(heights, [value for value in found if _lies_apart(float(value), rest)])


def zeros_apart(heights: Array) -> Bools:
    """In a list of measured points, a minority of exact zeros beyond the range of the other heights."""
    zero: Bools = heights == 0
    if zero.sum() >= SCATTERED:
        rest = heights[~zero & np.isfinite(heights)]
        # Levels that a model or a probing plan repeats are exact, and so may their zero be.
        if len(rest) > zero.sum() and _lies_apart(0, rest) and len(np.unique(rest)) ** 2 > len(rest):
            return zero
    return np.zeros_like(zero)


def dropouts(heights: Array) -> Bools:
    """In a height map, patches of exact zeros that the surface around them does not lead down to."""
    zero: Bools = heights == 0
    if not zero.any():
        return zero
    from scipy import ndimage

    measured = np.where(zero, np.nan, heights)
    steps = np.abs(np.concatenate([np.diff(measured, axis=axis).ravel() for axis in (0, 1)]))
    steps = steps[steps > 0]
    patches, count = ndimage.label(zero)
    # A map with few steps is drawn, not measured, and has true cliffs.
    if len(steps) < np.isfinite(measured).sum() / 2 or (zero.mean() > 0.5 and count < SCATTERED):
        return np.zeros_like(zero)
    beside = ndimage.maximum_filter(patches, 3)
    rim = np.isfinite(measured) & (beside > 0)
    drops, lengths = (np.bincount(beside[rim], each, count + 1) for each in (np.abs(measured[rim]), None))
    is_cliff = drops > CLIFF * np.quantile(steps, 0.9) * lengths if len(steps) else lengths < 0
    # A patch with no rim of its own lies among others, and goes with the most of them.
    is_cliff[lengths == 0] = 2 * is_cliff.sum() > np.count_nonzero(lengths)
    found: Bools = zero & is_cliff[patches]
    return found


def notice(heights: Array, skipped: Bools) -> list[str]:
    """What to tell of the `skipped` ones, if there are any."""
    if not skipped.any():
        return []
    values = " or ".join(np.format_float_positional(value, trim="-") for value in np.unique(heights[skipped]))
    return [f"Heights of {values} lie far from the surface, and were taken for no data."]


def _looks_like_a_marker(value: float) -> bool:
    """To the digits of a double, or of a single float that it may have been."""
    spellings = (re.sub(r"\.|0+(?=e)", "", f"{value:.{digits}e}") for digits in (6, 11))
    return any(_MARKER.fullmatch(text) or _POWER_OF_TEN.fullmatch(text) for text in spellings)


def _lies_apart(value: float, rest: Array) -> bool:
    low, high = float(rest.min()), float(rest.max())
    return max(low - value, value - high) > APART * (high - low)
