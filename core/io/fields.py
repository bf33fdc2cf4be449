"""Fitting named per-point values into files, and taking them out again."""

import string
from collections.abc import Iterable
from urllib.parse import quote

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.units import words
from rakelight.core.support.arrays import Array, Floats

AXES = ("x", "y", "z")

EXACT_INTEGERS = 2**53
"""A double holds every whole number up to this."""


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after any that came before or is taken."""
    seen, result = set(taken), []
    for name in names:
        candidate, number = name, 1
        while candidate in seen:
            number += 1
            candidate = f"{name}_{number}"
        seen.add(candidate)
        result.append(candidate)
    return result


def named(columns: Iterable[tuple[str, Array]], taken: Iterable[str] = ()) -> dict[str, Array]:
    """The columns as fields, losing none to a repeated name."""
    columns = list(columns)
    names = distinct((name for name, _ in columns), taken)
    return {name: values for name, (_, values) in zip(names, columns, strict=True)}


def take_points(fields: dict[str, Array]) -> Floats:
    """Remove x, y and z, in either case, from `fields`, and return them as (N, 3) doubles."""
    names = [axis if axis in fields else axis.upper() for axis in AXES]
    for name in names:
        if name not in fields or fields[name].ndim != 1:
            raise RakelightError(f"The file's points have no {name.lower()} coordinate.")
    return np.stack([fields.pop(name) for name in names], axis=1, dtype=np.float64)


def as_declared(values: Floats, dtype: np.dtype[np.generic]) -> Array:
    """Numbers that were read from text, in the header's type unless that would change an integer."""
    cast = values.astype(dtype)
    return cast if dtype.kind == "f" or np.array_equal(cast, values) else values


def numeric(fields: dict[str, Array]) -> dict[str, Array]:
    """The fields that a format without strings can hold."""
    return {name: values for name, values in fields.items() if values.dtype.kind in "iuf"}


def by_spelling(fields: dict[str, Array]) -> dict[str, Array]:
    """The numeric fields under their names in lower case, without separators."""
    return {"".join(words(name)): values for name, values in numeric(fields).items()}


def flat(fields: dict[str, Array]) -> dict[str, Array]:
    """One column for each component of each field, under names that differ from the axes'."""
    columns: list[tuple[str, Array]] = []
    for name, values in fields.items():
        if values.ndim == 1:
            columns.append((name, values))
        else:
            parts = np.ndindex(values.shape[1:])
            columns += [(f"{name}_{number}", values[:, *part]) for number, part in enumerate(parts)]
    return named(columns, AXES)


def coordinates(points: Floats) -> dict[str, Array]:
    """x, y and z: as single floats, which every program reads, if that changes none of them."""
    single = points.astype(np.float32)
    return dict(zip(AXES, (single if np.array_equal(single, points) else points).T, strict=True))


def one_word(name: str) -> str:
    """`name` for a header of ASCII words. `urllib.parse.unquote` gives it back."""
    return quote(name, safe=string.punctuation.replace("%", ""))
