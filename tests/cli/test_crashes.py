"""A crash never exits with a verdict's code."""

import subprocess
import sys

import pytest

from rakelight.core.cli import detect


def test_a_library_that_cannot_be_imported():
    script = "import sys; sys.modules['numpy'] = None; from rakelight.core.cli import main; main(['sample'])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "numpy" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "error", [ZeroDivisionError(), BaseException(), SystemExit(0), SystemExit(1), BrokenPipeError(32, "")]
)
def test_whatever_a_command_raises(cli, monkeypatch, error):
    def crash(*_):
        raise error

    monkeypatch.setattr(detect, "open_sample", crash)
    for name in ("stdout", "stderr"):  # typer replaces them when a pipe is closed
        monkeypatch.setattr(sys, name, getattr(sys, name))
    assert cli("sample").code == 2
