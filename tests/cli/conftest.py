import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from rakelight.core.cli import main
from rakelight.core.report import pictures
from rakelight.core.samples import sample


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def refusal(self):
        """The one line with which the command gave up."""
        assert (self.code, self.out) == (2, "")
        [line] = self.err.splitlines()
        return line


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pictures, "OVERVIEW", (320, 240))  # Full-size pictures would take most of the time.
    monkeypatch.setattr(pictures, "CLOSE_UP", 60)

    def run(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *more])
        return Run(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def make_scan(cli):
    """Writes a sample, in millimetres but of no stated unit, with its true labels."""

    def make(name, part="panel", points=12_000, **options):
        scan, path = sample(part, points, **options), Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, points=scan.points, labels=scan.fields["true_label"])
        return path

    return make


@pytest.fixture
def part(make_scan):
    return make_scan("part.npz")
