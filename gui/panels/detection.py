"""The framework and its three sliders."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from rakelight.core.inspection import numbers
from rakelight.core.result import Result
from rakelight.core.settings import FRAMEWORKS, PUBLISHED, SLIDERS
from rakelight.gui.document import Document
from rakelight.gui.widgets.log_slider import LogSlider
from rakelight.gui.widgets.parts import choose, chooser, column, label, row, say

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings

SMOOTHNESS_WORDS = {
    "decomposition": ("a more supple reference", "a stiffer reference"),
    "latent": ("freer outlines", "rounder regions"),
    "local": ("a sharper score", "a smoother score"),
}
"""Below and above the automatic value."""


class Detection(QWidget):
    held = Signal(bool)
    """A slider was taken hold of, or let go."""
    reaching = Signal(object)
    """The radius of a neighbourhood while k is held, and then None."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        titles = [(name, framework.title) for name, framework in FRAMEWORKS.items()]
        self.framework = chooser("framework", titles, document.switch)
        self.sliders = {name: LogSlider(name, spec) for name, spec in SLIDERS.items()}
        for name, slider in self.sliders.items():
            slider.moved.connect(partial(self._on_moved, name))
            slider.track.sliderPressed.connect(partial(self._set_dragging, True))
            slider.track.sliderReleased.connect(partial(self._set_dragging, False))
        choice = row(label("Framework", "heading"), self.framework)
        self.notices = label(role="notice", wrap=True)
        """Below the sliders, which would move as it comes and goes."""
        self.setLayout(column(choice, *self.sliders.values(), self.notices, gap=10))
        self.notices.hide()
        document.changed.connect(self._refresh)

    def _on_moved(self, name: str, value: float | None) -> None:
        self._document.tune(**{name: value})
        if name == "k":
            self._show_reach()

    def _set_dragging(self, dragging: bool) -> None:
        self._document.analysis.dragging = dragging
        self.held.emit(dragging)
        self._show_reach()

    def _show_reach(self) -> None:
        """It follows the handle at once, without waiting for a result."""
        result, k = self._document.analysis.result, self._document.state.settings.k
        if result and self._document.analysis.dragging and self.sliders["k"].track.isSliderDown():
            used = result.settings.sliders()[1]
            self.reaching.emit(result.facts.radius * ((k or used) / used) ** 0.5)
        else:
            self.reaching.emit(None)

    def _refresh(self) -> None:
        settings, analysis = self._document.state.settings, self._document.analysis
        framework, automatic, result = FRAMEWORKS[settings.framework], analysis.automatic, analysis.result
        choose(self.framework, settings.framework)
        published = settings.framework == "decomposition" and settings.solver == "pointsgrade"
        framework = PUBLISHED if published else framework
        self.framework.setToolTip(framework.prefer)
        if automatic and (automatic.framework, automatic.solver) != (settings.framework, settings.solver):
            automatic = None
        say(self.notices, "\n".join(_notices(result) if result else ()))
        meanings = _meanings(result, analysis.latest, self._document.scan.unit) if result else {}
        for name, slider in self.sliders.items():
            slider.setEnabled(automatic is not None)
            tick = analysis.max_lam if name == "lam" else None
            limit = f"\nThe tick is at {numbers.figure(tick)}: above it, nothing is found." if tick else ""
            slider.setToolTip(framework.sliders[name] + limit)
            slider.meaning.setText(meanings.get(name, " "))
            slider.meaning.setEnabled(analysis.colours_are_current or analysis.dragging)
            if automatic:
                slider.display(getattr(settings, name), getattr(automatic, name), tick)
            else:
                slider.track.tick = None


def _notices(result: Result) -> list[str]:
    """But for that of a table, which the banner gives with its remedy, and a lot's, which needs no action."""
    from rakelight.core.fit import SHARED_DAMAGE
    from rakelight.core.pipeline.file_order import TABLE

    return [notice for notice in result.notices if notice not in (TABLE, SHARED_DAMAGE)]


def _meanings(result: Result, findings: "Findings | None", unit: str | None) -> dict[str, str]:
    """What each slider means in the part's terms."""
    ratio = (result.settings.smoothness or 1) / (result.automatic.smoothness or 1)
    words = SMOOTHNESS_WORDS[result.settings.framework][ratio > 1]
    depth = result.facts.detectable_depth
    if findings and findings.scope.depth and findings.result.facts.detectable_depth:
        # The card's figure, in proportion while the findings lag behind a slider.
        depth *= findings.scope.depth / findings.result.facts.detectable_depth
    return {
        "lam": f"Finds dents deeper than {numbers.with_unit(depth, unit)}",
        "k": f"Compares each point with {numbers.with_unit(result.facts.radius, unit)} around it",
        "smoothness": "As chosen for this scan" if ratio == 1 else f"×{numbers.figure(ratio, 2)}: {words}",
    }
