"""How to inspect a kind of part, in a TOML file that people can read and edit."""

import json
import os
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.storing.versioned import load_versioned, stamp
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io.atomic import atomic_write
from rakelight.core.io.options import ReadOptions
from rakelight.core.settings import SLIDERS, Settings

RECIPE_SUFFIX = ".toml"
VERSION = 4
AUTOMATIC = "auto"
"""The value of a slider that is to be chosen for the scan."""
SECTIONS = ("settings", "tolerances", "read")


class Recipe(BaseModel):
    """Everything about an inspection that carries over to another scan."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    exclude_table: bool = Field(False, description="Leave out the table that the part stands on, if any.")
    settings: Settings = Settings()
    tolerances: Tolerances = Tolerances()
    read: ReadOptions = ReadOptions()
    nominal: NominalSource | None = None

    @property
    def nominal_in_use(self) -> NominalSource | None:
        """Good parts stand on a table if the scans do."""
        if self.nominal is None:
            return None
        table = self.nominal.exclude_table or self.exclude_table
        return self.nominal.carried_over().model_copy(update={"exclude_table": table})

    @property
    def asks_anything(self) -> bool:
        return bool(self.tolerances.are_set or self.nominal or self.settings.form)

    @property
    def criteria(self) -> object:
        """What a part must meet. Verdicts belong in one list only if these are equal."""
        nominal = self.nominal and self.nominal.placeless.model_copy(update={"exclude_table": False})
        return self.tolerances, self.settings.form, nominal

    @property
    def terms(self) -> object:
        """The criteria with the settings. Which side is outside is a matter of each scan."""
        return self.criteria, self.settings.changed(flip=False)

    @property
    def placeless(self) -> Self:
        return self.model_copy(update={"nominal": self.nominal and self.nominal.placeless})

    def located(self, folder: Path) -> Self:
        return self.model_copy(update={"nominal": self.nominal and self.nominal.located(folder)})

    def seen_from(self, folder: Path) -> Self:
        return self.model_copy(update={"nominal": self.nominal and self.nominal.seen_from(folder)})

    @field_validator("settings", mode="before")
    @classmethod
    def _automatic_sliders(cls, settings: object) -> object:
        if not isinstance(settings, dict):
            return settings
        return {
            name: value
            for name, value in settings.items()
            if name not in SLIDERS or str(value).lower() != AUTOMATIC
        }

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return load_versioned(Path(path), cls, "recipe", VERSION, _parse)[0].located(
            Path(path).absolute().parent
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_write(path) as temporary:
            temporary.write_text(self.seen_from(Path(path).absolute().parent).as_text(), encoding="utf-8")

    def is_text_of(self, path: Path) -> bool:
        """Whether a file holds what `save` would write, and so nothing that a person has typed."""
        try:
            return path.read_text(encoding="utf-8") == self.seen_from(path.absolute().parent).as_text()
        except (OSError, ValueError):
            return False

    def as_text(self) -> str:
        """Every key with its meaning. One that is not set is there as a comment, ready to fill in."""
        lines = [f"{key} = {json.dumps(value)}" for key, value in stamp("recipe", VERSION).items()]
        lines += _entries(self, ["exclude_table"])
        for name in SECTIONS:
            section = getattr(self, name)
            lines += ["", f"[{name}]", *_entries(section, type(section).model_fields)]
        if self.nominal:
            lines += ["", "[nominal]", f"exclude_table = {_toml(self.nominal.exclude_table)}"]
            lines += [] if self.nominal.trusted else ["trusted = false"]
            for name in ("parts", "zones"):
                for each in getattr(self.nominal, name):
                    values = each.model_dump(mode="json", exclude_defaults=True)
                    if "relative_path" in values:  # One path, for a person to edit.
                        values["path"] = values.pop("relative_path")
                    lines += ["", f"[[nominal.{name}]]", *(f"{key} = {_toml(values[key])}" for key in values)]
        return "\n".join(lines) + "\n"


def _entries(model: BaseModel, keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        value = getattr(model, key)
        entry = f"# {key} =" if value is None else f"{key} = {_toml(value)}"
        yield f"{entry:<32}  # {type(model).model_fields[key].description}"


def _toml(value: object) -> str:
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_none=True)
    if isinstance(value, dict):
        pairs = (f"{key} = {_toml(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return json.dumps(value, ensure_ascii=False)  # TOML writes numbers, booleans, strings and lists alike.


def _parse(text: str) -> object:
    try:
        return tomllib.loads("\n".join(text.replace("\xa0", " ").splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(
            f"{error}; numbers take a decimal point and no unit, and words take quotes"
        ) from error
