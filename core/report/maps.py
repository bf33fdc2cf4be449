"""The flat map, as the report's picture and as a CSV grid."""

import base64
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.maps.flat_map import FlatMap
from rakelight.core.inspection.measuring.pipe import clock
from rakelight.core.report.pictures import COLOURS, deviation_colours
from rakelight.core.report.plots import Ticks, axis
from rakelight.core.report.tables import write_csv

LEFT, TOP, WIDEST, HIGHEST = 52, 8, 820, 340
"""The room for the map inside the template's view box."""


@dataclass(frozen=True)
class MapPicture:
    uri: str
    box: tuple[float, float, float, float]
    """Left, right, top and bottom."""
    x_ticks: Ticks
    y_ticks: Ticks
    numbers: dict[int, tuple[float, float]]
    """The places of defects."""


def map_picture(flat: FlatMap, findings: Findings, numbered: Sequence[Item], factor: float) -> MapPicture:
    """With the numbers of some items, and lengths multiplied by `factor`."""
    deviation, outlines = flat.with_suspects(findings)
    colours = deviation_colours(findings.colours.levels(np.nan_to_num(deviation)))
    colours[np.isnan(deviation)] = COLOURS["unassessed"]
    colours[outlines] = COLOURS["suspect"]
    colours[flat.rows < 0] = 255
    file = io.BytesIO()
    Image.fromarray(colours.astype(np.uint8)).save(file, "PNG")
    scale = float(np.min((WIDEST, HIGHEST) / flat.size))
    right, bottom = np.round((LEFT, TOP) + scale * flat.size, 1)
    spans = factor * np.array([flat.corner, flat.corner + flat.size]).T
    x_ticks = axis(spans[0], (LEFT, right), max(2, (right - LEFT) // 70))[1]
    y_ticks = axis(spans[1], (TOP, bottom), max(2, (bottom - TOP) // 45))[1]
    if flat.radius:
        y_ticks = [(round(TOP + scale * (down - flat.corner[1]), 1), hour) for down, hour in flat.hours()]
        y_ticks = y_ticks[:: 1 + int(12 * len(y_ticks) / (bottom - TOP))]
    places = {
        item.number: tuple(np.round((LEFT, TOP) + scale * (flat.place_of(item.indices) - flat.corner), 1))
        for item in reversed(numbered)
    }
    uri = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return MapPicture(uri, (LEFT, right, TOP, bottom), x_ticks, y_ticks, places)


def write_grid(path: str | os.PathLike[str], flat: FlatMap, unit: str | None) -> None:
    """Deviations in the scan's unit, under the places of the cells' middles. What is not known is empty."""
    lines, columns = flat.deviation.shape
    right = [f"{flat.corner[0] + (column + 0.5) * flat.cell:.7g}" for column in range(columns)]
    corner = ("arc \\ axial" if flat.radius else "down \\ right") + (f", {unit}" if unit else "")

    def row(line: int) -> dict[str, object]:
        down = flat.corner[1] + (line + 0.5) * flat.cell
        cells = zip(right, flat.deviation[line].tolist(), strict=True)
        known = {place: float(f"{value:.5g}") for place, value in cells if value == value}
        return {corner: float(f"{down:.7g}"), "clock": flat.radius and clock(down / flat.radius), **known}

    write_csv(path, [*(["clock"] if flat.radius else []), corner, *right], map(row, range(lines)))
