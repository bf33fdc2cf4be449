"""One background worker, on which the newest request of each kind wins."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from time import monotonic
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal

from rakelight.core.progress import Cancelled, Progress

T = TypeVar("T")

REPORT_EVERY = 0.05
"""Seconds between reports of progress, so that a talkative job cannot flood the event loop."""
POLL_MS = 5


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """`work` runs on the worker; then `done` or `stopped` runs on the GUI thread."""

    title: str
    work: Callable[[Progress], T]
    done: Callable[[T], object]
    kind: str | None = None
    """A job replaces the waiting one of its kind. One without a kind, such as an export, is never dropped."""
    stopped: Callable[[Exception], object] | None = None
    """Hears of a failure or a cancel instead of `Runner.failed`."""
    overtakes: bool = False
    """It shares nothing with other jobs, so need not wait for a cancelled one, which may be compiling."""
    cancelled: Event = field(default_factory=Event, init=False)


class Runner(QObject):
    """Runs jobs one at a time, in order.

    A new job does not cancel the running one: were it so, a stream of requests would yield no answer.
    """

    progressed = Signal(str, float)
    failed = Signal(object)
    idle = Signal()
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = ThreadPoolExecutor(2, "rakelight-worker")
        self._waiting: list[Job[Any]] = []
        self._running: Job[Any] | None = None
        self._overtaken: Job[Any] | None = None
        self.closed = False
        self._failures = 0
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._running or self._overtaken or self._waiting)

    def submit(self, job: Job[Any]) -> None:
        if self.closed:
            return
        self._waiting = [other for other in self._waiting if job.kind is None or other.kind != job.kind]
        self._waiting.append(job)
        self._start_next()

    def cancel(self, kind: str | None = None) -> None:
        """Cancel the jobs of one kind, or all. None of them will be `done`."""
        for job in (self._running, *self._waiting):
            if job and kind in (None, job.kind):
                job.cancelled.set()

    def cancel_droppable(self) -> None:
        """Cancel every job that has a kind."""
        for job in (self._running, *self._waiting):
            if job and job.kind:
                job.cancelled.set()

    def cancel_superseded(self) -> None:
        """Cancel the running job if a newer one of its kind is waiting."""
        job = self._running
        if job and job.kind and self.expects(job.kind):
            job.cancelled.set()

    def expects(self, kind: str) -> bool:
        """Whether a job of this kind is waiting."""
        return any(job.kind == kind for job in self._waiting)

    def finish_writing(self) -> bool:
        """Wait for the jobs that are never dropped. False if one fails."""
        failures = self._failures
        wait_while(lambda: any(job and not job.kind for job in (self._running, *self._waiting)))
        return self._failures == failures

    def close(self) -> None:
        """Cancel every job, and end the thread."""
        self.closed = True
        self.cancel()
        wait_while(lambda: self.busy)
        self._worker.shutdown()

    def _start_next(self) -> None:
        running, job = self._running, next((job for job in self._waiting if not job.cancelled.is_set()), None)
        dropped = running and running.kind and running.cancelled.is_set()
        if dropped and job and job.overtakes and self._overtaken is None:
            self._overtaken, self._running = running, None
        if self._running is None and self._waiting:
            if self._overtaken is None:
                job = self._waiting[0]
            elif not (job and job.overtakes):
                self.progressed.emit("Waiting for earlier work to end", 0.0)
                return
            self._waiting.remove(job)
            self._running = job
            self.progressed.emit(job.title, 0.0)
            future = self._worker.submit(self._work, job)
            future.add_done_callback(lambda future: self._ended.emit(job, future))

    def _work(self, job: Job[T]) -> T:
        last_stage, last_time = job.title, monotonic()

        def progress(stage: str, done: float) -> None:
            nonlocal last_stage, last_time
            if job.cancelled.is_set():
                raise Cancelled
            if stage != last_stage or monotonic() - last_time > REPORT_EVERY:
                last_stage, last_time = stage, monotonic()
                self.progressed.emit(stage, done)

        progress(job.title, 0.0)
        return job.work(progress)

    def _deliver(self, job: Job[T], future: Future[T]) -> None:
        if job is self._overtaken:
            self._overtaken = None
        else:
            self._running = None
        try:
            outcome = future.result()
            if job.kind and job.cancelled.is_set():
                raise Cancelled
        except Exception as error:
            self._failures += not job.kind
            if job.stopped:
                job.stopped(error)
            elif not isinstance(error, Cancelled):
                self.failed.emit(error)
        else:
            job.done(outcome)
        finally:
            self._start_next()
            if not self.busy:
                self.idle.emit()


def wait_while(condition: Callable[[], bool]) -> None:
    """Keep the window drawing, but deaf to the user, for as long as `condition` holds."""
    loop, poll = QEventLoop(), QTimer(interval=POLL_MS)
    poll.timeout.connect(loop.quit)
    poll.start()
    while condition():
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    poll.stop()
