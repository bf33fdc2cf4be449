"""The `test` command: what would have been found on a scan."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rakelight.core.cli.options import AsJson, ScanPath, recipe_options
from rakelight.core.cli.outputs import Force, check_output
from rakelight.core.cli.terminal import print_json, print_table, progress_bar, say
from rakelight.core.evaluation.sensitivity import measure_sensitivity
from rakelight.core.inspection.findings import conclude, edits_for, inspector_for
from rakelight.core.inspection.judging.verdicts import verified
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.source import open_file
from rakelight.core.progress import portion
from rakelight.core.report import sensitivity as words
from rakelight.core.report.page import REPORT_SUFFIXES, write_report


@recipe_options("settings", "tolerances", "read")
def press_defects(
    path: ScanPath,
    recipe: Recipe,
    width: Annotated[
        list[float] | None,
        typer.Option(metavar="X", help="A width of dents and bumps, in the scan's unit; repeat it."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed tries other places.")] = 0,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The scan's report with the plot, as PDF or HTML.")
    ] = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Press virtual defects into copies of a scan, and show from what depth they are found."""
    notices: tuple[str, ...] = ()
    if report:
        check_output(
            report, REPORT_SUFFIXES, [path, *(recipe.nominal.paths if recipe.nominal else ())], force
        )
    with progress_bar() as progress:
        scan, source = open_file(path, recipe.read, progress=portion(progress, 0, 0.03))
        edits = edits_for(recipe, scan)
        inspector = inspector_for(scan, edits, portion(progress, 0.03, 0.03))
        tested = measure_sensitivity(
            inspector, recipe.settings, widths=width, seed=seed, progress=portion(progress, 0.03, 0.95)
        )
        detected, record = inspector.run(recipe.settings), Record(tested=tested.tested)
        findings = conclude(detected, scan.points, scan.unit, recipe.tolerances, edits, record)
        if report:
            drawing = portion(progress, 0.95, 1)
            notices = write_report(report, scan, source, findings, sensitivity=tested, progress=drawing)
    if as_json:
        print_json(words.summary(tested, scan.unit))
    else:
        print_table(words.HEADINGS, (words.cells(curve, scan.unit) for curve in tested.curves))
        print(f"\n{words.explanation(tested)}")
        print(verified(findings.scope, recipe.tolerances, scan.unit))
        if report:
            say(f"Wrote {report}")
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)
