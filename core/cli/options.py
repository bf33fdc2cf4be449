"""Options that commands share. Those of a recipe are made from its models, so none is declared twice."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from rakelight.core.arrays import Ints
from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.truth import labels_from_field, labels_from_file, own_labels
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.scan import Scan

Command = Callable[..., None]

ScanPath = Annotated[Path, typer.Argument(metavar="SCAN", help="A point cloud, mesh or height map.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the summary.")]
Force = Annotated[bool, typer.Option("--force", help="Replace outputs that exist. Never an input.")]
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
    if truth in scan.fields:
        return labels_from_field(scan, truth)
    if not Path(truth).suffix:
        raise RakelightError(f"The scan has no field {truth!r}; it has {', '.join(scan.fields) or 'none'}.")
    return labels_from_file(scan, truth)


def recipe_options(*sections: str, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Replace a command's `recipe` parameter by `--recipe FILE` and options that override the file's keys."""
    fields = {section: type(getattr(Recipe(), section)).model_fields for section in sections}
    file = typer.Option(metavar="FILE", help="A recipe. Other options override its values.")
    added = [
        _parameter("recipe", Path, file),
        _option("exclude_table", Recipe.model_fields["exclude_table"], PANELS["settings"]),
        *(
            _option(name, field, PANELS[section])
            for section in sections
            for name, field in fields[section].items()
            if name not in without
        ),
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_recipe(**values: Any) -> None:
            given = {each.name: value for each in added if (value := values.pop(each.name)) is not None}
            recipe = Recipe.load(given["recipe"]) if "recipe" in given else Recipe()
            changes = {"exclude_table": given.get("exclude_table", recipe.exclude_table)}
            for section, names in fields.items():
                overrides = {name: given[name] for name in names if name in given}
                changes[section] = getattr(recipe, section).changed(**overrides)
            command(recipe=recipe.model_copy(update=changes), **values)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "recipe"]
        vars(with_recipe)["__signature__"] = inspect.Signature([*own, *added])
        with_recipe.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return with_recipe

    return decorate


def _option(name: str, field: FieldInfo, panel: str) -> inspect.Parameter:
    """Values arrive as text, for the model to convert and check."""
    kinds, text = {field.annotation, *get_args(field.annotation)}, field.description
    if get_origin(field.annotation) is Literal:
        text = f"{text} One of {', '.join(get_args(field.annotation))}."
    metavar = None if bool in kinds else "N" if int in kinds else "X" if float in kinds else "NAME"
    option = typer.Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=False)
    return _parameter(name, bool if bool in kinds else str, option)


def _parameter(name: str, kind: type, option: object) -> inspect.Parameter:
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
