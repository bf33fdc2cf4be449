"""Units of length as files and people spell them."""

import re
import unicodedata

from rakelight.core.errors import RakelightError
from rakelight.core.scan import MILLIMETRES_PER_UNIT

MILLIMETRES = {**MILLIMETRES_PER_UNIT, "nm": 1e-6}
"""Profilometers also state nanometres, which are converted on reading."""

EPSG_UNITS = {9001: "m", 9002: "ft", 9003: "ft"}
"""As GeoTIFF and LAS files name them. The US survey foot differs from the foot by two parts in a million."""

_SPELLINGS = {
    "nm": r"nm|nanomet(er|re)s?",
    "µm": r"[uμ]m|microns?|micromet(er|re)s?",
    "mm": r"mm|millimet(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "m": r"m|met(er|re)s?",
    "in": r"in|inch(es)?",
    "ft": r"ft|foot|feet",
}


def words(text: str) -> list[str]:
    """The runs of letters and of digits in `text`, in lower case, with camelCase taken apart."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def unit_named(text: str) -> str | None:
    """The key of `MILLIMETRES` that `text` spells, if any."""
    spelling = "".join(words(text))
    return next((unit for unit, pattern in _SPELLINGS.items() if re.fullmatch(pattern, spelling)), None)


def in_degrees() -> RakelightError:
    return RakelightError("x and y are longitude and latitude in degrees: project the scan to metres first.")


def unit_stated(text: str) -> str | None:
    """The unit in remarks such as "Units: mm" or "unit in metres", unless they name several."""
    names = re.findall(r"\bunits?\W+(?:in +(?=\w))?(\w+)", text, re.IGNORECASE)
    units = set(filter(None, map(unit_named, names)))
    return units.pop() if len(units) == 1 else None
