"""A height map as text: a matrix that may have a header, and positions along its top and side."""

from dataclasses import replace

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import text_blocks, text_lines
from rakelight.core.io.grids import metrology
from rakelight.core.io.grids.height_map import Scale, from_heights, orientation_of
from rakelight.core.io.limits import check_complete
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.text.channels import channels, heights_among
from rakelight.core.io.text.columns import PATTERN_ROWS, is_whole
from rakelight.core.io.text.header import Header, is_gocator
from rakelight.core.io.text.layout import Layout
from rakelight.core.io.text.rows import Rows
from rakelight.core.io.units import MILLIMETRES, unit_named, words
from rakelight.core.progress import Progress, silent
from rakelight.core.support.arrays import Floats

EVEN = 0.1
"""Steps that differ by less than this share are one pitch, rounded."""


def is_described(layout: Layout, wide: bool = True) -> bool:
    """Whether the lines above the rows say that they are heights. Unless `wide`, a pitch is not enough."""
    header = Header.of(layout.remarks, layout.dialect)
    sized = header.number("columns") == layout.width and header.number("rows") and header.describes_a_map
    return bool(sized or _top_line(layout) or (wide and (header.describes_a_map or _is_for_library(layout))))


def from_text(text: str, layout: Layout, options: ReadOptions, progress: Progress) -> Records:
    """The channel of heights, to the scale that the file states."""
    if _is_for_library(layout):
        return metrology.from_text(text, options)
    lines = list(text_lines(text, silent))
    found = channels(lines, layout)
    channel = heights_among(found)
    rows = Rows(replace(layout, start=channel.start))
    body = "\n".join(lines[channel.start : channel.end])
    values = np.concatenate([rows.parse(block) for block in text_blocks(body, progress)])
    corner, top = _top_line(layout) or ("", None)
    # A last column with no data is no separator at the end of each row, if the header counts it.
    columns = channel.header.number("columns") if top is None else len(top) + 1
    matrix = rows.matrix(values, channel.header.number("rows") != len(values), columns != layout.width)
    matrix = _without_padding(matrix, channel.header.number("rows"), top is not None)

    notices = [] if is_described(layout) else list(layout.notices)
    if len(found) > 1:
        notices.append(f"Of {len(found)} matrices, the one from line {channel.start + 1:,} was read.")
    lengths = is_gocator(layout.remarks) or any(map(unit_named, words(corner)))
    matrix, x, y = _without_rulers(matrix, top, lengths, notices)
    if x is None and is_gocator(layout.remarks):
        raise RakelightError("This Gocator file holds no surface with x along its top: export a Surface.")
    _check_size(channel.header, matrix.shape)
    records = from_heights(matrix, options, _scale(channel.header, matrix, x, y, corner, notices))
    records.notices += notices
    records.channel = found.index(channel), len(found)
    return records


def _is_for_library(layout: Layout) -> bool:
    return layout.dialect.separator in (None, "\t") and bool(metrology.HEADERS.search(layout.remarks))


def _top_line(layout: Layout) -> tuple[str, Floats] | None:
    """A corner such as Y\\X and the positions beside it, if that is the last line above the rows."""
    above = layout.remarks.rstrip().count("\n")
    corner, *cells = layout.dialect.cells(layout.remarks.split("\n")[above]) or [""]
    values = np.array(
        [layout.dialect.number(cell) for cell in (cells if all(cells[-1:]) else cells[:-1])], float
    )
    fits = (
        len(cells) == layout.width - 1
        and np.isfinite(values).sum() > 3
        and layout.dialect.number(corner) is None
    )
    if not (fits and _is_monotonic(values[np.isfinite(values)])):
        return None
    if np.isnan(values).any():
        raise RakelightError(f"Line {above + 1:,} lacks the position of a column.")
    return corner, values


def _without_padding(matrix: Floats, rows: float | None, has_top: bool) -> Floats:
    """Less the empty rows that a spreadsheet adds: those with no position, or at the ends beyond `rows`."""
    filled = np.flatnonzero(~np.isnan(matrix).all(axis=1))
    if len(filled) in (0, len(matrix)):
        return matrix
    if has_top or _has_blank_corner(matrix[filled]) or _is_ruler(matrix[filled[1:], :2].T):
        return matrix[filled]
    if not rows:
        return matrix
    end = max(int(rows), filled[-1] + 1)
    return matrix[min(filled[0], end - int(rows)) : end]


def _without_rulers(
    matrix: Floats, top: Floats | None, lengths: bool, notices: list[str]
) -> tuple[Floats, Floats | None, Floats | None]:
    """The heights, and the positions of their columns and rows where these are more than a numbering.

    `lengths` says that they are positions even if they run 0, 1, 2.
    """
    if top is not None:
        has_top, has_side = False, matrix.shape[1] > len(top)
    elif _has_blank_corner(matrix):
        has_top = has_side = True
    else:
        has_top, has_side = _is_ruler(matrix[:2, 1:]), _is_ruler(matrix[1:, :2].T)
    x, y = matrix[0, int(has_side) :] if has_top else top, matrix[int(has_top) :, 0] if has_side else None
    rulers = [ruler if ruler is not None and _is_monotonic(ruler) else None for ruler in (x, y)]
    counts = [ruler is None or (ruler[0] in (0, 1) and (np.diff(ruler) == 1).all()) for ruler in rulers]
    counted = all(counts) and not lengths
    if top is None and not lengths:
        rulers = [None if count else ruler for ruler, count in zip(rulers, counts, strict=True)]
    for taken, line in ((has_top, "row"), (has_side, "column")):
        if taken:
            notices.append(
                f"The first {line} was taken for {'labels' if counted else 'positions'}, not heights."
            )
    x, y = (None, None) if counted else rulers
    return matrix[int(has_top) :, int(has_side) :], x, y


