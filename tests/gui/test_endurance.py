"""Quick forms. The long ones are in tests/benchmarks/window.py."""

import gc
import threading
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QObject
from shiboken6 import isValid

from rakelight.core import detect, read
from rakelight.core.inspection.findings import inspect
from rakelight.core.pipeline.inspector import Inspector
from tests.gui.fidgeting import fidget


def hold(user, gate, **changes):
    """Start a detection, and return while it is running."""
    gate.shut.set()
    user.document.tune(**changes)
    user.wait(gate.waiting.is_set)


def test_random_moves_end_on_the_answer_of_a_fresh_run(inspecting):
    user, document, rng = inspecting, inspecting.document, np.random.default_rng(7)
    for _ in range(3):
        fidget(user.window, rng, 50)
        fresh = inspect(document.scan, document.state.settings, edits=document.state.edits).result
        assert np.array_equal(user.result.labels, fresh.labels)
        assert {each.number: each.depth for each in user.docks.table.rows.items if each.is_defect} == {
            each.number: each.depth for each in fresh.defects
        }
        assert user.viewer.scene.result is user.result


def test_a_scan_is_freed_when_the_next_one_opens(inspecting):
    user, watched = inspecting, []
    user.docks.defects.show()
    for name in ("pipe", "casting", "panel"):
        user.docks.table.selectRow(0)
        user.docks.plots.setCurrentIndex(len(watched) % 2)
        user.document.edit("Paint", user.document.state.edits.paint(np.arange(9)))
        user.wait()
        watched += [weakref.ref(each) for each in (user.document.scan, user.result, user.document.engine)]
        user.window.open_sample(name, 12_000)
        user.wait()
    gc.collect()
    assert [each() for each in watched if each()] == []


def test_no_qt_object_is_left_to_the_garbage_collector(inspecting, tmp_path):
    """It may run on the worker, where destroying one can crash the program."""
    user = inspecting
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        user.keys("Ctrl+D, Ctrl+T")
        for step in range(4):
            user.docks.table.selectRow(step % 2)
            user.docks.plots.setCurrentIndex(step // 2)
            user.document.tune(lam=4 + step)
            user.wait()
        with user.answering(tmp_path / "out.ply"):
            user.keys("Ctrl+E")
        gc.collect()
        assert [each for each in gc.garbage if isinstance(each, QObject) and isValid(each)] == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


def test_an_export_during_a_computation_holds_the_newest_settings(inspecting, gate, part, tmp_path):
    user = inspecting
    hold(user, gate, lam=3)
    user.document.tune(lam=30)
    assert user.docks.summary.headline.text() == "Updating…"
    with user.answering(tmp_path / "out.ply"):
        user.keys("Ctrl+E")
    gate.shut.clear()
    user.window.close()
    assert np.array_equal(
        read(tmp_path / "out.ply").fields["anomaly_label"], detect(part.scan.points, lam=30).labels
    )


def test_an_export_that_fails_keeps_the_window_open(inspecting, tmp_path):
    inspecting.window.commands.exporting.cloud(tmp_path / "nowhere" / "out.ply")
    assert not inspecting.window.close()
    assert "does not exist" in inspecting.message


def test_opening_during_a_computation(inspecting, gate):
    user, first = inspecting, inspecting.document.scan
    hold(user, gate, lam=3)
    user.window.open_sample("casting", 5_000)
    user.window.open_sample("pipe", 6_000)
    user.wait(lambda: user.document.scan is not first)
    assert user.document.analysis.result is None
    assert user.docks.detection.sliders["lam"].box.text() == ""
    gate.shut.clear()
    user.wait()
    assert (len(user.result.labels), user.document.state.settings.lam, user.message) == (6_000, None, "")
    assert float(user.docks.detection.sliders["lam"].box.text()) == pytest.approx(
        user.result.settings.lam, 0.01
    )


def test_a_scan_opens_while_a_kernel_compiles(user, scan_file, monkeypatch):
    run, compiling, compiled = Inspector.run, threading.Event(), threading.Event()

    def deaf(self, *arguments, **options):
        compiling.set()
        assert compiled.wait(60)
        return run(self, *arguments, **options)

    monkeypatch.setattr(Inspector, "run", deaf)
    user.window.open_sample("pipe", 5000)
    user.wait(compiling.is_set)
    user.window.open(scan_file)
    user.qtbot.waitUntil(lambda: user.document.scan.path == scan_file, timeout=30_000)
    assert user.document.analysis.result is None
    compiled.set()
    user.wait()
    assert len(user.result.labels) == len(user.document.scan)
    assert user.message == ""


def test_closing_during_a_computation(inspecting, gate):
    hold(inspecting, gate, lam=3)
    assert inspecting.window.close()
    assert not inspecting.document.busy


def test_stop_takes_the_outdated_colours_away(inspecting, gate):
    user = inspecting
    hold(user, gate, lam=3)
    user.wait(user.window.activity.isVisible)
    user.click(user.window.activity.stop)
    user.wait()
    assert (user.message, user.docks.summary.headline.text()) == ("Stopped before it was done.", "No result")
    assert user.orange() == 0
    gate.shut.clear()
    user.click(user.window.banner.remedy)
    user.wait()
    assert (user.result.settings.lam, user.message) == (3, "")


@pytest.mark.parametrize(("error", "words"), [(MemoryError, "not enough memory"), (KeyError, "went wrong")])
def test_a_failure_in_the_worker_is_told_and_keeps_the_edits(inspecting, gate, error, words):
    user = inspecting
    user.document.edit("Paint", user.document.state.edits.paint(np.arange(9)))
    gate.error = error
    user.document.tune(lam=3)
    user.wait()
    assert words in user.message
    gate.error = None
    user.document.tune(lam=4)
    user.wait()
    assert user.result.manual[:9].all()
    assert user.message == ""
