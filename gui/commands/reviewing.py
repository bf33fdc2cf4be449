"""Going through the findings, and deciding on each. Keys act at once, on the findings on show."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QMainWindow

from rakelight.core.defects.defect import Kind
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.judging import items
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.numbers import counted
from rakelight.core.inspection.tolerances import KINDS
from rakelight.core.result import Result
from rakelight.gui.commands.correcting import Correcting
from rakelight.gui.commands.group import Group, describe
from rakelight.gui.dialogs.question import Question
from rakelight.gui.document import Document
from rakelight.gui.widgets.banner import Banner

OPEN = ("defect", "suspect")
"""The states of items that nobody has decided on."""


class Reviewing(Group):
    def __init__(
        self, window: QMainWindow, document: Document, banner: Banner, correcting: Correcting
    ) -> None:
        super().__init__(window, document, banner)
        self._selection = selection = document.selection
        self._correcting = correcting
        selection.listed_changed.connect(self.refresh)

        def listed() -> object:
            return selection.listed

        def among(*states: str) -> Callable[[], bool]:
            return lambda: any(item.state in states for item in selection.items)

        def selected() -> object:
            return selection.items

        self.next = self.action("&Next", partial(self._step, 1), "J", "chevron-down", when=listed)
        self.previous = self.action("&Previous", partial(self._step, -1), "K", "chevron-up", when=listed)
        tip = "Call it a defect, and go to the next"
        self.confirm = self.action("&Confirm", self._confirm, "C", "check", tip, selected)
        open_to_doubt = among("defect", "confirmed", "suspect", "dismissed")
        self.dismiss = self.action("&Dismiss", self._dismiss, "X", when=open_to_doubt)
        self.dismiss.setShortcuts([QKeySequence("X"), QKeySequence("Del")])
        describe(self.dismiss, "close-circle-outline", "Call it no defect, and go to the next")
        self.reopen = self.action(
            "Take the decision &back", self._reopen, "R", when=among("confirmed", "dismissed")
        )
        self.all = self.action(
            "Select a&ll listed", lambda: selection.select(*selection.listed), "Ctrl+A", when=listed
        )
        self.alike = self.action("Select &all like this", self._select_alike, "A", when=selected)
        self.merge = self.action("&Merge", self._merge, "M", when=lambda: len(selection.defects) > 1)
        self.split = self.action("&Split…", self._split, "V", when=lambda: len(selection.defects) == 1)
        self.kinds = [
            self.action(
                kind.capitalize(), partial(self._name, kind), str(key), when=lambda: selection.defects
            )
            for key, kind in enumerate(KINDS, 1)
        ]
        self.comment = self.action("C&omment…", self._ask_comment, "F2", when=selected)
        self.renumber = self.action("&Renumber, deepest first", document.renumber, when=listed)

    def _step(self, step: int) -> None:
        """A review starts on the mark that fails the part."""
        selection = self._selection
        first = self._most_urgent() if step > 0 and not selection.items else None
        selection.visit(first or selection.beside(step) or selection.current)

    def _most_urgent(self) -> Item | None:
        """The findings on show may not have the last decisions yet, but the edits do."""
        edits = self.document.state.edits
        decided = (edits.confirmed | edits.rejected).mask(len(self.document.scan))
        return self._selection.most_urgent(
            lambda item: item.state in OPEN and not decided[item.indices].all()
        )

    def _apply(self, title: str, change: Callable[[Edits, Result], Edits]) -> None:
        if findings := self.document.analysis.latest:
            self.document.edit(title, change(self.document.state.edits, findings.result))

    def _decide(self, verb: str, chosen: list[Item], change: Callable[[Edits, Result], Edits]) -> None:
        """After the last one nothing is selected, so that one key too many undoes no decision."""
        reviewing = any(item.state in OPEN for item in chosen)
        following = self._most_urgent() if reviewing else self._selection.beside(1, wrap=False)
        self._apply(f"{verb} {_named(chosen)}", change)
        self._selection.visit(following)
        self.say(f"{verb}ed {_named(chosen)}{'' if following else '. That was the last in the list'}")

    def _confirm(self) -> None:
        chosen = list(self._selection.items)
        self._decide("Confirm", chosen, lambda edits, _: edits.confirm(chosen))

    def _dismiss(self) -> None:
        chosen = [item for item in self._selection.items if item.state != "design"]
        by = self.document.state.record.operator
        self._decide(
            "Dismiss",
            chosen,
            lambda edits, shown: items.remarked(edits.reject_all(chosen, shown), chosen, shown, by=by),
        )

    def _reopen(self) -> None:
        self._apply("Take the decision back", lambda edits, _: edits.reopen(self._selection.items))

    def _select_alike(self) -> None:
        findings, model = self.document.analysis.latest, self._selection.current
        if findings and model:
            pool = self._selection.listed if model in self._selection.listed else findings.items
            self._selection.select(*(item for item in pool if item.is_like(model)))
            self.say(f"Selected {len(self._selection.items):,} of about the same size")

    def _merge(self) -> None:
        self._apply("Merge", lambda edits, shown: items.merged(edits, self._selection.defects, shown))

    def _split(self) -> None:
        item, points = self._selection.defects[0], self.document.scan.points

        def cut(start: int, end: int) -> None:
            self._apply(
                "Split", lambda edits, shown: items.split(edits, item, shown, points[start], points[end])
            )

        self._correcting.pick_line(f"Split {item.label} along a line", cut)

    def _name(self, kind: Kind) -> None:
        chosen = self._selection.defects
        self._apply(f"Call it a {kind}", lambda edits, shown: items.remarked(edits, chosen, shown, kind=kind))

    def _ask_comment(self) -> None:
        chosen = list(self._selection.items)

        def answered(comment: str) -> None:
            self._apply("Comment", lambda edits, shown: items.remarked(edits, chosen, shown, comment=comment))

        _CommentDialog(self.window, chosen, answered).open()


class _CommentDialog(Question):
    def __init__(self, window: QMainWindow, chosen: list[Item], answered: Callable[[str], None]) -> None:
        box = QLineEdit(chosen[-1].comment)
        box.setAccessibleName("Comment")
        box.setMinimumWidth(box.fontMetrics().horizontalAdvance("0" * 50))
        super().__init__(window, "Comment", f"On {_named(chosen)}, for the report:", box)
        self._box, self._answered = box, answered

    def answer(self) -> None:
        self._answered(self._box.text().strip())


def _named(chosen: list[Item]) -> str:
    return f"no. {chosen[0].label}" if len(chosen) == 1 else counted(len(chosen), "region")
