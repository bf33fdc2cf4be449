"""The part of a report that shows the test of its scan."""

import numpy as np

from rakelight.core.evaluation.sensitivity import Sensitivity
from rakelight.core.report import sensitivity as words
from rakelight.core.report.blocks import Block, Cell, Column, Figure, Figures, Heading, Row, Table
from rakelight.core.report.plots import BOTTOM, LEFT, RIGHT, TOP
from rakelight.core.report.rendering import templates
from rakelight.core.report.sensitivity_plot import KEY, SensitivityPlot
from rakelight.core.support.arrays import Floats

PERCENTAGES = (0, 25, 50, 75, 90, 100)


def sensitivity_blocks(sensitivity: Sensitivity, unit: str | None) -> list[Block]:
    plot = SensitivityPlot.of(sensitivity, unit)
    columns = [Column(words.HEADINGS[0], kind="word"), *map(Column, words.HEADINGS[1:])]
    rows = [Row([Cell(text) for text in words.cells(curve, unit)]) for curve in sensitivity.curves]
    return [
        Heading("What would have been found", words.explanation(sensitivity)),
        Figures([Figure(_svg(plot), 0.7)], {each.name: each.colour for each in plot.series}, KEY),
        Table(columns, rows),
    ]


def _svg(plot: SensitivityPlot) -> str:
    def across(depths: Floats | float) -> Floats:
        return np.round(np.interp(depths, plot.span, (LEFT, RIGHT)), 1)

    def up(shares: Floats | float) -> Floats:
        return np.round(np.interp(shares, (0, 100), (BOTTOM, TOP)), 1)

    def placed(rows: Floats) -> list[tuple[float, float]]:
        return list(zip(across(rows[:, 0]).tolist(), up(rows[:, 1]).tolist(), strict=True))

    frame = {
        "box": (LEFT, RIGHT, TOP, BOTTOM),
        "x_ticks": [(across(place), label) for place, label in plot.ticks],
        "y_ticks": [(up(share), f"{share}%") for share in PERCENTAGES],
    }
    series = [(each.colour, *map(placed, (each.dots, each.line, each.bar))) for each in plot.series]
    template = templates().get_template("sensitivity.html")
    return template.render(frame=frame, series=series, title=plot.titles[0]).strip()
