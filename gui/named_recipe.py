"""Recipes as the window knows them: by the names of their files, and by how recently they were used."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.source import printable
from rakelight.gui import preferences


@dataclass(frozen=True)
class NamedRecipe:
    path: Path
    recipe: Recipe

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(path.absolute(), Recipe.load(path))

    @property
    def name(self) -> str:
        return printable(self.path.stem)


def recent_recipes() -> list[NamedRecipe]:
    """Newest first, as their files are now. One that cannot be read is passed over."""
    found = []
    for path in str(preferences.store().value("recipes", "")).splitlines():
        with suppress(RakelightError):
            found.append(NamedRecipe.load(Path(path)))
    return found


def remember(path: Path) -> None:
    earlier = str(preferences.store().value("recipes", "")).splitlines()
    paths = list(dict.fromkeys([str(path.absolute()), *earlier]))[: preferences.MOST_RECENT]
    preferences.store().setValue("recipes", "\n".join(paths))
