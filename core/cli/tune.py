"""The `tune` command: the paper's three ways to choose settings."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rakelight.core.cli.options import AsJson, ScanPath, Truth, recipe_options, true_labels
from rakelight.core.cli.outputs import Force, check_output
from rakelight.core.cli.terminal import print_json, print_table, progress_bar, say
from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.metrics import METRICS
from rakelight.core.evaluation.tuning import Grid, Trial, flagged_share, grid_search, lam_for_share
from rakelight.core.inspection.findings import edits_for, inspector_for
from rakelight.core.inspection.numbers import metric
from rakelight.core.inspection.recipe import RECIPE_SUFFIX, Recipe
from rakelight.core.io import read
from rakelight.core.progress import portion
from rakelight.core.settings import SLIDERS

MOST_LISTED = 5
"""Trials in the summary."""


@recipe_options("settings", "tolerances", "read")
def tune(
    path: ScanPath,
    recipe: Recipe,
    percent: Annotated[
        float | None, typer.Option(help="Bisection: find the λ that flags this much of the surface.")
    ] = None,
    grid: Annotated[bool, typer.Option("--grid", help="Grid search: find the highest DICE.")] = False,
    truth: Truth = None,
    try_lam: Annotated[list[float] | None, typer.Option(help="A λ for the grid; repeat it.")] = None,
    try_k: Annotated[list[int] | None, typer.Option(help="A k for the grid; repeat it.")] = None,
    try_smoothness: Annotated[list[float] | None, typer.Option(help="A smoothness for the grid.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="RECIPE", help="Save the outcome as a recipe.")
    ] = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Choose settings for a scan, and show the λ above which nothing is flagged."""
    grid = grid or any((truth, try_lam, try_k, try_smoothness))
    if grid and percent is not None:
        raise RakelightError("Choose either --percent or the grid search, not both.")
    if output:
        check_output(output, [RECIPE_SUFFIX], [path], force)
    settings, trials = recipe.settings, []
    with progress_bar() as progress:
        scan = read(path, recipe.read, progress=portion(progress, 0, 0.1))
        labels = true_labels(scan, truth) if grid else None
        if grid and labels is None:
            raise RakelightError("A grid search needs true labels: name a field or a file with --truth.")
        inspector, searching = inspector_for(scan, edits_for(recipe, scan)), portion(progress, 0.2, 0.9)
        usual = Grid.around(inspector.run(settings, progress=portion(progress, 0.1, 0.2)).automatic)
        if labels is not None:
            chosen = Grid(try_lam or usual.lam, try_k or usual.k, try_smoothness or usual.smoothness)
            trials = grid_search(inspector, labels, settings, chosen, progress=searching)
            settings = trials[0].settings
        elif percent is not None:
            found = lam_for_share(inspector, percent / 100, settings, progress=searching)
            settings = settings.changed(lam=found.settings.lam)
        result = inspector.run(settings, progress=portion(progress, 0.9, 0.95))
        max_lam = inspector.max_lam(settings, progress=portion(progress, 0.95, 1))
    if output:
        recipe.model_copy(update={"settings": settings}).save(output)

    if as_json:
        outcome = {"settings": result.settings.model_dump(), "flagged_share": flagged_share(result)}
        print_json(outcome | {"max_lam": float(max_lam), "trials": [_trial(each) for each in trials]})
        return
    if trials:
        _print_trials(trials)
    options = " ".join(f"--{name} {_value(getattr(result.settings, name))}" for name in SLIDERS)
    print(f"{options} flags {100 * flagged_share(result):.3g}% of the assessed surface.")
    print(f"Nothing is flagged above λ = {max_lam:.4g}.")
    if output:
        say(f"Wrote {output}")


def _value(value: float | None) -> str:
    return str(value) if isinstance(value, int) else f"{value:.8g}"


def _trial(trial: Trial) -> dict[str, Any]:
    return trial.settings.model_dump(include=set(SLIDERS)) | trial.confusion.metrics()


def _print_trials(trials: list[Trial]) -> None:
    print(f"The best of {len(trials)} trials:")
    print_table(
        [*(slider.label for slider in SLIDERS.values()), *METRICS],
        (
            [
                *(_value(getattr(each.settings, name)) for name in SLIDERS),
                *map(metric, each.confusion.metrics().values()),
            ]
            for each in trials[:MOST_LISTED]
        ),
        left=(),
    )
    print()
