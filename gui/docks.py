"""Where the panels sit. All but the first stay closed until they are wanted."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDockWidget,
    QFrame,
    QLayout,
    QMainWindow,
    QScrollArea,
    QSlider,
    QSplitter,
    QTabWidget,
    QWidget,
)

from rakelight.gui.commands.all import Commands
from rakelight.gui.commands.group import describe
from rakelight.gui.commands.labelling import Labelling
from rakelight.gui.document import Document
from rakelight.gui.panels.advanced import Advanced
from rakelight.gui.panels.detection import Detection
from rakelight.gui.panels.display import Display
from rakelight.gui.panels.gauges import GaugePanel
from rakelight.gui.panels.item_table import ItemTable
from rakelight.gui.panels.lot import LotPanel
from rakelight.gui.panels.plot_tabs import Plots
from rakelight.gui.panels.record import RecordPanel
from rakelight.gui.panels.review_bar import ReviewBar
from rakelight.gui.panels.scan_facts import ScanFacts
from rakelight.gui.panels.selected_reason import SelectedReason
from rakelight.gui.panels.summary import Summary
from rakelight.gui.panels.tolerances import TolerancePanel
from rakelight.gui.panels.truth import TruthPanel
from rakelight.gui.stage import Stage
from rakelight.gui.widgets.parts import STRETCH, column, label, row, tool

Area = Qt.DockWidgetArea
WHEELED = (QAbstractSpinBox, QComboBox, QSlider)
MARGIN = 12
LOT_DIGITS = 50
"""The width that leaves room for the names of a lot's parts."""
LIST_LINES = 15
"""The first height of the defect list, in lines of text, unless the window is low."""


