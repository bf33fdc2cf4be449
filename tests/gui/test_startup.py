import ctypes
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from rakelight.gui import startup

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def python(code, **variables):
    environment = {name: value for name, value in (os.environ | variables).items() if value is not None}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=120
    )


@linux_only
@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"DISPLAY": None, "WAYLAND_DISPLAY": None}, "There is no display"),
        ({"DISPLAY": "no display's name"}, "does not answer"),
        ({"QT_QPA_PLATFORM": "offscreen"}, "draws no 3D"),
        ({"QT_XCB_GL_INTEGRATION": "none"}, "no OpenGL 3.2"),
    ],
)
def test_what_keeps_the_window_shut_is_named(qapp, tmp_path, variables, words):
    run = python("from rakelight.gui.app import main; main()", XDG_STATE_HOME=str(tmp_path), **variables)
    assert words in next(tmp_path.rglob("window.log")).read_text(encoding="utf-8")
    assert run.returncode == 1
    assert words in run.stderr
    assert "rakelight-cli" in run.stderr
    assert "Traceback" not in run.stderr


@linux_only
def test_a_missing_library_is_named_with_its_remedy(qapp, monkeypatch):
    load = ctypes.CDLL
    monkeypatch.setattr(ctypes, "CDLL", lambda _: load("libxcb-absent.so.0"))
    with pytest.raises(startup.StartupError, match=r"libxcb-absent.*apt install .*libxcb-cursor0"):
        startup.check_libraries()


def test_on_windows_it_is_shown_in_a_box(monkeypatch):
    shown = []
    system = SimpleNamespace(user32=SimpleNamespace(MessageBoxW=lambda _, text, *__: shown.append(text)))
    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "windll", system, raising=False)
        patch.setattr(sys, "platform", "win32")
        startup.report(startup.StartupError("There is no OpenGL."), "window.log")
    assert "There is no OpenGL." in shown[0]
    assert "window.log" in shown[0]


def test_the_window_does_not_wait_for_the_detector_to_load():
    run = python(
        "import sys, rakelight.gui.main_window; print({'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert run.stdout.strip() == "set()"
