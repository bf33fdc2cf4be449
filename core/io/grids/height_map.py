"""A matrix of heights or depths as points."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io import no_data
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions, conflict
from rakelight.core.io.records import Records
from rakelight.core.io.units import MILLIMETRES
from rakelight.core.support.arrays import Array, Bools, Floats, Ints

AGREEMENT = 0.01
"""A length that is given may differ by this share from the file's, which is often rounded."""

FORM_ERROR = r"(form|surface|figure|shape|flatness|profile|residual)[ _-]?error"
"""Such a channel holds heights above a form. Any other error is the signal of a feedback loop."""

TOP_DOWN, BOTTOM_UP, LINE_PER_X = 1, 4, 8
_UPRIGHT: dict[int, Callable[[Array], Array]] = {
    1: lambda stored: stored,
    2: lambda stored: stored[:, ::-1],
    3: lambda stored: stored[::-1, ::-1],
    4: lambda stored: stored[::-1],
    5: lambda stored: stored.T,
    6: lambda stored: stored.T[:, ::-1],
    7: lambda stored: stored.T[::-1, ::-1],
    8: lambda stored: stored.T[::-1],
}
"""How to turn a matrix so that it lies as seen from above, for each of TIFF's orientations."""


@dataclass(frozen=True, eq=False)
class Scale:
    """What a file states about its matrix. Lengths are in `unit`, and None where it says nothing."""

    pitch: float | None = None
    pitch_y: float | None = None
    step: float | None = None
    """The length that a stored value of 1 stands for."""
    unit: str | None = None
    no_data: float | None = None
    orientation: int = TOP_DOWN
    x: Floats | None = None
    """The position of each column, ascending, if the file lists them. It comes with their mean `pitch`."""
    y: Floats | None = None
    """The same of the rows, from the bottom."""
    curve: tuple[float, ...] = ()
    """A polynomial, constant first, that turns stored values into steps."""


def is_form_error(channel: str) -> bool:
    """If so, it serves where the file has no plain heights."""
    return bool(re.search(FORM_ERROR, channel, re.IGNORECASE))


def orientation_of(x_step: float, y_step: float) -> int:
    """The orientation of a matrix along whose rows x, and down whose columns y, changes by these steps."""
    return (TOP_DOWN, 2, BOTTOM_UP, 3)[int(x_step < 0) + 2 * int(y_step > 0)]


def places(shape: tuple[int, ...], orientation: int) -> tuple[tuple[int, int], Ints | None]:
    """The grid as seen from above, and the pixel of each stored value unless they come in its order."""
    if orientation == TOP_DOWN:
        return (shape[0], shape[1]), None
    order = _UPRIGHT[orientation](np.arange(math.prod(shape)).reshape(shape))
    pixels = np.empty(order.size, np.int64)
    pixels[order.ravel()] = np.arange(order.size)
    return (order.shape[0], order.shape[1]), pixels


def from_heights(values: Array, options: ReadOptions, stated: Scale | None = None) -> Records:
    """x = column · pitch, y = (rows − 1 − row) · pitch, z = ±value · scale, seen from above.

    y counts up from the bottom row so that the surface is not mirrored. Points keep the file's order.
    """
    if values.dtype.kind not in "iuf":
        raise RakelightError("The file holds a mask or a picture, not heights.")
    check_count(values.size)
    stated, notices = stated or Scale(), list[str]()
    heights, disputed = _measured(values, options, stated, notices)
    if stated.curve:
        heights = np.polyval(stated.curve[::-1], heights)
    grid, pixels = places(values.shape, stated.orientation)
    row, column = np.divmod(np.arange(values.size) if pixels is None else pixels, grid[1])

    # With both lengths given, the unit is only the one that they are given in.
    unit = options.unit if options.unit and options.pitch and options.height_scale else stated.unit
    unit = "µm" if unit == "nm" else unit
    factor = MILLIMETRES[stated.unit] / MILLIMETRES[unit] if unit and stated.unit else 1.0
    if stated.unit and options.unit not in (None, unit):
        notices += conflict(options, "unit", stated.unit)
    lengths = {"pitch": stated.pitch, "pitch_y": stated.pitch_y or stated.pitch, "height_scale": stated.step}
    known = {name: length * factor for name, length in lengths.items() if length}
    for name, length in known.items():
        if (given := getattr(options, name)) and not math.isclose(given, length, rel_tol=AGREEMENT):
            notices += conflict(options, name, f"{length:g} {unit or ''}".strip())

    scale, pitch = options.height_scale or known.get("height_scale"), options.pitch or known.get("pitch")
    heights *= scale or 1.0
    if options.intrinsics:
        if options.pitch or options.pitch_y:
            raise RakelightError("A depth image takes either intrinsics or a pitch, not both.")
        fx, fy, cx, cy = options.intrinsics
        heights[heights <= 0] = np.nan
        points = np.column_stack([(column - cx) / fx * heights, (row - cy) / fy * heights, heights])
    else:
        aspect = known["pitch_y"] / known["pitch"] if "pitch" in known else 1.0
        x = _positions(stated.x, grid[1], pitch or 1.0, stated.pitch)
        y = _positions(stated.y, grid[0], options.pitch_y or aspect * (pitch or 1.0), lengths["pitch_y"])
        points = np.column_stack([x[column], y[::-1][row], -heights if options.depths else heights])

    needed = {"pixel pitch": pitch or options.intrinsics, "height scale": scale}
    if missing := " or ".join(name for name, value in needed.items() if not value):
        notices.insert(0, f"Read as a height map with no {missing} given, so 1 is used.")
    own = {**known, "unit": stated.unit and unit, "no_data": stated.no_data}
    return Records(
        points,
        unit=None if missing or not stated.unit else unit,
        viewpoint=np.array([0.0, 0.0, 0.0, 1.0] if options.intrinsics else [0.0, 0.0, 1.0, 0.0]),
        grid=grid,
        pixels=pixels,
        height_map=True,
        stated={name: value for name, value in own.items() if value is not None},
        notices=notices,
        disputed=disputed,
    )


def _positions(listed: Floats | None, count: int, pitch: float, own_pitch: float | None) -> Floats:
    return listed * (pitch / own_pitch) if listed is not None and own_pitch else np.arange(count) * pitch


def _measured(
    values: Array, options: ReadOptions, stated: Scale, notices: list[str]
) -> tuple[Floats, list[Bools]]:
    """The stored values in a row, with NaN for no data, and the sets of numbers that became NaN."""
    heights = values.astype(np.float64)
    heights[np.abs(heights) >= no_data.FILLER] = np.nan
    named = [value for value in (options.no_data, stated.no_data) if value is not None]
    marked = [(values == value) & np.isfinite(heights) for value in named or [0] * (values.dtype.kind == "u")]
    for each in marked:
        heights[each] = np.nan
    skipped = no_data.markers(heights)
    if not named:
        skipped |= no_data.dropouts(np.where(skipped, np.nan, heights))
    notices += no_data.notice(values, skipped)
    heights[skipped] = np.nan
    return heights.ravel(), [each.ravel() for each in (*marked, skipped)]
