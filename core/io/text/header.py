"""What the lines above a table or a matrix state: its size, pitch, units and value for no data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rakelight.core.io.grids.height_map import is_form_error
from rakelight.core.io.text.cells import Dialect
from rakelight.core.io.units import unit_named, unit_stated, words

_SPACING = (
    r"(pixel ?)?(pitch|spacing|resolution|step( size)?|increment|interval|calibration)|(pixel|cell) ?size"
)
_KEYS = {
    "pitch": rf"(x ?y |lateral )({_SPACING}|justierung)|pixel (pitch|spacing)|(pixel|cell) ?size",
    "bare_pitch": r"pitch|spacing",  # Beside another, this is the step in z.
    "pitch_x": rf"x ?({_SPACING})|({_SPACING}) x|dx",
    "pitch_y": rf"y ?({_SPACING})|({_SPACING}) y|dy",
    "width": r"width|x (length|size)|size x",
    "height": r"height|y (length|size)|size y",
    "columns": r"horizont(al)?|n?cols|(number of )?columns|column count|x pixels",
    "rows": r"verti[ck]al|n?rows|number of rows|row count|y pixels",
    "points": r"(number of )?points|point count",
    "step": r"(z|height) (scale|scaling|factor)|scale z",
    "no_data": r"(no ?data|invalid|missing)( value)?",
    "unit": r"units?|einheit",
    "lateral_unit": r"(x ?y|x|lateral) units?",
    "height_unit": r"(z|height|value|data|vertical) units?",
    "channel": r"channel|output image data",
}
"""Keyence's and Gocator's names among them."""
_ENTRY = re.compile(r"[#/%\s]*([^=:,;\t|]+?)\s*(?:[=:,;\t|]+|\s(?=[-+.\d]))\s*(.*)")
_NUMBER = r"[-+]?(?:\d+[{0}]?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OTHER_CHANNELS = r"intensity|phase|amplitude|optical|laser|bright|light|colou?r|confidence|quality|error"


class Entry(NamedTuple):
    text: str
    numbers: list[float]
    unit: str | None


@dataclass(frozen=True)
class Header:
    """The entries whose keys are known, under the names in `_KEYS`."""

    entries: dict[str, Entry]
    unit: str | None
    """Of all lengths that have none of their own."""

    @classmethod
    def of(cls, remarks: str, dialect: Dialect) -> "Header":
        number = re.compile(_NUMBER.format("." if dialect.separator == "," else ".,"))
        entries = {}
        for key, text in _pairs(remarks, dialect):
            name = " ".join(word for word in words(key) if not unit_named(word))
            values = [float(each.replace(",", ".")) for each in number.findall(text)]
            *before, last = words(f"{key} {text}") or [""]
            unit = next(filter(None, map(unit_named, [last, *(w for w in before[::-1] if w != "in")])), None)
            unit = unit or ("in" if re.search(r"[\[(]in[\])]", key) else None)
            for known, pattern in _KEYS.items():
                if re.fullmatch(pattern, name) and text.strip(",;\t "):
                    entries[known] = Entry(text.strip(",;\t "), values if number.match(text) else [], unit)
        # Gocator states no unit, and works in millimetres.
        general = entries["unit"].unit if "unit" in entries else "mm" if is_gocator(remarks) else None
        by_axis = {"lateral_unit", "height_unit"} & set(entries)
        return cls(entries, general or (None if by_axis else unit_stated(remarks)))

    def number(self, key: str) -> float | None:
        entry = self.entries.get(key)
        return entry.numbers[0] if entry and entry.numbers else None

    def unit_of(self, *keys: str) -> str | None:
        """The unit of the first of these entries that has one."""
        units = (self.entries[key].unit for key in keys if key in self.entries)
        return next(filter(None, units), self.unit)

    @property
    def describes_a_map(self) -> bool:
        return not self.entries.keys().isdisjoint(("pitch", "pitch_x", "bare_pitch"))

    @property
    def channel(self) -> str:
        return self.entries["channel"].text.lower() if "channel" in self.entries else ""

    @property
    def holds_heights(self) -> bool:
        """False if the values are named as something else, or are in a unit that is no length."""
        unit, name = self.entries.get("height_unit"), self.channel
        named_otherwise = re.search(_OTHER_CHANNELS, name) and not ("height" in name or is_form_error(name))
        return not (named_otherwise or (unit and unit.text and not unit.unit))


def is_gocator(remarks: str) -> bool:
    return "XResolution" in remarks and "ZResolution" in remarks


def _pairs(remarks: str, dialect: Dialect) -> Iterator[tuple[str, str]]:
    """Keys with their values: side by side, or in a row of names above a row of values."""
    lines = remarks.split("\n")
    for line in lines:
        if entry := _ENTRY.match(line[:200].replace('"', "")):
            yield entry[1], entry[2]
    for names, values in pairwise([cell for cell in dialect.cells(line) if cell] for line in lines):
        if len(names) == len(values) > 2 and not dialect.numbers_in(names) and dialect.numbers_in(values) > 1:
            yield from zip(names, values, strict=True)
