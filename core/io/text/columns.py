"""Which columns of a table are x, y and z."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.fields import AXES, distinct
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.outside import NORMALS
from rakelight.core.io.records import Records
from rakelight.core.io.units import MILLIMETRES, unit_named, words
from rakelight.core.support.arrays import Array

PREVIEW_ROWS = 8
PATTERN_ROWS = 16
"""In fewer rows than this, a column may rise steadily by chance."""

_AXIS_NAMES = (
    {"x": 0, "y": 1, "z": 2},
    {"east": 0, "easting": 0, "north": 1, "northing": 1, "elevation": 2, "height": 2},
)
_PADDING = {"axis", "cartesian", "coord", "coordinate", "koordinate", "point", "pos", "position", "value"}
_PARAVIEW_NAMES = {f"points {number}": axis for number, axis in enumerate(AXES)}


class AmbiguousColumns(RakelightError):
    """The file does not show which columns are x, y and z. Read it again with `columns` or `height_map`."""

    def __init__(self, message: str, names: Sequence[str] = (), rows: Sequence[Sequence[str]] = ()) -> None:
        super().__init__(message)
        self.names = tuple(names)
        """The columns, as `ReadOptions.columns` takes them."""
        self.rows = tuple(tuple(row) for row in rows)
        """The cells of the first few rows."""


@dataclass(eq=False)
class Table:
    """Columns of numbers or strings, and their names if the file gives any."""

    columns: list[Array]
    header: list[str] | None = None
    names: list[str] = field(init=False)

    def __post_init__(self) -> None:
        given = self.header or [""] * len(self.columns)
        self.names = distinct(name or f"column_{number}" for number, name in enumerate(given, 1))

    def ambiguous(self, cause: str, remedy: str = "choose the columns") -> AmbiguousColumns:
        """The error that lets the user decide."""
        cells = (
            [str(value).removesuffix(".0") for value in column[:PREVIEW_ROWS]] for column in self.columns
        )
        return AmbiguousColumns(f"{cause}; {remedy}.", self.names, list(zip(*cells, strict=True)))


def from_table(table: Table, options: ReadOptions) -> Records:
    """Three columns as points, and the others as fields."""
    if len(table.columns) < len(AXES):
        raise RakelightError("The file has fewer than three columns, and points need x, y and z.")
    notices: list[str] = []
    chosen = _asked(table, options.columns) if options.columns else _found(table, notices)
    for index in chosen:
        if table.columns[index].dtype.kind not in "iuf":
            example = str(table.columns[index][0])
            cause = f"The column {table.names[index]} holds text such as {example!r}, not numbers"
            raise table.ambiguous(cause, "correct the file or choose another")
    points = np.stack([table.columns[index] for index in chosen], axis=1, dtype=np.float64)

    units = [unit for index in chosen if (unit := _unit(table.names[index]))]
    if len(units) == len(AXES) and len(set(units)) > 1:
        points *= [MILLIMETRES[unit] / MILLIMETRES[units[0]] for unit in units]
        notices.append(f"The axes were in {', '.join(units)}, and are now all in {units[0]}.")

    others = {table.names[index]: column for index, column in enumerate(table.columns) if index not in chosen}
    if table.header is None and chosen == [0, 1, 2]:
        others = dict(zip(_customary_names(others), others.values(), strict=True))
    if text := [name for name, column in others.items() if column.dtype.kind == "U"]:
        notices.append(f"Only CSV, XYZ and NPZ exports can keep the text in {', '.join(text)}.")
    return Records(
        points, others, unit=units[0] if len(units) == len(AXES) else None, has_columns=True, notices=notices
    )


def names_an_axis(name: str) -> bool:
    """Whether a heading such as "X [mm]" or "pos_z" names a coordinate."""
    return any(_bare(name) in names for names in _AXIS_NAMES)


def is_whole(column: Array) -> bool:
    """Whether the column holds whole numbers only."""
    return column.dtype.kind in "iuf" and bool((column == np.rint(column)).all())


def _bare(name: str) -> str:
    """The heading without its unit and without words that say nothing."""
    text = " ".join(word for word in words(name) if word not in _PADDING and not unit_named(word))
    return _PARAVIEW_NAMES.get(text, text)


def _unit(name: str) -> str | None:
    return next(filter(None, map(unit_named, reversed(words(name)))), None)


def _asked(table: Table, wanted: Sequence[str]) -> list[int]:
    lookup = {str(index + 1): index for index in range(len(table.names))}
    for spelling in (_bare, str.casefold, str):
        spelt = [spelling(name) for name in table.names]
        lookup |= {name: index for index, name in enumerate(spelt) if spelt.count(name) == 1}
    chosen = []
    for name in map(str.strip, wanted):
        if (index := lookup.get(name, lookup.get(name.casefold()))) is None:
            raise table.ambiguous(f"The file has no column {name!r}")
        chosen.append(index)
    if len(set(chosen)) < len(AXES):
        raise table.ambiguous("x, y and z must be three different columns")
    return chosen


def _found(table: Table, notices: list[str]) -> list[int]:
    bare = [_bare(name) for name in table.header or ()]
    matches: list[list[int]] = [[], [], []]
    for names in _AXIS_NAMES:
        for axis in range(len(AXES)):
            matches[axis] = matches[axis] or [i for i, name in enumerate(bare) if names.get(name) == axis]
    if any(matches):
        for letter, found in zip(AXES, matches, strict=True):
            if len(found) != 1:
                raise table.ambiguous(f"{'More than one' if found else 'No'} column is named {letter}")
        return [found[0] for found in matches]

    numeric = [index for index, column in enumerate(table.columns) if column.dtype.kind in "iuf"]
    if len(numeric) < len(AXES):
        raise table.ambiguous("Fewer than three columns hold plain numbers", "correct the file")
    # With three more columns, a triple such as vx, vy and vz might not be the position.
    if len(numeric) < 2 * len(AXES) and len(triples := _lettered_triples(table.header or ())) == 1:
        numeric = triples[0]
    if len(numeric) > len(AXES):
        if table.header:
            raise table.ambiguous("No columns are named x, y and z")
        numeric = numeric[_leading_columns(table, [table.columns[index] for index in numeric]) :]
    chosen = numeric[: len(AXES)]
    if table.header or chosen != [0, 1, 2]:
        notices.append(f"x, y and z were taken from {', '.join(table.names[index] for index in chosen)}.")
    return chosen


def _lettered_triples(header: Sequence[str]) -> list[list[int]]:
    """The columns, other than normals, whose headings differ only in x, y and z: PX, PY and PZ."""
    names = [name.casefold() for name in header]
    triples = [
        [name[:at] + axis + name[at + 1 :] for axis in AXES]
        for name in names
        for at, letter in enumerate(name)
        if letter == "x" and not name.startswith(("nx", "n_", "norm"))
    ]
    return [[names.index(name) for name in triple] for triple in triples if set(triple) <= set(names)]


def _leading_columns(table: Table, columns: list[Array]) -> int:
    """How many unnamed columns come before x: one if the first numbers the rows, otherwise none."""
    if len(columns) >= 2 * len(AXES) and _are_normals(columns[-3:]):
        columns = columns[:-3]
    first, fractional = columns[0], [not is_whole(column[np.isfinite(column)]) for column in columns]
    measured = any(all(fractional[start : start + 3]) for start in range(1, len(columns) - 2))
    rising = len(columns) > len(AXES) and len(first) > 1 and bool((first[1:] > first[:-1]).all())
    if rising and not fractional[0] and (measured or len(first) >= PATTERN_ROWS):
        return 1
    if (measured and not fractional[0]) or (rising and len(first) >= PATTERN_ROWS):
        raise table.ambiguous("The columns have no names, and the first may be x, a number or a time")
    return 0


def _are_normals(columns: Sequence[Array]) -> bool:
    if any(column.dtype.kind not in "iuf" for column in columns):
        return False
    lengths = np.linalg.norm([column[:PATTERN_ROWS] for column in columns], axis=0)
    return bool(np.allclose(lengths, 1, atol=0.01))


def _customary_names(fields: dict[str, Array]) -> list[str]:
    """Names for unnamed columns after z: from the right, triples that can only be normals or colours."""
    names, columns = list(fields), list(fields.values())
    for end in range(len(columns), 2, -3):
        triple = columns[end - 3 : end]
        if _are_normals(triple) and "nx" not in names:
            names[end - 3 : end] = NORMALS
        elif "red" not in names and all(is_whole(c) and 0 <= c.min() <= c.max() <= 255 for c in triple):
            names[end - 3 : end] = CHANNELS
    return names
