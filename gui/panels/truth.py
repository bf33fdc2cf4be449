"""How the result compares with true labels."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from rakelight.core.evaluation.metrics import METRICS, Confusion, unscored
from rakelight.core.inspection import numbers
from rakelight.gui.commands.labelling import EDITED, Labelling
from rakelight.gui.commands.tuning import Tuning
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import STRETCH, button, chooser, column, label, row, tool

MEANINGS = (
    "False omission rate: the share of the points called sound that are defects",
    "The share of true defect points that were not flagged",
    "False positive rate: the share of sound points that were flagged",
    "Balanced accuracy: 1 − (miss rate + FPR) / 2",
    "Overlap of the flagged and the true points: 1 is perfect",
)
"""Of `METRICS`."""


class TruthPanel(QWidget):
    def __init__(self, document: Document, tuning: Tuning, labelling: Labelling) -> None:
        super().__init__()
        self._document, self._tuning, self._labelling = document, tuning, labelling
        self.source = chooser("true_labels", [], self._on_source)
        self.source.setSizeAdjustPolicy(self.source.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.browse = button(
            "File…", tuning.truth_from_file, "A mask image, a list of labels or a labelled cloud"
        )
        self.metrics = {name: label() for name in METRICS}
        form = QFormLayout()
        for (name, value), meaning in zip(self.metrics.items(), MEANINGS, strict=True):
            title = label(name)
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            for widget in (title, value):
                widget.setToolTip(meaning)
            form.addRow(title, value)
        self.search = button("Search for the best settings", tuning.search.trigger, tuning.search.toolTip())
        self.compare = button("Compare frameworks…", tuning.compare.trigger)
        self.corrected = label("These figures include your corrections to the result.", "notice", wrap=True)
        self.corrected.hide()
        worded = partial(tool, style=Qt.ToolButtonStyle.ToolButtonTextOnly)
        brushes = row(label("Brush", "note"), *map(worded, labelling.brushes), STRETCH, gap=2)
        self.start, self.export = (
            button(each.text(), each.trigger, each.toolTip()) for each in (labelling.start, labelling.export)
        )
        source = row(self.source, self.browse)
        source.setStretch(0, 1)
        self.setLayout(
            column(
                source,
                self.start,
                brushes,
                self.export,
                form,
                self.corrected,
                self.search,
                self.compare,
                STRETCH,
            )
        )
        document.changed.connect(self._refresh)

    def _on_source(self, name: str | None) -> None:
        if name is None:
            self._document.set_truth(None, None)
        elif name == EDITED:
            self._labelling.show_edited()
        elif name != self._document.truth_name:
            self._tuning.truth_from_field(name)

    def _refresh(self) -> None:
        document = self._document
        edited = EDITED if self._labelling.edited else None
        names = list(dict.fromkeys([None, *document.engine.label_fields, edited, document.truth_name]))
        if names != [self.source.itemData(index) for index in range(self.source.count())]:
            self.source.clear()
            for name in names:
                self.source.addItem(name or "None", name)
        self.source.setCurrentIndex(names.index(document.truth_name))
        truth, result = document.truth, document.analysis.result
        if truth is not None and document.scene and document.scene.excluded is not None:
            truth = unscored(truth, document.scene.excluded)
        values = Confusion.of(result.labels, truth).metrics() if result and truth is not None else {}
        for name, shown in self.metrics.items():
            shown.setText(numbers.metric(values.get(name)))
            shown.setEnabled(document.analysis.colours_are_current or document.analysis.dragging)
        self.corrected.setVisible(bool(values) and document.state.edits.corrects_labels)
        self.start.setEnabled(document.analysis.findings is not None)
        for needing in (self.search, self.export):
            needing.setEnabled(truth is not None)
