"""Checks that a window can open, made before Qt would abort the process without a useful word."""

import ctypes
import faulthandler
import logging
import os
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

WITHOUT_WINDOW = "The command line needs no window: see rakelight-cli --help."
DEBIAN_PACKAGES = (
    "libegl1 libgl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core"
)
OPENGL_VERSION = (3, 2)
"""The oldest that VTK draws with."""
FLAT_PLATFORMS = ("offscreen", "minimal")
"""Qt platforms that start but draw no 3D."""
LOG_BYTES = 1_000_000
ERROR_ICON = 0x10
"""MB_ICONERROR."""

_log = logging.getLogger("rakelight")


class StartupError(Exception):
    """What keeps the window from opening, and how to fix it."""


def check_display() -> None:
    """On Linux, a display must be named."""
    platform = os.environ.get("QT_QPA_PLATFORM")
    if platform in FLAT_PLATFORMS:
        raise StartupError(f"QT_QPA_PLATFORM is {platform}, which draws no 3D. Unset it.")
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise StartupError("There is no display. Start it from a desktop, or connect with ssh -X.")


def check_libraries() -> None:
    """Qt and its X11 plugin must find the system libraries that they link to."""
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401

        if sys.platform == "linux" and not os.environ.get("WAYLAND_DISPLAY"):
            plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
            ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except (ImportError, OSError) as error:
        remedy = f"On Debian or Ubuntu: sudo apt install {DEBIAN_PACKAGES}"
        if sys.platform == "win32":
            remedy = "Update Windows, and install Microsoft's Visual C++ Redistributable."
        raise StartupError(f"A system library is missing ({error}). {remedy}") from None


def start_qt() -> None:
    """Make the application. If Qt gives up, as on a display that does not answer, say so and exit."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    def on_message(kind: QtMsgType, _context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")
            silent = f"The display {display} does not answer. Start it from a desktop."
            report(StartupError(silent if sys.platform == "linux" else message))
            os._exit(1)  # Qt aborts as soon as this returns

    qInstallMessageHandler(on_message)
    QApplication(sys.argv[:1])
    qInstallMessageHandler(None)


def check_opengl() -> None:
    """The graphics driver must offer desktop OpenGL of `OPENGL_VERSION`."""
    from PySide6.QtGui import QOpenGLContext, QSurfaceFormat

    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setVersion(*OPENGL_VERSION)
    context = QOpenGLContext()
    context.setFormat(wanted)
    created, given = context.create(), context.format()
    if not created or (given.majorVersion(), given.minorVersion()) < OPENGL_VERSION:
        raise StartupError(
            "The display offers no OpenGL {}.{}. Update the graphics driver, or install Mesa's software "
            "renderer (on Debian or Ubuntu: sudo apt install libgl1-mesa-dri).".format(*OPENGL_VERSION)
        )


def keep_log() -> Path | None:
    """Send warnings, unexpected failures and crashes to a file too. Returns it, if it can be written."""
    path = platformdirs.user_log_path("rakelight", appauthor=False) / "window.log"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    except OSError:
        return None
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    terminal = [logging.StreamHandler()] if sys.stderr else []
    logging.basicConfig(handlers=[file, *terminal], format="%(message)s")
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: _log.error("Unexpected failure", exc_info=error)
    if not sys.stderr and file.stream:
        faulthandler.enable(file.stream)
    return path


def report(error: Exception, log: Path | None = None) -> None:
    """On the terminal and in the log. Windows gives a window no terminal, so there in a box of its own."""
    message = f"Rakelight cannot open its window. {error}\n{WITHOUT_WINDOW}"
    _log.error(message, exc_info=None if isinstance(error, StartupError) else error)
    if sys.platform == "win32":
        details = f"\n\nThe log is {log}." if log else ""
        ctypes.windll.user32.MessageBoxW(None, message + details, "Rakelight", ERROR_ICON)
