"""The rarer options of detection."""

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QWidget

from rakelight.core.settings import PUBLISHED, SLIDERS
from rakelight.gui.commands.tuning import Tuning
from rakelight.gui.commands.viewing import Viewing
from rakelight.gui.document import Document
from rakelight.gui.widgets.fold import Fold
from rakelight.gui.widgets.parts import button, choose, chooser, column, label, row, say

SOLVERS = {"fast": "Rakelight", "pointsgrade": PUBLISHED.title}
DESCRIPTORS = {"fpfh": "FPFH", "pfh": "PFH", "tensor": "Tensor voting"}
OUTLIER_MODELS = {
    "covariance": "Robust covariance",
    "forest": "Isolation forest",
    "neighbours": "Nearest neighbours",
}


class Advanced(QWidget):
    def __init__(self, document: Document, tuning: Tuning, viewing: Viewing, research: bool) -> None:
        super().__init__()
        self._document = document
        self.flip = QCheckBox("Swap dents and bumps")
        self.flip.clicked.connect(lambda on: document.tune(flip=on))
        self.research = QCheckBox("Research views: Score, X, A and E")
        self.research.setChecked(research)
        self.research.clicked.connect(viewing.set_research)
        self._outside = label(role="note", wrap=True)
        self.share = QDoubleSpinBox(suffix="%", minimum=0.01, maximum=99, value=1, singleStep=0.25)
        self.share.setAccessibleName("Share of the surface to flag")
        self.bisect = button(
            "Set λ",
            lambda: tuning.flag_share(self.share.value() / 100),
            "Find the λ that flags about this share of the surface",
        )
        self.descriptor = chooser(
            "descriptor", DESCRIPTORS.items(), lambda name: document.tune(descriptor=name)
        )
        self.model = chooser(
            "outlier_model", OUTLIER_MODELS.items(), lambda name: document.tune(outlier_model=name)
        )
        # The sliders mean something else to each solver.
        self.solver = chooser(
            "solver", SOLVERS.items(), lambda name: document.tune(solver=name, **dict.fromkeys(SLIDERS))
        )
        self._solving = QWidget()
        self._solving.setLayout(row(label("Solver"), self.solver))
        self._local = QWidget()
        form = QFormLayout(self._local)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Descriptor", self.descriptor)
        form.addRow("Outlier model", self.model)
        bisection = row(label("Flag about"), self.share, self.bisect)
        self.fold = Fold(
            "Advanced", column(self._solving, self._local, bisection, self.flip, self._outside, self.research)
        )
        self.setLayout(column(self.fold))
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        settings, result = self._document.state.settings, self._document.analysis.result
        self.flip.setChecked(settings.flip)
        guessed = result is not None and not result.facts.outside_known
        say(self._outside, "This scan does not show which side is outside." if guessed else "")
        self._local.setVisible(settings.framework == "local")
        self._solving.setVisible(settings.framework == "decomposition")
        choose(self.solver, settings.solver)
        choose(self.descriptor, settings.descriptor)
        choose(self.model, settings.outlier_model)
