"""What follows from the findings, and is worked out only when something shows it."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from rakelight.core.progress import Cancelled
from rakelight.gui.runner import Job, Runner

T = TypeVar("T")


class Derived(QObject, Generic[T]):
    """The last value stays until the next is ready."""

    changed = Signal()

    def __init__(self, runner: Runner, title: str) -> None:
        super().__init__(runner)
        self._runner, self._title = runner, title
        self._subject: object = None
        self.value: T | None = None

    def ask(self, subject: object, work: Callable[[], T]) -> None:
        """Run `work` on the worker, unless that has been done for an equal `subject`."""
        if subject != self._subject:
            self._subject = subject
            self._runner.submit(
                Job(self._title, lambda _: work(), self._adopt, self._title, partial(self._stopped, subject))
            )

    def clear(self) -> None:
        self._runner.cancel(self._title)
        self._subject = None
        if self.value is not None:
            self._adopt(None)

    def _adopt(self, value: T | None) -> None:
        self.value = value
        self.changed.emit()

    def _stopped(self, subject: object, error: Exception) -> None:
        if subject is self._subject:
            self._subject = None
            self._adopt(None)
        if not isinstance(error, Cancelled):
            self._runner.failed.emit(error)
