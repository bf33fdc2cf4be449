"""Every group of commands."""

from PySide6.QtWidgets import QMainWindow

from rakelight.gui.commands.accepting import Accepting
from rakelight.gui.commands.correcting import Correcting
from rakelight.gui.commands.exporting import Exporting
from rakelight.gui.commands.lots import Lots
from rakelight.gui.commands.measuring import Measuring
from rakelight.gui.commands.nominal import Nominals
from rakelight.gui.commands.opening import Opening
from rakelight.gui.commands.recipes import Recipes
from rakelight.gui.commands.reviewing import Reviewing
from rakelight.gui.commands.saving import Saving
from rakelight.gui.commands.signing import Signing
from rakelight.gui.commands.testing import Testing
from rakelight.gui.commands.tuning import Tuning
from rakelight.gui.commands.viewing import Viewing
from rakelight.gui.commands.whole_lot import WholeLot
from rakelight.gui.document import Document
from rakelight.gui.stage import Stage


class Commands:
    def __init__(self, window: QMainWindow, document: Document, stage: Stage) -> None:
        shared = window, document, stage.banner
        self.saving = Saving(*shared, stage.viewer)
        self.opening = Opening(*shared, self.saving.may_discard)
        self.lots = Lots(*shared, self.saving)
        self.recipes = Recipes(*shared, self.opening)
        self.accepting = Accepting(*shared, self.recipes)
        self.whole_lot = WholeLot(*shared, self.lots, self.accepting)
        self.correcting = Correcting(*shared, stage.viewer, stage.pointer)
        self.testing = Testing(*shared, stage, self.correcting)
        self.exporting = Exporting(*shared, stage, self.testing)
        self.reviewing = Reviewing(*shared, self.correcting)
        self.measuring = Measuring(*shared, self.correcting)
        self.nominals = Nominals(*shared, stage.viewer, self.correcting, self.whole_lot.against_itself)
        self.signing = Signing(*shared)
        self.tuning = Tuning(*shared, stage.viewer)
        self.viewing = Viewing(*shared, stage)