def _has_blank_corner(matrix: Floats) -> bool:
    """Whether positions run along the top and the side from an empty first cell."""
    return min(matrix.shape) > 3 and np.isnan(matrix[0, 0]) and all(map(_rises_alone, (matrix, matrix.T)))


def _is_monotonic(values: Floats) -> bool:
    steps = np.diff(values)
    return len(steps) > 0 and bool((steps > 0).all() or (steps < 0).all())


def _rises_alone(matrix: Floats) -> bool:
    """Whether the first row runs one way, in steps that the second does not follow."""
    first, second = np.diff(matrix[:2, 1:])
    return _is_monotonic(matrix[0, 1:]) and np.isclose(second, first, rtol=0.5, atol=0).mean() < 0.5


def _is_ruler(lines: Floats) -> bool:
    """Whether the first of two lines rises in even steps that the second does not follow."""
    if lines.shape[0] < 2 or lines.shape[1] < PATTERN_ROWS:
        return False
    first, second = np.diff(lines)
    step = first.mean()
    even = step != 0 and np.allclose(first, step, rtol=EVEN, atol=0)
    return bool(even and np.isclose(second, step, rtol=0.5, atol=0).mean() < 0.5)


def _check_size(header: Header, shape: tuple[int, ...]) -> None:
    rows, columns = header.number("rows"), header.number("columns")
    if header.number("width") == shape[1] and not header.entries["width"].unit:
        rows = header.number("height")
    check_complete(int(columns or 0), shape[1], "columns")
    check_complete(int(rows or 0), shape[0], "rows")
    if shape[0] > (rows or shape[0]) or shape[1] > (columns or shape[1]):
        raise RakelightError(
            f"The file holds {shape[1]} × {shape[0]} values, more than its header describes."
        )


def _scale(
    header: Header, matrix: Floats, x: Floats | None, y: Floats | None, corner: str, notices: list[str]
) -> Scale:
    """All lengths in the unit of the heights or, if that is not stated, of the pitch."""
    axes_unit = next(filter(None, map(unit_named, words(corner))), None) or header.unit_of("lateral_unit")
    height_unit = header.unit_of("step", "height_unit")
    across = _pitch(header, x, ("pitch_x", "pitch", "bare_pitch", "width"), matrix.shape[1], axes_unit)
    down = _pitch(header, y, ("pitch_y", "pitch", "bare_pitch", "height"), matrix.shape[0], axes_unit)
    unit = height_unit or across[1]
    pitch, pitch_y = (
        length and length * (MILLIMETRES[own] / MILLIMETRES[unit] if own and unit else 1)
        for length, own in (across, down)
    )
    # A scale beside fractional values has been applied to them already.
    counts = header.number("step") if is_whole(matrix[np.isfinite(matrix)]) else None
    step = counts or (1.0 if height_unit or (pitch and not unit) else None)
    if pitch and height_unit and not across[1]:
        notices.append(f"The file states no unit for x and y, so that of its heights, {unit}, is taken.")
    x_step, y_step = (1 if x is None else x[-1] - x[0]), (-1 if y is None else y[-1] - y[0])
    return Scale(
        pitch or pitch_y,
        pitch_y,
        step,
        unit,
        header.number("no_data"),
        orientation_of(x_step, y_step),
        _listed(x, pitch),
        _listed(y, pitch_y),
    )


def _pitch(
    header: Header, ruler: Floats | None, keys: tuple[str, ...], count: int, unit: str | None
) -> tuple[float | None, str | None]:
    """Along one axis, with its unit: from the positions, the axis's pitch, a common pitch or the size."""
    if ruler is not None:
        return float(np.ptp(ruler)) / (len(ruler) - 1), unit
    for key in keys:
        entry = header.entries.get(key)
        if entry and entry.numbers and entry.numbers[0] > 0 and (entry.unit or key != keys[-1]):
            value = entry.numbers[-1 if keys[0] == "pitch_y" and len(entry.numbers) == 2 else 0]
            return value / (count if key == keys[-1] else 1), entry.unit or unit
    return None, None


def _listed(ruler: Floats | None, pitch: float | None) -> Floats | None:
    """The positions, ascending and in the unit of `pitch`. Even ones lose their rounding."""
    if ruler is None or not pitch:
        return None
    ruler = np.sort(ruler)
    even, step = np.linspace(ruler[0], ruler[-1], len(ruler), retstep=True)
    listed: Floats = (even if np.abs(ruler - even).max() < step / 2 else ruler) * (pitch / step)
    return listed
