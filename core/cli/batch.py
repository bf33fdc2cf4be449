"""The `batch` command: a folder of scans against one recipe."""

import codecs
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Annotated

import typer
from joblib import Parallel, delayed

from rakelight.core.cli.batch_job import COLUMNS, Job, Row
from rakelight.core.cli.options import AsJson, recipe_options
from rakelight.core.cli.outputs import EXPORT_SUFFIXES, Force, check_output
from rakelight.core.cli.terminal import EXIT_CODES, print_json, print_table, progress_bar
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.numbers import counted
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.io import READ_FORMATS
from rakelight.core.io.atomic import cause, same_file
from rakelight.core.report.tables import write_csv

WORST_FIRST = ("error", "fail", "inconclusive", "pass")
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
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Inspect every scan in a folder. Run it again to continue after an interruption."""
    suffix = f".{export.lstrip('.').lower()}" if export else None
    if suffix not in (None, *EXPORT_SUFFIXES):
        raise RakelightError(f"--export takes one of {', '.join(EXPORT_SUFFIXES)}, not {export!r}.")
    jobs = [Job(scan, recipe, output.absolute(), suffix) for scan in _scans(folder)]
    summary = _summary_path(folder, output, force)
    done = _done_already(jobs, force)
    pending = [job for job in jobs if job not in done]

    rows = {job.scan.name: job.row() if job in done else job.error_row("Not inspected yet.") for job in jobs}
    write_csv(summary, COLUMNS, rows.values())
    with progress_bar() as progress:
        progress(f"Inspecting {counted(len(pending), 'scan')}", 0)
        for count, row in enumerate(_run(pending, workers), 1):
            rows[row["scan"]] = row
            write_csv(summary, COLUMNS, rows.values())
            progress(f"Inspected {count} of {len(pending)}", count / len(pending))

    verdicts = Counter(row["verdict"] for row in rows.values())
    if as_json:
        print_json(list(rows.values()))
    else:
        cells = (
            [str(row.get(key, "")) for key in ("scan", "verdict", "defects", "reason")]
            for row in rows.values()
        )
        print_table(["Scan", "Verdict", "Defects", "Reason"], cells, left=(0, 1, 3))
        tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in reversed(WORST_FIRST))
        print(f"\n{tally}{f' ({len(done)} kept from an earlier run)' if done else ''}\nWrote {summary}")
    raise typer.Exit(EXIT_CODES[next(verdict for verdict in WORST_FIRST if verdicts[verdict])])


def _scans(folder: Path) -> list[Path]:
    suffixes = {suffix for suffixes in READ_FORMATS.values() for suffix in suffixes}
    try:
        named = (path for path in sorted(folder.absolute().iterdir()) if path.suffix.lower() in suffixes)
        scans = [path for path in named if not path.name.startswith(".") and not path.is_dir()]
    except OSError as error:
        raise RakelightError(f"Cannot read the folder {folder}: {cause(error)}.") from error
    if not scans:
        raise RakelightError(f"{folder} holds no scans.")
    return scans


def _summary_path(folder: Path, output: Path, force: bool) -> Path:
    """Makes the output folder. A summary from an earlier run may be replaced without being forced."""
    if same_file(folder, output):
        raise RakelightError("The results need a folder of their own, or they would be taken for scans.")
    path = output / "summary.csv"
    try:
        output.mkdir(parents=True, exist_ok=True)
        ours = path.is_file() and path.read_bytes().startswith(codecs.BOM_UTF8 + ",".join(COLUMNS).encode())
    except OSError as error:
        raise RakelightError(f"Cannot use the folder {output}: {cause(error)}.") from error
    check_output(path, [".csv"], [], force or ours)
    return path


def _done_already(jobs: list[Job], force: bool) -> set[Job]:
    """The jobs whose results are up to date. Other results are refused, or if forced, removed."""
    states = {job: job.state() for job in jobs}
    outdated = [job for job in jobs if states[job] == "in the way"]
    if outdated and not force:
        raise RakelightError(
            f"The results for {outdated[0].scan.name} ({counted(len(outdated), 'scan')} in all) come from "
            "another scan, recipe or release: use --force to replace them, or choose another folder."
        )
    for job in outdated:
        job.clear()
    return {job for job in jobs if states[job] == "done"}


def _run(jobs: list[Job], workers: int) -> Iterator[Row]:
    """Rows as they finish. If a process dies, the rest run one at a time, which singles out the cause."""
    left = {job.scan.name: job for job in jobs}
    try:
        for row in Parallel(workers, return_as="generator_unordered")(delayed(job.run)() for job in jobs):
            del left[row["scan"]]
            yield row
    except BrokenExecutor:
        if len(jobs) == 1:
            yield jobs[0].error_row("The inspection was killed, most likely for lack of memory.")
        else:
            for job in left.values():
                yield from _run([job], workers)
