"""A report as one HTML file that needs nothing else, or as a PDF. Neither takes a display."""

import json
import os
import shutil
import unicodedata
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from rakelight.core.errors import RakelightError
from rakelight.core.io.atomic import atomic_write
from rakelight.core.report.blocks import Report, as_data

REPORT_SUFFIXES = (".html", ".htm", ".pdf")
NO_FONT = (
    "No font on this computer has some of the report's characters, so the PDF shows boxes for them. "
    "Install a font for that script, or write the report as HTML."
)


def render(path: str | os.PathLike[str], report: Report) -> tuple[str, ...]:
    """As PDF if the name ends so, and else as HTML. Returns what the user should know about the file."""
    notices: tuple[str, ...] = ()
    if Path(path).suffix.lower() == ".pdf":
        content, notices = _pdf(as_data(report))
    else:
        style = _resource("report.css") + _resource("figures.css")
        content = templates().get_template("report.html").render(as_data(report), style=style).encode()
    with atomic_write(path) as temporary:
        temporary.write_bytes(content)
    return notices


@cache
def templates() -> Environment:
    return Environment(
        loader=FunctionLoader(_resource),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _pdf(data: Any) -> tuple[bytes, tuple[str, ...]]:
    """PDF/A, for archives. Only if that cannot hold a character, plain PDF.

    The content reaches Typst as JSON, so nothing that a user typed is ever read as markup.
    """
    import typst

    inputs = {"report": json.dumps(_without_controls(data)), "style": _resource("figures.css")}
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _copy_font(folder)
        (layout := Path(folder, "report.typ")).write_text(_resource("report.typ"), encoding="utf-8")
        compiler = typst.Compiler(str(layout), folder, font_paths=[folder], sys_inputs=inputs)
        try:
            try:
                content, notices = compiler.compile(pdf_standards="a-2b"), tuple[str, ...]()
            except typst.TypstError as error:
                content, notices = compiler.compile(), (NO_FONT,) * ("font" in error.message)
        except typst.TypstError as error:
            raise RakelightError(f"Cannot lay out the PDF: {error.message}") from error
    assert isinstance(content, bytes)
    return content, notices


def _without_controls(data: Any) -> Any:
    """With a space for each control character but a line break, since no font draws them."""
    if isinstance(data, dict):
        return {name: value if name == "svg" else _without_controls(value) for name, value in data.items()}
    if isinstance(data, list):
        return list(map(_without_controls, data))
    if isinstance(data, str):
        return "".join(" " if unicodedata.category(each) == "Cc" and each != "\n" else each for each in data)
    return data


def _copy_font(folder: str) -> None:
    """Matplotlib's DejaVu Sans gives every computer the same pages. The system's fonts add other scripts.

    Matplotlib's own folder will not do: a font there draws a box for any character, and would be chosen.
    """
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        file = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}")
        shutil.copyfile(str(file), Path(folder, name))


def _resource(name: str) -> str:
    return files("rakelight.resources").joinpath(name).read_text(encoding="utf-8")
