"""The `batch` command: a folder of scans against one recipe."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from rakelight.core.batch.lot import scans_in
from rakelight.core.batch.lot_report import report_lot
from rakelight.core.batch.part import Part
from rakelight.core.batch.queue import Queue
from rakelight.core.batch.shared import recipe_in, reserved, set_recipe
from rakelight.core.batch.summary import (
    LOT_REPORT,
    SUMMARY,
    WORST_FIRST,
    NotASummary,
    Row,
    error_row,
    put_rows,
    read_rows,
    refresh_rows,
    row_of,
)
from rakelight.core.cli.batch_job import Job
from rakelight.core.cli.options import AsJson, recipe_options
from rakelight.core.cli.outputs import EXPORT_SUFFIXES, Force
from rakelight.core.cli.terminal import EXIT_CODES, print_json, print_table, progress_bar, say
from rakelight.core.cli.workers import run_jobs
from rakelight.core.errors import RakelightError
from rakelight.core.fit import SHARED_DAMAGE
from rakelight.core.inspection.lot_nominal import lot_nominal
from rakelight.core.inspection.numbers import counted
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.io.atomic import cause, same_file
from rakelight.core.report.wording import criteria_in_words

DEFAULT_JOBS = 2
"""Each detection uses every core already. A second job fills the time spent on files; more take memory."""


@recipe_options("settings", "tolerances", "read")
def batch(
    folder: Annotated[Path, typer.Argument(help="The scans. Folders inside it are not searched.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where the results go.")],
    recipe: Recipe,
    export: Annotated[
        str | None, typer.Option(metavar="EXTENSION", help="Also export each labelled cloud, such as ply.")
    ] = None,
    workers: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Scans at a time.")] = DEFAULT_JOBS,
    against_lot: Annotated[
        bool,
        typer.Option("--against-lot", help="Judge each part against the others. No good part is needed."),
    ] = False,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Inspect every scan in a folder. Run it again to continue after an interruption."""
    suffix = f".{export.lstrip('.').lower()}" if export else None
    if suffix not in (None, *EXPORT_SUFFIXES):
        raise RakelightError(f"--export takes one of {', '.join(EXPORT_SUFFIXES)}, not {export!r}.")
    scans = scans_in(folder)
    recipe = _against_itself(recipe, scans) if against_lot else recipe
    jobs = [Job(scan, recipe, output.absolute(), suffix) for scan in scans]
    if nominal := recipe.nominal_in_use:  # Once for all scans, and before any earlier result is removed.
        with progress_bar() as progress:
            nominal.open(progress)
    _make(output, folder)
    with reserved(output):
        _check_summary(output, force)
        done = _done_already(jobs, force)
        if not force and (own := recipe_in(output)) and own.criteria != recipe.criteria:
            raise RakelightError(
                f"{output} holds a lot with other limits or another nominal. {criteria_in_words(own)} "
                "Choose another folder, or use --force to change the lot's recipe."
            )
        set_recipe(output, recipe)
        rows, fault = _run(jobs, done, workers, against_lot, folder.resolve().name)

    verdicts = Counter(row["verdict"] for row in rows.values())
    if as_json:
        print_json(list(rows.values()))
    else:
        keys = "scan", "verdict", "defects", "suspects", "reason"
        cells = ([str(row.get(key, "")) for key in keys] for row in rows.values())
        print_table([key.title() for key in keys], cells, left=(0, 1, 4))
        tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in reversed(WORST_FIRST))
        print(f"\n{tally}{f' ({len(done)} kept from an earlier run)' if done else ''}")
        say(criteria_in_words(recipe))
        if against_lot:
            print(f"Worst first. {SHARED_DAMAGE}")
        if not fault:
            say(f"Wrote {output / SUMMARY} and {LOT_REPORT}")
    if fault:
        kept = len(rows) - verdicts["error"]
        advice = (
            f"The results of {counted(kept, 'scan')} are kept: close the program that has {SUMMARY} open, "
            "and run this again to write it."
        )
        raise RakelightError(f"{fault} {advice if kept else 'No results were written.'}")
    raise typer.Exit(EXIT_CODES[next(verdict for verdict in WORST_FIRST if verdicts[verdict])])


