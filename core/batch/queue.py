"""Which part of a lot is inspected next. The window takes one turn at a time, and a batch several."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from rakelight.core.batch.lot import Lot
from rakelight.core.batch.shared import reserved, set_recipe
from rakelight.core.batch.summary import Row, error_row
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.decisions import Decision
from rakelight.core.progress import Cancelled, Progress, silent
from rakelight.core.report.lot import TITLES
from rakelight.core.scan import MILLIMETRES_PER_UNIT

Task = Callable[[Progress], Row]
Failed = Callable[[str, str], Row]
"""Gives the row of a part that has no verdict, from its name and the reason."""


@dataclass(frozen=True)
class Turn:
    """The work on one part, for any thread or process."""

    name: str
    task: Task
    failed: Failed = error_row

    def run(self, progress: Progress = silent) -> Row:
        """Whatever goes wrong stays with this part."""
        try:
            return self.task(progress)
        except Cancelled:
            raise
        except RakelightError as error:
            return self.failed(self.name, str(error))
        except Exception as error:
            return self.failed(self.name, f"The inspection broke off with {error!r}.")


class Queue:
    """The rows of a lot's parts, and the turns that are to bring them up to date."""

    def __init__(self, rows: dict[str, Row], failed: Failed = error_row) -> None:
        self.rows, self._failed = rows, failed
        self.waiting: dict[str, Task] = {}
        self.working: set[str] = set()

    def take(self) -> Turn | None:
        name = next(iter(self.waiting), None)
        return None if name is None else self._begin(name, self.waiting.pop(name))

    def finish(self, name: str, row: Row | None) -> None:
        """Without a row, the turn was cancelled."""
        self.working.discard(name)
        if row is not None:
            self.rows[name] = row

    def rank(self) -> None:
        """Worst first: by verdict, then by the deepest defect, then by the number of suspects."""
        self.rows = dict(sorted(self.rows.items(), key=lambda entry: _rank(entry[1])))

    def _begin(self, name: str, task: Task) -> Turn:
        self.working.add(name)
        return Turn(name, task, self._failed)


class ReviewQueue(Queue):
    """Of a lot under review, whose recipe can change, and whose parts can take each other's decisions."""

    def __init__(self, lot: Lot, recipe: Recipe) -> None:
        super().__init__({name: {} for name in lot.scans}, lot.failed)
        self.lot, self.recipe = lot, recipe
        self.waiting = {name: partial(lot.row, name, recipe) for name in lot.scans}
        self.undecided: dict[str, tuple[Decision, ...]] = {}
        """The decisions that have yet to reach each part."""
        self._deciding: tuple[Decision, ...] | None = None

    def is_pending(self, name: str) -> bool:
        return name in self.waiting or name in self.undecided or name in self.working

    def take(self, spared: str | None = None) -> Turn | None:
        """One at a time, and verdicts before decisions. The `spared` part takes its decisions itself."""
        if self.working:
            return None
        name = next((name for name in self.undecided if name != spared), None)
        if self.waiting or name is None:
            return super().take()
        self._deciding = self.undecided[name]
        return self._begin(name, partial(self.lot.decide, name, self._deciding, self.recipe))

    def finish(self, name: str, row: Row | None) -> None:
        """Decisions stay due if their turn was cancelled, or if more were shared during it."""
        super().finish(name, row)
        if row is not None and self._deciding and self.undecided.get(name) is self._deciding:
            del self.undecided[name]
        self._deciding = None

    def hasten(self, name: str, rejudge: bool = False) -> None:
        task = partial(self.lot.rejudge if rejudge else self.lot.row, name, self.recipe)
        self.waiting = {name: task} | {key: each for key, each in self.waiting.items() if key != name}

    def share(self, decisions: tuple[Decision, ...], names: Iterable[str]) -> None:
        for name in names:
            self.undecided[name] = (*self.undecided.get(name, ()), *decisions)

    def change_recipe(self, recipe: Recipe, spared: str | None) -> None:
        """Make it the lot's, and judge every part again but the `spared` one."""
        with reserved(self.lot.results):
            set_recipe(self.lot.results, recipe)
        self.recipe = recipe
        self.waiting = {name: partial(self.lot.rejudge, name, recipe) for name in self.rows if name != spared}
        self.rows |= {name: {"outdated": True} for name in self.waiting}


def _rank(row: Row) -> tuple[int, float, float]:
    order, verdict = list(TITLES), row.get("verdict", "")
    depth = _number(row.get("max_depth")) * MILLIMETRES_PER_UNIT.get(row.get("unit") or "", 1)
    return order.index(verdict if verdict in order else "error"), -depth, -_number(row.get("suspects"))


def _number(cell: object) -> float:
    """A row that was read from the summary holds text."""
    try:
        return float(str(cell))
    except ValueError:
        return 0
