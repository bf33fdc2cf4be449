"""The commands that score: three frameworks on one scan, and one framework on a data set."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from rakelight.core.cli.options import AsJson, ScanPath, Truth, recipe_options, true_labels
from rakelight.core.cli.terminal import EXIT_CODES, complain, print_json, print_table, progress_bar
from rakelight.core.errors import RakelightError
from rakelight.core.evaluation import compare as comparison
from rakelight.core.evaluation.datasets import find_cases
from rakelight.core.evaluation.metrics import METRICS
from rakelight.core.evaluation.scoring import Score, Totals, score, warm_up
from rakelight.core.inspection.findings import edits_for
from rakelight.core.inspection.numbers import metric
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.io import read
from rakelight.core.progress import portion
from rakelight.core.settings import FRAMEWORKS, SLIDERS

AVERAGES = {
    "Mean DICE": "mean_dice",
    "AUROC": "point_auroc",
    "Pooled AUROC": "pooled_auroc",
    "Scan AUROC": "scan_auroc",
    "Assessed": "assessed_share",
}
"""The heading for each field of `Totals`."""


@recipe_options("settings", "read", without=("framework", *SLIDERS))
def compare(path: ScanPath, recipe: Recipe, truth: Truth = None, as_json: AsJson = False) -> None:
    """Run all three frameworks on a scan, each with its automatic settings."""
    with progress_bar() as progress:
        scan = read(path, recipe.read, progress=portion(progress, 0, 0.1))
        labels, excluded = true_labels(scan, truth), edits_for(recipe, scan).excluded.mask(len(scan))
        nominal = (
            recipe.nominal_in_use.open(portion(progress, 0.1, 0.1), scan) if recipe.nominal_in_use else None
        )
        rows = comparison.compare(
            scan, labels, recipe.settings, excluded, nominal=nominal, progress=portion(progress, 0.1, 1)
        )
    if as_json:
        print_json([asdict(row) | (row.confusion.metrics() if row.confusion else {}) for row in rows])
        return
    print_table(
        ["Framework", "Flagged", "Defects", "Seconds", *(() if labels is None else (*METRICS, "AUROC"))],
        (
            [FRAMEWORKS[row.framework].title, f"{row.flagged:,}", f"{row.defects:,}", f"{row.seconds:.2f}"]
            + ([*map(metric, [*row.confusion.metrics().values(), row.auroc])] if row.confusion else [])
            for row in rows
        ),
    )


@recipe_options("settings", "read")
def evaluate(
    folder: Annotated[Path, typer.Argument(help="MVTec 3D-AD, Real3D-AD, Anomaly-ShapeNet or .npz files.")],
    recipe: Recipe,
    sample: Annotated[int | None, typer.Option(min=1, help="Thin each scan to this many points.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score the detection on a labelled data set."""
    cases = find_cases(folder)
    scores: dict[str, list[Score]] = defaultdict(list)
    by_scan, errors = {}, {}
    with progress_bar() as progress:
        warm_up(recipe.settings, portion(progress, 0, 0))
        nominal = recipe.nominal_in_use.open(portion(progress, 0, 0)) if recipe.nominal_in_use else None
        for done, case in enumerate(cases):
            name = case.path.relative_to(folder.absolute()).as_posix()
            progress(name, done / len(cases))
            try:
                scan, truth = case.load(recipe.read, sample=sample, remove_table=recipe.exclude_table)
                scored = score(scan, truth, recipe.settings, nominal=nominal)
            except RakelightError as error:
                errors[name] = str(error)
                complain(f"Left out {name}: {str(error).removeprefix(f'{case.path.name}: ')}")
            else:
                scores[case.category].append(scored)
                by_scan[name] = _values(scored)

    categories = {category: Totals.of(each) for category, each in scores.items()}
    overall = Totals.of([each for category in scores.values() for each in category])
    if as_json:
        by_name = {category: _values(totals) for category, totals in categories.items()}
        print_json({"categories": by_name, "all": _values(overall), "scans": by_scan, "errors": errors})
    elif categories:
        rows = [*categories.items(), *([("All", overall)] if len(categories) > 1 else [])]
        print_table(["Category", "Scans", *METRICS, *AVERAGES, "Seconds"], (_row(*row) for row in rows))
    raise typer.Exit(EXIT_CODES["error"] if errors else 0)


def _values(totals: Totals | Score) -> dict[str, Any]:
    figures = {name: value for name, value in vars(totals).items() if name != "points"}
    return figures | {"confusion": asdict(totals.confusion)} | totals.confusion.metrics()


def _row(category: str, totals: Totals) -> list[str]:
    figures = [*totals.confusion.metrics().values(), *(getattr(totals, name) for name in AVERAGES.values())]
    return [category, str(totals.scans), *map(metric, figures), f"{totals.mean_seconds:.2f}"]
