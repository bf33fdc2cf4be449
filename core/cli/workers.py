"""Processes that run a batch's jobs, and that end when it does."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

from rakelight.core.batch.queue import Turn
from rakelight.core.batch.summary import Row, error_row
from rakelight.core.inspection.nominal_source import Prepared, adopt, prepared


def run_jobs(jobs: Sequence[Turn], workers: int) -> Iterator[Row]:
    """Rows as they finish. If a process dies, the rest run one at a time, which singles out the cause."""
    if workers == 1:
        yield from (job.run() for job in jobs)
        return
    left = {job.name: job for job in jobs}
    try:
        for row in _in_processes(jobs, workers):
            del left[row["scan"]]
            yield row
    except BrokenExecutor:
        for job in left.values():
            try:
                yield from _in_processes([job], 1)
            except BrokenExecutor:
                yield error_row(job.name, "The inspection was killed, most likely for lack of memory.")


def _in_processes(jobs: Sequence[Turn], workers: int) -> Iterator[Row]:
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _serve_the_batch, (prepared(),)) as pool:
        try:
            for future in as_completed([pool.submit(job.run) for job in jobs]):
                yield future.result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _serve_the_batch(nominal: Prepared) -> None:
    """Leave Ctrl+C to the batch, and exit as soon as it is gone, however it ended."""

    def watch() -> None:
        if batch := multiprocessing.parent_process():
            batch.join()
            os._exit(1)

    adopt(nominal)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
