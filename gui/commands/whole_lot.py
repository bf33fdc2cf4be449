"""What holds for a whole lot: its set-up, and decisions on suspects."""

from functools import partial

from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.fit import SHARED_DAMAGE
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.numbers import counted
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.decisions import Decision, decisions_in
from rakelight.core.progress import Progress
from rakelight.core.report.wording import limits_in_words, nominal_in_words
from rakelight.gui.commands.accepting import Accepting
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.lots import Lots
from rakelight.gui.dialogs.lot_set_up import LotSetUp, Way
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.widgets.banner import Banner

MASTER = "This part must be good. It is accepted as a master, and the recipe is saved for later lots."
ALONE = "Each scan is judged alone, so a feature of the design may be taken for a defect."


class WholeLot(Group):
    def __init__(
        self, window: QMainWindow, document: Document, banner: Banner, lots: Lots, accepting: Accepting
    ) -> None:
        super().__init__(window, document, banner)
        self._lots, self._accepting = lots, accepting
        self.against_itself = self.action(
            "The rest of the &lot…", partial(self._set_up, "lot"), when=lambda: lots.current
        )
        self.keep = self.action(
            "Keep the decisions on suspects for the &lot",
            self._keep,
            tip="Confirm or dismiss the like suspects of every part that is not signed",
            when=lambda: lots.current and (document.state.edits.rejected or document.state.edits.confirmed),
        )
        lots.set_up_wanted.connect(self._set_up)

    def _set_up(self, first: str | None = None) -> None:
        document, recipe = self.document, self.document.recipe()
        alone = recipe.model_copy(update={"nominal": None, "settings": recipe.settings.changed(form=None)})
        follow, ways = partial(document.follow, "Set up the lot"), dict[str, Way]()
        if recipe.settings.form or (recipe.nominal and recipe.nominal.trusted):
            ways["own"] = (
                "This part's nominal",
                f"Nominal: {nominal_in_words(recipe)}.",
                partial(follow, recipe),
            )
        ways["lot"] = (
            "The rest of the lot",
            f"No good part is needed. {SHARED_DAMAGE}",
            partial(self._judge, alone),
        )
        if "own" not in ways:
            ways["master"] = "This part, as the master", MASTER, self._accepting.accept.trigger
        ways["alone"] = "Nothing", ALONE, partial(follow, alone)
        limits = limits_in_words(recipe.tolerances, document.scan.unit)
        intro = (
            f"Every part gets this one's settings and limits: {limits}."
            if recipe.tolerances.are_set
            else "No limits are set yet. When you enter them under Tolerances, every part gets them."
        )
        intro += " The table is removed from every scan." * recipe.exclude_table
        LotSetUp(self.window, intro, ways, first or next(iter(ways))).open()

    def _judge(self, recipe: Recipe) -> None:
        lot, document, engine = self._lots.lot, self.document, self.document.engine
        if lot is None:
            return

        def work(progress: Progress) -> NominalSource:
            from rakelight.core.inspection.lot_nominal import lot_nominal

            return lot_nominal(lot.paths(), recipe.read, recipe.exclude_table, progress=progress)

        def done(source: NominalSource) -> None:
            if document.engine is engine:
                self.banner.hide()
                now = {
                    "settings": document.state.settings.changed(form=None),
                    "tolerances": document.state.tolerances,
                }
                document.follow("Set up the lot", recipe.model_copy(update=now | {"nominal": source}))

        document.runner.submit(Job("Choosing scans of the lot", work, done, "nominal"))

    def _keep(self) -> None:
        lot, engine, state = self._lots.lot, self.document.engine, self.document.state

        def work(progress: Progress) -> tuple[Decision, ...]:
            detected = engine.detected(state, progress)
            if found := decisions_in(engine.scan.points, detected, state.edits, state.scan.title):
                return found
            raise RakelightError(
                "No decision here can be kept. Those on defects, and on suspects that were scanned only in "
                "part, stay with their own part."
            )

        def done(decisions: tuple[Decision, ...]) -> None:
            if lot is self._lots.lot:
                self._lots.share(decisions)
                self.say(f"Keeping {counted(len(decisions), 'decision')} for the parts that are not signed")

        self.document.runner.submit(Job("Keeping the decisions", work, done))
