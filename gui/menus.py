"""The places of the commands in the menus and tool bars."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QWidget

from rakelight.gui.commands.all import Commands
from rakelight.gui.commands.group import describe
from rakelight.gui.dialogs.help import show_about, show_habits
from rakelight.gui.docks import Docks
from rakelight.gui.panels.recipe_button import RecipeButton

Entry = QAction | QMenu
ICON_SIZE = QSize(20, 20)


def add_menus(
    window: QMainWindow, commands: Commands, docks: Docks, tools: QToolBar, reset_layout: QAction
) -> None:
    opening, saving, exporting = commands.opening, commands.saving, commands.exporting
    correcting, tuning, viewing = commands.correcting, commands.tuning, commands.viewing
    reviewing, measuring, lots = commands.reviewing, commands.measuring, commands.lots
    nominals = commands.nominals
    menu, always = partial(_menu, window), partial(viewing.action, when=None)
    menus = (
        menu(
            "&File",
            [opening.browse, opening.recent, opening.rescale],
            [lots.browse, menu("Lot", [lots.next, lots.previous, lots.set_up, lots.report])],
            [saving.save, saving.save_as],
            [commands.recipes.menu],
            [exporting.labelled, menu("Export o&ther", exporting.others), exporting.report],
            [always("&Quit", window.close, "Ctrl+Q")],
        ),
        menu(
            "&Edit",
            [correcting.undo, correcting.redo],
            correcting.tools.values(),
            [correcting.remove_table, correcting.include_table],
            [correcting.include_all, correcting.clear],
        ),
        menu(
            "&Nominal",
            [*nominals.kinds.values(), nominals.browse, nominals.lot],
            [commands.accepting.accept],
            [nominals.overlay, nominals.align],
            [nominals.sound, nominals.whole],
            [nominals.keep, nominals.forget],
        ),
        menu(
            "&Review",
            [reviewing.next, reviewing.previous],
            [reviewing.confirm, reviewing.dismiss, reviewing.reopen],
            [reviewing.all, reviewing.alike, commands.whole_lot.keep],
            [
                reviewing.merge,
                reviewing.split,
                menu("&Kind", reviewing.kinds),
                reviewing.comment,
                reviewing.renumber,
            ],
            [docks.record.toggleViewAction(), commands.signing.sign],
        ),
        menu(
            "&Gauges",
            measuring.gauges,
            [measuring.level],
            [docks.gauges.toggleViewAction(), measuring.remove],
        ),
        menu(
            "&View",
            [viewing.fit, menu("&Side", viewing.sides)],
            viewing.colourings.values(),
            [viewing.map, viewing.raking, viewing.numbers, *viewing.dots],
            [
                menu("&Panels", [each.toggleViewAction() for each in (*docks.all, tools)], [reset_layout]),
                menu("&Theme", viewing.themes.values()),
            ],
        ),
        menu(
            "&Tune",
            [tuning.reset, tuning.compare],
            [commands.testing.test, commands.testing.single],
            [docks.labels.toggleViewAction(), tuning.search],
        ),
        menu("&Samples", opening.samples),
        menu(
            "&Help",
            [
                always("&Mouse and keys", partial(show_habits, window), "F1"),
                always("&About Rakelight", partial(show_about, window)),
            ],
        ),
    )
    for each in menus:
        window.menuBar().addMenu(each)


def add_tool_bars(window: QMainWindow, commands: Commands, docks: Docks) -> QToolBar:
    """Returns the bar of correcting tools, which starts hidden."""
    main, correcting = _bar(window, "Main"), commands.correcting
    window.addToolBarBreak()
    tools = _bar(window, "Correct")
    tools.toggleViewAction().setShortcut("Ctrl+K")
    describe(tools.toggleViewAction(), "pencil-outline", "Exclude regions, and correct labels by hand")

    main.addActions([commands.opening.browse, commands.exporting.labelled])
    main.addSeparator()
    main.addWidget(RecipeButton(commands.recipes))
    main.addAction(commands.accepting.accept)
    commands.accepting.unlimited.connect(partial(docks.bring_up, docks.limits))
    commands.accepting.unlimited.connect(docks.limits.setFocus)
    spacer = QWidget()
    spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    main.addWidget(spacer)
    main.addActions([each.toggleViewAction() for each in (docks.defects, tools, docks.limits)])
    main.addSeparator()
    main.addAction(commands.exporting.report)

    navigate, lasso, box, paint, erase = correcting.tools.values()
    tools.addAction(navigate)
    tools.addSeparator()
    tools.addWidget(correcting.region)
    tools.addActions([lasso, box, correcting.remove_table])
    tools.addSeparator()
    tools.addActions([paint, erase])
    tools.addWidget(correcting.brush)
    tools.addSeparator()
    tools.addActions([correcting.undo, correcting.redo])
    tools.hide()
    for tool in (lasso, box, paint, erase):
        tool.triggered.connect(tools.show)
    tools.toggleViewAction().triggered.connect(lambda shown: None if shown else correcting.put_down())
    return tools


def _menu(window: QMainWindow, title: str, *groups: Iterable[Entry]) -> QMenu:
    menu = QMenu(title, window)
    for group in groups:
        menu.addSeparator()  # Qt shows none at the top
        for entry in group:
            menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
    return menu


def _bar(window: QMainWindow, title: str) -> QToolBar:
    bar = window.addToolBar(title)
    bar.setObjectName(title)
    bar.setMovable(False)
    bar.setIconSize(ICON_SIZE)
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return bar
