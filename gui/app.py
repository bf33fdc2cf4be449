"""The `rakelight` command."""

import argparse
import gc
import signal
import sys
from pathlib import Path

from rakelight.gui import startup


def main() -> None:
    """Open the window on a scan, a saved inspection or, given neither, a sample."""
    parser = argparse.ArgumentParser(prog="rakelight", description="Find surface defects in one 3D scan.")
    parser.add_argument("scan", nargs="?", type=Path, help="a scan or a saved inspection (default: a sample)")
    path = parser.parse_args().scan
    log = startup.keep_log()
    try:
        startup.check_display()
        startup.check_libraries()
        startup.start_qt()
        startup.check_opengl()
        code = _run(path)
    except Exception as error:
        startup.report(error, log)
        code = 1
    sys.exit(code)


def _run(path: Path | None) -> int:
    gc.disable()  # loading the libraries leaves no garbage, and looking for some takes a tenth of the time
    from PySide6.QtWidgets import QApplication

    from rakelight.gui.main_window import MainWindow

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler never runs in an idle event loop
    QApplication.setApplicationName("Rakelight")
    window = MainWindow()
    window.show()
    gc.freeze()
    gc.enable()
    if path is None:
        window.open_sample()
    else:
        window.open(path)
    return QApplication.exec()
