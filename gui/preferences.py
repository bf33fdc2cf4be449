"""What the window remembers between runs."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSettings

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.record import Record
from rakelight.core.io import ReadOptions

MOST_RECENT = 8
LETTERHEAD = ("company", "logo")


def store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "rakelight", "window")


def recent() -> list[Path]:
    """Newest first."""
    return [Path(name) for name in str(store().value("recent", "")).splitlines()]


def add_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path.absolute(), *recent()]))[:MOST_RECENT]
    store().setValue("recent", "\n".join(map(str, paths)))


def folder() -> Path:
    """Where file dialogs start."""
    return next((path.parent for path in recent() if path.parent.is_dir()), Path.cwd())


def with_letterhead(record: Record) -> Record:
    """With the company and the logo that were last entered, unless it has its own."""
    if not (record.company or record.logo):
        with suppress(RakelightError):
            return record.changed(**{name: str(store().value(name, "")) for name in LETTERHEAD})
    return record


def height_map_options() -> ReadOptions:
    """As last entered."""
    with suppress(ValueError):
        return ReadOptions.model_validate_json(str(store().value("height_map", "")))
    return ReadOptions()


def set_height_map_options(options: ReadOptions) -> None:
    store().setValue("height_map", options.model_dump_json(exclude={"columns", "height_map", "override"}))
