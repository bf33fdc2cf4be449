"""What a report is made of, whatever its format. Every string is plain text, but for `Figure.svg`."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from rakelight.core.inspection.source import printable


@dataclass(frozen=True)
class Heading:
    """It stays on one page with its `note` and with what follows."""

    text: str
    note: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: list[str]


@dataclass(frozen=True)
class Banner:
    """A verdict, with all that must be read beside it."""

    tone: str
    title: str
    text: str
    warning: str = ""
    points: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Facts:
    entries: dict[str, str]
    large: bool = False


@dataclass(frozen=True)
class Terms:
    """One below the other, each beside its name."""

    entries: dict[str, str]


@dataclass(frozen=True)
class Lists:
    """Side by side, each under its heading."""

    columns: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Figure:
    svg: str
    share: float
    """Of the page's width."""


@dataclass(frozen=True)
class Figures:
    figures: list[Figure]
    key: dict[str, str]
    """Colours as #rrggbb, by name."""
    caption: str = ""


@dataclass(frozen=True)
class Column:
    title: str
    unit: str = ""
    kind: Literal["number", "word", "prose"] = "number"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    style: str = ""
    """An outcome, "broken" or "quiet"."""
    below: str = ""
    """A second, smaller line."""
    link: str = ""
    svg: str = ""


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    anchor: str = ""
    comment: str = ""


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: list[Row]


@dataclass(frozen=True)
class Card:
    """One defect, suspect or gauge, with its pictures."""

    title: str
    size: str
    verdict: Cell | None
    reason: str
    figures: list[Figure]
    anchor: str = ""


@dataclass(frozen=True)
class Signature:
    """Lines to sign on, with what is known above each."""

    lines: dict[str, str]


Block = Heading | Paragraph | Bullets | Banner | Facts | Terms | Lists | Figures | Table | Card | Signature


@dataclass(frozen=True)
class Report:
    kind: str
    title: str
    issued: list[str]
    footer: str
    blocks: list[Block]
    company: str = ""
    logo: str = ""
    """As SVG."""


def as_data(part: Any) -> Any:
    """Plain values for a template, each part with the name of its class as `type`."""
    if is_dataclass(part):
        own = {each.name: as_data(getattr(part, each.name)) for each in fields(part)}
        return own | {"type": type(part).__name__.lower()}
    if isinstance(part, dict):
        return [[as_data(name), as_data(value)] for name, value in part.items()]
    if isinstance(part, list):
        return list(map(as_data, part))
    return printable(part) if isinstance(part, str) else part
