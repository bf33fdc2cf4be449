"""Asking for a file's name."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from rakelight.core.inspection.source import Source
from rakelight.gui import preferences

Formats = Mapping[str, Sequence[str]]
"""Extensions, by the title of their format."""


def beside(source: Source, ending: str) -> Path:
    """A name for a file that is made from a scan."""
    path = source.path or preferences.folder() / (source.sample.name if source.sample else "scan")
    return path.with_name(path.stem + ending)


def to_open(parent: QWidget, title: str, formats: Formats) -> Path | None:
    return _answer(_opening(parent, title, formats))


def several_to_open(parent: QWidget, title: str, formats: Formats) -> list[Path]:
    dialog = _opening(parent, title, formats)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return [Path(name) for name in dialog.selectedFiles()] if _answer(dialog) else []


def _opening(parent: QWidget, title: str, formats: Formats) -> QFileDialog:
    every = {"All that can be read": [suffix for suffixes in formats.values() for suffix in suffixes]}
    dialog = QFileDialog(parent, title, str(preferences.folder()))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setNameFilters([*_filters({**every, **formats} if len(formats) > 1 else formats), "Any file (*)"])
    return dialog


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(preferences.folder()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _answer(dialog)


def to_save(parent: QWidget, title: str, formats: Formats, suggestion: Path) -> Path | None:
    """A name that ends in one of the formats' extensions. The dialog asks before a file is replaced."""
    filters = dict(zip(_filters(formats), formats.values(), strict=True))
    known = [suffix for suffixes in formats.values() for suffix in suffixes]
    while True:
        dialog = QFileDialog(parent, title, str(suggestion.parent))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(filters))
        dialog.setDefaultSuffix(known[0])
        dialog.filterSelected.connect(lambda name, dialog=dialog: dialog.setDefaultSuffix(filters[name][0]))
        dialog.selectFile(suggestion.name)
        path = _answer(dialog)
        if path is None or path.suffix.lower() in known:
            return path
        # Qt takes the end of a name such as "part 1.5" for an extension, and adds none.
        suggestion = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
        if not suggestion.exists():
            return suggestion


def _filters(formats: Formats) -> list[str]:
    return [
        f"{title} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for title, suffixes in formats.items()
    ]


def _answer(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path
