"""Reading the files that state their format and version: recipes and saved inspections.

Every later release must open them. So a key is never renamed and never changes its meaning, a new key has a
default that keeps the old behaviour, and adding one raises the version. A key that is given up is ignored.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from rakelight.core.errors import RakelightError
from rakelight.core.io.atomic import cause
from rakelight.core.io.encoding import decoded
from rakelight.core.settings import explain

Model = TypeVar("Model", bound=BaseModel)

MOST_BYTES = 64_000_000
"""Above the worst case of seven scattered sets of points in the largest scan."""


def stamp(kind: str, version: int) -> dict[str, object]:
    """The keys that a file starts with."""
    return {"format": f"rakelight-{kind}", "version": version}


def load_versioned(
    path: Path, model: type[Model], kind: str, newest: int, parse: Callable[[str], object]
) -> tuple[Model, int]:
    """With the version that the file states."""
    try:
        content = parse(_text(path))
    except OSError as error:
        raise RakelightError(f"Cannot read {path}: {cause(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise RakelightError(f"{path.name} is not a readable {kind}: {error}.") from error
    expected = stamp(kind, newest)["format"]
    if not isinstance(content, dict) or content.pop("format", None) != expected:
        raise RakelightError(f'{path.name} is not a Rakelight {kind}: its format must be "{expected}".')
    version = content.pop("version", None)
    if type(version) is not int or version < 1:
        raise RakelightError(f"{path.name} must state its version as a whole number, such as {newest}.")
    if version > newest:
        raise RakelightError(
            f"{path.name} is a version {version} {kind}, and this Rakelight reads up to version {newest}: "
            "update Rakelight to open it."
        )
    try:
        return model.model_validate(without_retired(content)), version
    except ValidationError as error:
        raise RakelightError(f"{path.name}: {_fault(error)}") from None


def without_retired(content: object, depth: int = 6) -> object:
    """Less the reading option `verbatim`, with which files were read as the first release misread them."""
    if depth and isinstance(content, dict):
        return {key: without_retired(each, depth - 1) for key, each in content.items() if key != "verbatim"}
    return (
        [without_retired(each, depth - 1) for each in content]
        if depth and isinstance(content, list)
        else content
    )


def _text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise ValueError("it is too large")
    return decoded(content)


def _fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a known key; check its spelling and its section."
    if fault["type"] == "missing":
        return f"{key} is missing."
    if fault["type"] == "value_error":
        return f"{key} is wrong: {fault['ctx']['error']}."
    return explain(error)
