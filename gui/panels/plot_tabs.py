"""The plots beside the list."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QTabWidget

from rakelight.gui.document import Document
from rakelight.gui.panels.plots import AxialPlot, Histogram, SectionPlot


class Plots(QTabWidget):
    def __init__(self, document: Document, level: QAction) -> None:
        super().__init__(documentMode=True)
        self._document = document
        self.section, self.histogram, self.axial = (
            SectionPlot(document),
            Histogram(document),
            AxialPlot(document),
        )
        self.tabBar().setDrawBase(False)
        for plot, title in ((self.section, "Section"), (self.histogram, "Histogram"), (self.axial, "Axial")):
            self.addTab(plot, title)
        self.level = QCheckBox("Level")
        self.level.setToolTip(level.toolTip())
        self.level.setStyleSheet("padding-right: 8px")
        self.level.clicked.connect(lambda: level.trigger())
        level.toggled.connect(self.level.setChecked)
        self.setCornerWidget(self.level, Qt.Corner.TopRightCorner)
        document.changed.connect(self._refresh)
        document.selection.changed.connect(self._on_selection)

    def _refresh(self) -> None:
        findings = self._document.analysis.latest
        self.setTabVisible(self.indexOf(self.axial), bool(findings and findings.pipe))

    def _on_selection(self) -> None:
        if self._document.selection.gauge is not None:
            self.setCurrentWidget(self.section)