def _run(
    jobs: list[Job], done: set[Job], workers: int, worst_first: bool, title: str
) -> tuple[dict[str, Row], RakelightError | None]:
    """The rows by name, and why the summary could not be written, if so."""
    output, queue = jobs[0].folder, Queue({})
    for job in jobs:
        name = job.scan.name
        queue.rows[name] = row_of(job.part) if job in done else error_row(name, "Not inspected yet.")
    queue.waiting = {job.scan.name: job.run for job in jobs if job not in done}
    fault, turns = _summarise(output, queue.rows.values(), refresh=True), list(iter(queue.take, None))
    with progress_bar() as progress:
        progress(f"Inspecting {counted(len(turns), 'scan')}", 0)
        for count, row in enumerate(run_jobs(turns, workers), 1):
            queue.finish(row["scan"], row)
            fault = _summarise(output, queue.rows.values(), refresh=bool(fault))
            progress(f"Inspected {count} of {len(turns)}", count / len(turns))
        if worst_first:
            queue.rank()
            fault = _summarise(output, queue.rows.values(), in_order=True, refresh=bool(fault))
        if not fault:
            report_lot(output, title, progress=progress)
    return queue.rows, fault


def _against_itself(recipe: Recipe, scans: list[Path]) -> Recipe:
    if recipe.settings.form or (recipe.nominal and recipe.nominal.trusted):
        raise RakelightError("--against-lot makes the lot the nominal: give no other nominal, and no form.")
    with progress_bar() as progress:
        nominal = lot_nominal(scans, recipe.read, recipe.exclude_table, progress=progress)
    return recipe.model_copy(update={"nominal": nominal})


def _make(output: Path, scans: Path) -> None:
    if same_file(scans, output):
        raise RakelightError("The results need a folder of their own, or they would be taken for scans.")
    try:
        output.mkdir(parents=True, exist_ok=True)
        (probe := output / f".rakelight-{os.getpid()}").touch()
        probe.unlink()
    except OSError as error:
        raise RakelightError(f"Cannot use the folder {output}: {cause(error)}.") from error


def _check_summary(output: Path, force: bool) -> None:
    """A file of the summary's name that is none is refused or, if forced, removed."""
    try:
        read_rows(output)
    except NotASummary as error:
        if not force:
            raise RakelightError(f"{error} Use --force to replace it.") from None
        Part(output, SUMMARY).remove([output / SUMMARY])
    except RakelightError:
        pass  # It is locked, and may be free again by the end.


def _summarise(
    output: Path, rows: Iterable[Row], in_order: bool = False, refresh: bool = False
) -> RakelightError | None:
    """Write the summary, or return why not: a spreadsheet that has it open must not stop the inspections."""
    try:
        if refresh and (recipe := recipe_in(output)):
            refresh_rows(output, recipe)
        put_rows(output, rows, in_order)
    except RakelightError as error:
        return error
    return None


def _done_already(jobs: list[Job], force: bool) -> set[Job]:
    """The jobs whose results are up to date. Other results are refused, or if forced, cleared."""
    states = {job: job.state() for job in jobs}
    if force:
        states |= {
            job: "in the way"
            for job in jobs
            if states[job] != "in the way" and job.part.departs_from(job.recipe)
        }
    outdated = [job for job in jobs if states[job] == "in the way"]
    if outdated and not force:
        raise RakelightError(
            f"The results for {outdated[0].scan.name} ({counted(len(outdated), 'scan')} in all) come from "
            "another scan, recipe or release: choose another folder, or use --force to inspect them again. "
            "That loses no signature, correction or note."
        )
    for job in outdated:
        job.clear()
    return {job for job in jobs if states[job] == "done"}
