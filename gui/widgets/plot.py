"""What the plots and the flat map share."""

from collections.abc import Iterable

import pyqtgraph as pg
from PySide6.QtCore import Qt

from rakelight.gui.theme import Theme

SIDES = ("bottom", "left")


def plot_widget() -> pg.PlotWidget:
    plot = pg.PlotWidget(background=None, enableMenu=False)
    plot.hideButtons()
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.getPlotItem().setContentsMargins(4, 0, 12, 2)
    plot.getAxis("bottom").setTickDensity(0.6)
    for side in SIDES:  # once an axis has scaled its numbers by a prefix, it keeps that scale
        plot.getAxis(side).enableAutoSIPrefix(False)
    return plot


def title_axes(plot: pg.PlotWidget, titles: Iterable[str], theme: Theme) -> None:
    for side, title in zip(SIDES, titles, strict=False):
        axis = plot.getAxis(side)
        axis.setStyle(maxTickLevel=1)
        axis.setPen(theme.line)
        axis.setTextPen(theme.muted)
        axis.setLabel(title, color=theme.muted)
