"""Options that commands share. Those of a recipe are made from its models, so none is declared twice."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from rakelight.core.batch.lot import scans_in
from rakelight.core.cli.outputs import Outputs
from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.truth import labels_from_field, labels_from_file, own_labels
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.recipe import AUTOMATIC, Recipe
from rakelight.core.inspection.tolerances import KINDS, Tolerances
from rakelight.core.io import ReadOptions
from rakelight.core.io.atomic import refuse_input
from rakelight.core.report.wording import ONLY_FOR
from rakelight.core.scan import Scan
from rakelight.core.settings import SLIDERS, Settings
from rakelight.core.support.arrays import Ints

Command = Callable[..., None]
Section = TypeVar("Section", Settings, Tolerances, ReadOptions)

ScanPath = Annotated[Path, typer.Argument(metavar="SCAN", help="A point cloud, mesh or height map.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the summary.")]
Truth = Annotated[
    str | None,
    typer.Option(metavar="FIELD|FILE", help="The true labels, if not in a field named label or true_label."),
]

PANELS = {"settings": "Detection", "tolerances": "Tolerances", "read": "Reading"}
"""The heading in the help for each section of a recipe."""


def true_labels(scan: Scan, truth: str | None) -> Ints | None:
    """What the `Truth` option names."""
    if truth is None:
        return own_labels(scan)
    if truth in scan.fields or not Path(truth).suffix:
        return labels_from_field(scan, truth)
    return labels_from_file(scan, truth)


def output_options(command: Command) -> Command:
    """Replace a command's `outputs` parameter by an option for each field of `Outputs`."""
    added = [_parameter(field.name, field.type, field.default) for field in fields(Outputs)]
    return _expanded(command, "outputs", added, lambda given, _: Outputs(**given))


def recipe_options(*sections: str, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Replace a command's `recipe` parameter by `--recipe FILE` and options that override the file's keys."""
    declared = {section: type(getattr(Recipe(), section)).model_fields for section in sections}
    file = typer.Option(metavar="FILE", help="A recipe. Other options override its values.")
    option = partial(typer.Option, rich_help_panel=PANELS["settings"], show_default=False)
    nominal = option(metavar="FILE", help="A CAD mesh, a good part or a folder of them. Repeat it for more.")
    unit = option(metavar="NAME", help="The nominal's unit, if it states none. --override replaces one.")
    added = [
        _parameter("recipe", Annotated[Path | None, file]),
        _option("exclude_table", Recipe.model_fields["exclude_table"], PANELS["settings"]),
        _parameter("nominal", Annotated[list[Path] | None, nominal]),
        _parameter("nominal_unit", Annotated[str | None, unit]),
        *(
            _option(name, field, PANELS[section])
            for section in sections
            for name, field in declared[section].items()
            if name not in (*without, *KINDS)  # Limits by kind are for recipes only.
        ),
    ]

    def build(values: dict[str, Any], others: dict[str, Any]) -> Recipe:
        given = {name: value for name, value in values.items() if value is not None}
        recipe = Recipe.load(given["recipe"]) if "recipe" in given else Recipe()
        if others.get("output"):
            refuse_input(others["output"], [given.get("recipe")])
        changes = {section: _overridden(getattr(recipe, section), given) for section in sections}
        for name, framework in ONLY_FOR.items():
            if name in given and "framework" in values and changes["settings"].framework != framework:
                raise RakelightError(f"{_flag(name)} needs --framework {framework}.")
        exclude_table = given.get("exclude_table", recipe.exclude_table)
        recipe = recipe.model_copy(update=changes | {"exclude_table": exclude_table})
        recipe = _with_nominal(recipe, given)
        if recipe.nominal and others.get("output"):
            refuse_input(others["output"], recipe.nominal.paths)
        return recipe

    return lambda command: _expanded(command, "recipe", added, build)


def _with_nominal(recipe: Recipe, given: dict[str, Any]) -> Recipe:
    """`--nominal` or `--form` replaces either in a recipe."""
    paths, unit = given.get("nominal"), given.get("nominal_unit")
    if unit and not paths:
        raise RakelightError("--nominal-unit needs --nominal.")
    if paths and "form" in given:
        raise RakelightError("Give either --form or --nominal, not both.")
    if not paths:
        return recipe.model_copy(update={"nominal": None}) if "form" in given else recipe
    files = [each for path in paths for each in (scans_in(path) if path.is_dir() else [path])]
    nominal, settings = NominalSource.of(files, recipe.read, unit), recipe.settings.changed(form=None)
    return recipe.model_copy(update={"nominal": nominal, "settings": settings})


def _expanded(
    command: Command,
    name: str,
    added: Sequence[inspect.Parameter],
    build: Callable[[dict[str, Any], dict[str, Any]], object],
) -> Command:
    """`command` with its parameter `name` built from the values of the `added` ones, and of the others."""

    @wraps(command)
    def expanded(**values: Any) -> None:
        given = {each.name: values.pop(each.name) for each in added}
        command(**values, **{name: build(given, values)})

    own = [each for each in inspect.signature(command).parameters.values() if each.name != name]
    vars(expanded)["__signature__"] = inspect.Signature([*own, *added])
    expanded.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return expanded


def _overridden(section: Section, given: dict[str, Any]) -> Section:
    for name in filter(given.__contains__, type(section).model_fields):
        value = None if name in SLIDERS and given[name] == AUTOMATIC else given[name]
        try:
            section = section.changed(**{name: value})
        except RakelightError as error:
            raise RakelightError(str(error).replace(name, _flag(name), 1)) from None
    return section


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _option(name: str, field: FieldInfo, panel: str) -> inspect.Parameter:
    """Values arrive as text, for the model to convert and check."""
    kinds, text = {field.annotation, *get_args(field.annotation)}, field.description
    if get_origin(field.annotation) is Literal:
        text = f"{text} One of {', '.join(get_args(field.annotation))}."
    if name in SLIDERS:
        text = f"{text} Default: {AUTOMATIC}."
    elif field.default:
        text = f"{text} Default: {field.default}."
    metavar = "" if bool in kinds else "N" if int in kinds else "X" if float in kinds else "NAME"
    metavar = {"intrinsics": "FX,FY,CX,CY", "columns": "X,Y,Z"}.get(name, metavar)
    option = typer.Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=False)
    return _parameter(name, Annotated[(bool if bool in kinds else str) | None, option])


def _parameter(name: str, annotation: object, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
