"""Keeping text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would otherwise evaluate it."""
    return f"'{cell}" if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def from_text(cell: str) -> str:
    """The cell that `as_text` was given."""
    return cell[1:] if as_text(cell[1:]) == cell else cell
