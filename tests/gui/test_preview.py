"""A large scan is coloured from a thinned one while its real answer is late."""

import threading

import numpy as np
import pytest

from rakelight.core import read, samples
from rakelight.core.inspection.maps.coarse import COARSE_POINTS
from rakelight.core.pipeline.inspector import Inspector
from rakelight.gui import engine

POINTS = 80_000


@pytest.fixture
def held(monkeypatch):
    """While it is set, the whole scan's detection waits."""
    run, hold = Inspector.run, threading.Event()

    def late(self, settings=None, *, progress, **changes):
        while hold.is_set() and len(self.scan) > COARSE_POINTS:
            progress("Held", 0.5)
            threading.Event().wait(0.005)
        return run(self, settings, progress=progress, **changes)

    monkeypatch.setattr(Inspector, "run", late)
    monkeypatch.setattr(engine, "PREVIEW_FROM", POINTS)
    hold.set()
    yield hold
    hold.clear()


@pytest.fixture
def previewing(user, held):
    user.window.open_sample("panel", POINTS)
    user.wait(lambda: user.viewer.overlay.preview)
    return user


def test_a_preview_is_marked_and_is_neither_counted_judged_nor_exported(previewing, held, tmp_path):
    user, dent = (
        previewing,
        max(samples.generate("panel", POINTS).defects, key=lambda each: len(each.indices)),
    )
    spot = user.where(dent.position)
    red, _, blue = user.pixels()[spot.y(), spot.x()]
    assert red > blue + 60
    assert (user.docks.summary.headline.text(), user.docks.summary.verdict.text()) == ("Inspecting…", "")
    assert (user.document.analysis.result, user.document.selection.listed) == (None, ())
    with pytest.raises(ValueError, match="never measured"):
        _ = user.document.scene.preview.result.defects
    for view in range(2, 9):
        user.keys(f"Alt+{view}")
    with user.answering(tmp_path / "out.ply"):
        user.keys("Ctrl+E")
    assert not (tmp_path / "out.ply").exists()
    held.clear()
    user.wait()
    assert not user.viewer.overlay.preview
    assert len(user.viewer.drawn.rows) == POINTS
    assert np.array_equal(read(tmp_path / "out.ply").fields["anomaly_label"], user.result.labels)


def test_a_late_answer_to_a_slider_is_previewed_with_the_edits(previewing, held):
    user = previewing
    held.clear()
    user.wait()
    dismissed = max(user.document.defects, key=lambda defect: defect.area)
    user.select(dismissed)
    user.keys("X")
    user.wait()
    user.keys("F")
    held.set()
    user.fill(user.docks.detection.sliders["k"].box, str(round(1.2 * user.result.settings.k)))
    user.wait(lambda: user.viewer.overlay.preview)
    scene = user.document.scene
    assert not scene.preview.result.labels[np.isin(scene.surface.quick.rows, dismissed.indices)].any()
    assert user.orange() > 0
    user.fill(user.docks.detection.sliders["lam"].box, "200")
    user.wait(lambda: user.orange() == 0)
    assert user.viewer.overlay.preview


def test_stop_takes_the_preview_away(previewing):
    user = previewing
    user.wait(user.window.activity.isVisible)
    user.click(user.window.activity.stop)
    user.wait()
    assert (user.viewer.overlay.preview, user.orange()) == (False, 0)