class Docks:
    def __init__(self, window: QMainWindow, document: Document, stage: Stage, commands: Commands) -> None:
        viewer, tuning = stage.viewer, commands.tuning
        self._window, self._view = window, viewer.widget
        self._behind: set[QDockWidget] = set()
        """Panels that are open, under another's tab."""
        self.facts, self.summary, self.detection = ScanFacts(document), Summary(document), Detection(document)
        self.advanced = Advanced(document, tuning, commands.viewing, viewer.look.research)
        self.display = Display(document, viewer)
        labelling = Labelling(window, document, stage, commands.correcting)
        self.table, self.plots = ItemTable(document), Plots(document, commands.measuring.level)
        self.tolerances, self.truth = TolerancePanel(document), TruthPanel(document, tuning, labelling)
        self.details, self.parts = RecordPanel(document, commands.signing), LotPanel(commands.lots)
        self.readings = GaugePanel(document, commands.measuring)
        split = _List(childrenCollapsible=False)
        self.reason, listed = SelectedReason(document), QWidget()
        listed.setLayout(column(self.table, self.reason, gap=0))
        split.addWidget(listed)
        split.addWidget(self.plots)
        split.setSizes([640, 360])

        main = self.facts, self.summary, self.detection, self.advanced, _rule(), self.display
        side = _Side(column(*main, self.summary.assumed, STRETCH, gap=10), 41)
        self.main = self._add("Detection", side, Area.LeftDockWidgetArea)
        self.main.setTitleBarWidget(QWidget())
        self.defects = self._add("Defects", split, Area.BottomDockWidgetArea, "Ctrl+D")
        self.defects.setTitleBarWidget(
            _title_bar(self.defects, ReviewBar(document, self.table, commands.reviewing))
        )
        self.defects.setFocusProxy(self.table)
        self.limits = self._side(
            "Tolerances", self.tolerances, self.tolerances.boxes["max_depth_mm"], "Ctrl+T"
        )
        self.gauges = self._side("Gauges", self.readings, self.readings.list, "Ctrl+G")
        self.record = self._side("Record", self.details, self.details.boxes["part"], "Ctrl+I")
        self.lot = self._side("Lot", self.parts, self.parts.table, "Ctrl+L")
        self.labels = self._side("True labels", self.truth, self.truth.source)
        self.all = self.main, self.defects, self.limits, self.gauges, self.record, self.lot, self.labels
        describe(self.defects.toggleViewAction(), "format-list-numbered", "List and review the defects")
        describe(self.limits.toggleViewAction(), "scale-balance", "Judge the part against tolerances")
        window.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        for dock in self.all[3:]:
            window.tabifyDockWidget(self.limits, dock)
        for dock in self.all[1:]:
            dock.hide()
        for dock in set(self.all) - {self.lot}:
            dock.widget().setEnabled(False)
            document.opened.connect(lambda dock=dock: dock.widget().setEnabled(True))
        self.summary.why.clicked.connect(lambda: self.bring_up(self.limits))
        commands.measuring.laid.connect(partial(self.bring_up, self.gauges, self.defects))
        commands.lots.opened.connect(partial(self.bring_up, self.lot))
        commands.lots.opened.connect(self._widen_for_names)
        commands.signing.unnamed.connect(partial(self.bring_up, self.record))
        commands.signing.unnamed.connect(self.details.boxes["operator"].setFocus)
        document.selection.visited.connect(self.defects.show)

    def bring_up(self, *docks: QDockWidget) -> None:
        for dock in docks:
            dock.show()
            dock.raise_()

    def _widen_for_names(self) -> None:
        wanted = self.lot.fontMetrics().horizontalAdvance("0" * LOT_DIGITS)
        width = max(self.lot.width(), min(wanted, self._window.width() // 3))
        self._window.resizeDocks([self.lot], [width], Qt.Orientation.Horizontal)

    def _side(self, title: str, panel: QWidget, first: QWidget, keys: str = "") -> QDockWidget:
        dock = self._add(title, _Side(column(panel), 38), Area.RightDockWidgetArea, keys)
        dock.setFocusProxy(first)
        return dock

    def _add(self, title: str, content: QWidget, area: Area, keys: str = "") -> QDockWidget:
        dock = QDockWidget(title, self._window)
        dock.setObjectName(title)
        dock.setWidget(content)
        dock.setTitleBarWidget(_title_bar(dock))
        dock.setFeatures(dock.DockWidgetFeature.DockWidgetClosable | dock.DockWidgetFeature.DockWidgetMovable)
        dock.toggleViewAction().setShortcut(keys)
        dock.visibilityChanged.connect(partial(self._on_visibility, dock))
        dock.toggleViewAction().triggered.connect(partial(self._on_toggled, dock))
        self._window.addDockWidget(area, dock)
        return dock

    def _on_visibility(self, dock: QDockWidget, seen: bool) -> None:
        if seen:
            self._behind.discard(dock)
        elif dock.isVisible():
            self._behind.add(dock)

    def _on_toggled(self, dock: QDockWidget) -> None:
        """The keys go to a panel that was asked for, and back to the part when it is put away."""
        if not dock.isVisible() and dock in self._behind:  # Its key brings it forward before it puts it away.
            dock.show()
        dock.raise_()
        (dock if dock.isVisible() else self._view).setFocus()


class _Side(QScrollArea):
    """A column of controls that scrolls, and is never narrower than so many digits."""

    def __init__(self, content: QLayout, digits: int) -> None:
        super().__init__(widgetResizable=True)
        page = QWidget()
        content.setContentsMargins(MARGIN, MARGIN // 2, MARGIN, MARGIN // 2)
        page.setLayout(content)
        self.setWidget(page)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * digits))
        self._content = content
        self.verticalScrollBar().rangeChanged.connect(self._keep_width)
        for kind in WHEELED:
            for control in page.findChildren(kind):
                control.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The wheel scrolls the column, and changes no setting that passes under the cursor."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, WHEELED):
            event.ignore()
            return True
        return super().eventFilter(watched, event)

    def _keep_width(self, least: int, most: int) -> None:
        """The scroll bar takes its room from the margin, so that no slider shrinks under the user's hand."""
        margins = self._content.contentsMargins()
        margins.setRight(max(0, MARGIN - self.verticalScrollBar().sizeHint().width() * (most > least)))
        self._content.setContentsMargins(margins)

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), super().sizeHint().height())


class _List(QSplitter):
    def sizeHint(self) -> QSize:
        height = min(LIST_LINES * self.fontMetrics().height(), self.window().height() // 3)
        return QSize(super().sizeHint().width(), height)


def _title_bar(dock: QDockWidget, controls: QWidget | None = None) -> QWidget:
    """Qt's own close button cannot be seen on a dark ground."""
    close = QAction(f"Close {dock.windowTitle()}", dock)
    close.triggered.connect(dock.close)
    button = tool(describe(close, "close"))
    button.setProperty("role", "close")
    bar, layout = QWidget(), row(label(dock.windowTitle(), "heading"), controls, button, gap=12)
    layout.setStretch(1, 1)
    layout.setContentsMargins(MARGIN, 2, 4, 0)
    bar.setLayout(layout)
    return bar


def _rule() -> QFrame:
    rule = QFrame()
    rule.setProperty("role", "rule")
    return rule
