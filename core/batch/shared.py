"""What all the parts in a folder of results share: one recipe, and one program at a time that may set it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import VERSION, Recipe
from rakelight.core.inspection.storing.versioned import load_versioned, stamp
from rakelight.core.report.tables import write_json

LOT_RECIPE = "lot.json"


def recipe_in(results: Path) -> Recipe | None:
    """None for a new folder, or one that an earlier release filled."""
    if not (path := results / LOT_RECIPE).exists():
        return None
    return load_versioned(path, Recipe, "lot", VERSION, json.loads)[0].located(results.absolute())


def set_recipe(results: Path, recipe: Recipe) -> None:
    """The file's time says when the recipe last changed."""
    with suppress(RakelightError):
        if recipe_in(results) == recipe:
            return
    content = recipe.seen_from(results.absolute()).model_dump(mode="json", exclude_none=True)
    write_json(results / LOT_RECIPE, stamp("lot", VERSION) | content)


@contextmanager
def reserved(results: Path) -> Iterator[None]:
    """Refuse if another program has the folder.

    SQLite's lock is the one in the standard library that every system lifts when its holder is killed.
    """
    path = results / ".rakelight-lock"
    try:
        lock = sqlite3.connect(path, timeout=0)
    except sqlite3.Error as error:
        raise RakelightError(f"Cannot use the folder {results}: {error}.") from error
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            busy = error.sqlite_errorname == "SQLITE_BUSY"
            why = "another batch is writing to it. Wait for that, or choose another" if busy else error
            raise RakelightError(f"Cannot use the folder {results}: {why}.") from error
        try:
            yield
        finally:
            lock.close()
            with suppress(OSError):
                path.unlink()
