"""The commands that inspect one scan: a file, a generated sample, or a saved inspection."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rakelight.core.batch.summary import WORST_FIRST
from rakelight.core.cli.listing import print_findings
from rakelight.core.cli.options import AsJson, ScanPath, output_options, recipe_options
from rakelight.core.cli.outputs import Outputs
from rakelight.core.cli.terminal import EXIT_CODES, print_json, progress_bar, say
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings, follow, inspect
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import ScanMissing, Source, open_file, open_sample
from rakelight.core.progress import Progress, portion
from rakelight.core.report.tables import summary
from rakelight.core.samples import DEFAULT_POINTS, FIRST_SAMPLE, SAMPLES
from rakelight.core.scan import Scan

READING, DETECTING, WRITING = (0, 0.15), (0.15, 0.8), (0.8, 1)
"""Shares of the progress bar."""


@recipe_options("settings", "tolerances", "read")
@output_options
def detect(path: ScanPath, recipe: Recipe, outputs: Outputs, as_json: AsJson = False) -> None:
    """Find, measure and judge the defects of a scan."""
    outputs.check(path, *_paths(recipe.nominal))
    _run(
        lambda progress: open_file(path, recipe.read, progress=progress),
        partial(follow, recipe),
        outputs,
        as_json,
    )


@recipe_options("settings", "tolerances")
@output_options
def sample(
    recipe: Recipe,
    outputs: Outputs,
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(SAMPLES)}.")] = FIRST_SAMPLE,
    points: Annotated[int, typer.Option(help="How many points to generate.")] = DEFAULT_POINTS,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another scan of the same part.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Inspect a generated part, whose true labels are known."""
    outputs.check(*_paths(recipe.nominal))
    _run(lambda _: open_sample(name, points, seed), partial(follow, recipe), outputs, as_json)


@output_options
def reopen(
    path: Annotated[Path, typer.Argument(metavar="INSPECTION", help="A saved inspection.")],
    outputs: Outputs,
    moved: Annotated[Path | None, typer.Option("--scan", help="Where its scan is now, if it moved.")] = None,
    as_json: AsJson = False,
) -> None:
    """Repeat a saved inspection, with its regions and corrections."""
    saved = SavedInspection.load(path, moved)
    source = saved.scan
    outputs.check(path, *saved.inputs)
    try:
        _run(
            lambda progress: (source.reopen(progress=progress), source),
            partial(
                inspect,
                settings=saved.settings,
                tolerances=saved.tolerances,
                edits=saved.edits,
                record=saved.record,
            ),
            replace(outputs, notes=outputs.notes or saved.notes),
            as_json,
        )
    except ScanMissing as error:
        raise RakelightError(f"{str(error).removesuffix('.')}: say where it is with --scan.") from None


def _paths(nominal: NominalSource | None) -> list[Path]:
    return nominal.paths if nominal else []


def _run(
    open_scan: Callable[[Progress], tuple[Scan, Source]],
    find: Callable[..., Findings],
    outputs: Outputs,
    as_json: bool,
) -> None:
    """Without tolerances no verdict was asked for, so the exit code only says that the command worked.

    It is never better than the verdict that was last signed.
    """
    with progress_bar() as progress:
        scan, source = open_scan(portion(progress, *READING))
        outputs.check_suits(scan)
        findings = find(scan, progress=portion(progress, *DETECTING))
        notices = outputs.write(scan, source, findings, portion(progress, *WRITING))
    if as_json:
        print_json(summary(scan, source, findings))
    else:
        print_findings(scan, source, findings)
        for path in outputs.paths:
            say(f"Wrote {path}")
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)
    outcomes = [findings.verdict.outcome] * findings.judged
    if findings.record.dissent(findings.verdict.outcome):
        outcomes = [findings.verdict.outcome, findings.record.signed[-1].verdict]
    raise typer.Exit(EXIT_CODES[min(outcomes, key=WORST_FIRST.index, default="pass")])
