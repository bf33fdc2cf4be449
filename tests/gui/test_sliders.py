import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider, QWidget

from rakelight.core import detect, read
from rakelight.core.settings import FRAMEWORKS, SLIDERS


def test_the_sample_opens_with_its_defects_coloured_and_little_else_on_show(user):
    user.window.open_sample()
    user.window.wait_until_idle()
    assert user.orange() > 500
    assert user.docks.summary.headline.text() == f"{len(user.document.defects)} defects"
    assert {each.objectName() for each in user.window.findChildren(QSlider) if each.isVisible()} == set(
        SLIDERS
    )
    assert [dock for dock in user.docks.all if dock.isVisible()] == [user.docks.main]
    assert user.window.findChild(QWidget, "viewer") is user.view


def graded_sheet():
    """Wavy, with dents of three widths and every depth from the noise up: any slider moves some outlines."""
    rng = np.random.default_rng(0)
    x, y = np.mgrid[:150, :100].reshape(2, -1) + rng.uniform(-0.2, 0.2, (2, 15_000))
    z = rng.normal(0, 0.02, len(x)) + 0.05 * np.sin(x / 4.5) * np.sin(y / 5.5)
    for n, depth in enumerate(rng.permutation(np.geomspace(0.05, 1.5, 24))):
        distance = np.hypot(x - 15 - 24 * (n % 6), y - 14 - 24 * (n // 6))
        z -= depth * np.cos(np.pi / 2 * np.minimum(distance / (3, 6, 9)[n % 3], 1)) ** 2
    return np.c_[x, y, z]


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("name", SLIDERS)
def test_labels_and_colours_follow_a_slider_before_it_is_let_go(user, tmp_path, name, way):
    np.save(tmp_path / "sheet.npy", points := graded_sheet())
    user.window.open(tmp_path / "sheet.npy")
    user.wait()
    before, camera = user.pixels(), user.viewer.camera
    automatic, labels = user.result.settings, user.result.labels
    track, at = user.handle(name)
    user.press(track, at)
    for step in range(1, 6):
        user.move(track, at + QPoint(20 * step * way, 0))
    user.wait()
    assert track.isSliderDown()
    assert (user.result.labels != labels).any()
    assert (user.pixels() != before).any()
    user.release(track, at + QPoint(100 * way, 0))

    user.window.export(tmp_path / "out.ply")
    value = getattr(user.document.state.settings, name)
    assert np.sign(value - getattr(automatic, name)) == way
    expected, exported = detect(points, **{name: value}), read(tmp_path / "out.ply")
    assert np.array_equal(exported.fields["anomaly_label"], expected.labels)
    assert np.array_equal(exported.points, points)
    assert user.viewer.camera is camera


def test_the_neighbourhood_is_drawn_on_the_part_while_k_is_held(inspecting):
    user, overlay = inspecting, inspecting.viewer.overlay
    user.keys("Ctrl+1")
    track, at = user.handle("k")
    user.press(track, at)
    user.move(track, at - QPoint(40, 0))
    user.wait()
    box = overlay.disc.boundingRect()
    across = 2 * user.result.facts.radius * user.viewer.camera.scale
    assert max(box.width(), box.height()) == pytest.approx(across, rel=0.15)
    user.release(track, at - QPoint(40, 0))
    assert overlay.disc.isEmpty()


def test_x_a_and_e_have_views_and_x_is_seen_to_stiffen(inspecting):
    user, pictures = inspecting, []
    user.keys("Shift+A")
    assert (user.viewer.look.view, user.docks.display.view.findData("anomaly")) == ("labels", -1)
    user.click(user.docks.advanced.fold.toggle)
    user.click(user.docks.advanced.research)
    for keys in ("Shift+A", "Shift+E", "Shift+X"):
        user.keys(keys)
        user.wait()
        pictures.append(user.pixels())
    assert len({each.tobytes() for each in pictures}) == 3
    wavy = np.std(user.result.waviness)
    user.fill(user.docks.detection.sliders["smoothness"].box, "100")
    user.wait()
    assert np.std(user.result.waviness) < wavy / 2
    assert (user.pixels() != pictures[-1]).any()


def test_pointsgrade_as_published_can_be_picked_cancelled_and_says_what_it_thinned(
    inspecting, part, gate, monkeypatch
):
    monkeypatch.setattr("rakelight.core.frameworks.pointsgrade.MOST_POINTS", 1500)
    user = inspecting
    user.click(user.docks.advanced.fold.toggle)
    gate.shut.set()
    user.choose("solver", "pointsgrade")
    user.document.runner.cancel("sketch")
    user.wait(lambda: user.document.analysis.result is None)
    gate.shut.clear()
    user.document.resume()
    user.wait()
    assert np.array_equal(user.result.scores, detect(part.scan.points, solver="pointsgrade").scores)
    assert "the others took the label of the nearest" in user.docks.detection.notices.text()


def test_a_slider_takes_a_number_a_key_and_auto(inspecting):
    user, slider, automatic = (
        inspecting,
        inspecting.docks.detection.sliders["lam"],
        inspecting.result.settings,
    )
    user.fill(slider.box, "7,5")
    assert user.document.state.settings.lam == 7.5
    user.keys("Tab, Right")
    assert 7.5 < user.document.state.settings.lam < 8.5
    user.click(slider.auto)
    user.wait()
    assert user.result.settings == automatic
    assert slider.box.value() == pytest.approx(automatic.lam, abs=1e-4)


def test_nothing_is_flagged_beyond_the_tick(inspecting):
    user, track = inspecting, inspecting.docks.detection.sliders["lam"].track
    defects = len(user.result.defects)
    track.setValue(track.tick + 2)
    user.wait()
    assert (user.orange(), user.docks.summary.headline.text()) == (0, f"{defects} suspects")


def test_every_framework_answers_and_keeps_its_own_sliders(inspecting, part):
    user = inspecting
    user.fill(user.docks.detection.sliders["lam"].box, "9")
    for framework in reversed(FRAMEWORKS):
        user.choose("framework", framework)
        user.wait()
        lam = 9 if framework == "decomposition" else None
        assert np.array_equal(
            user.result.scores, detect(part.scan.points, framework=framework, lam=lam).scores
        )
        assert user.document.state.settings.lam == lam


def test_swapping_dents_and_bumps(inspecting):
    user, before = inspecting, inspecting.result
    user.click(user.docks.advanced.fold.toggle)
    user.click(user.docks.advanced.flip, QPoint(6, 8))
    user.wait()
    assert np.allclose(user.result.deviation, -before.deviation)


def test_bisection_moves_lambda_towards_a_share(inspecting):
    user, share = inspecting, inspecting.result.labels.mean()
    user.click(user.docks.advanced.fold.toggle)
    user.fill(user.docks.advanced.share, "0.01")
    user.click(user.docks.advanced.bisect)
    user.wait()
    assert user.result.labels.mean() < share / 2


def test_true_labels_give_live_metrics_and_a_search_improves_them(inspecting, part):
    user, panel = inspecting, inspecting.docks.truth
    user.docks.labels.show()
    user.choose("true_labels", "true_label")
    user.wait()
    truth = part.scan.fields["true_label"]
    flagged, true = user.result.labels[truth >= 0], truth[truth >= 0] == 1
    dice = 2 * (flagged & true).sum() / (flagged.sum() + true.sum())
    assert panel.metrics["DICE"].text() == f"{dice:.4f}"
    assert user.viewer.look.view == "truth"

    user.fill(user.docks.detection.sliders["lam"].box, "200")
    user.wait()
    assert float(panel.metrics["DICE"].text()) < dice
    user.click(panel.search)
    user.wait()
    assert float(panel.metrics["DICE"].text()) >= round(dice, 4)


def test_compare_tabulates_the_frameworks_and_switches_to_one(inspecting):
    user, flagged = inspecting, inspecting.result.labels.sum()

    def pick_the_last(dialog):
        assert [dialog.table.item(row, 0).text() for row in range(3)] == [
            each.title for each in FRAMEWORKS.values()
        ]
        assert dialog.table.item(0, 1).text() == f"{flagged:,}"
        viewers = dialog.views.viewers
        assert [each.scene.result.settings.framework for each in viewers] == list(FRAMEWORKS)
        before, middle = viewers[0].camera.axes, viewers[2].widget.rect().center()
        user.press(viewers[2].widget, middle)
        user.move(viewers[2].widget, middle + QPoint(40, 20))
        user.release(viewers[2].widget, middle + QPoint(40, 20))
        assert not np.allclose(viewers[0].camera.axes, before)
        assert all(np.array_equal(each.camera.axes, viewers[2].camera.axes) for each in viewers)
        user.click(dialog.table.viewport(), dialog.table.visualItemRect(dialog.table.item(2, 0)).center())
        user.click(dialog.buttons.buttons()[0])

    with user.answering(pick_the_last):
        user.window.commands.tuning.compare.trigger()
    assert user.document.state.settings.framework == "local"


def test_a_slider_keeps_its_width_when_the_panel_starts_to_scroll(inspecting):
    user, bar = inspecting, inspecting.docks.main.widget().verticalScrollBar()
    track, _ = user.handle("lam")
    width = track.width()
    assert not bar.isVisible()
    user.window.resize(user.window.width(), 450)
    user.wait(bar.isVisible)
    user.wait()
    assert track.width() == width


def test_the_wheel_scrolls_the_panel_and_changes_no_setting(inspecting):
    user, bar = inspecting, inspecting.docks.main.widget().verticalScrollBar()
    settings, panel = user.document.state.settings, user.docks.detection
    user.window.resize(user.window.width(), 450)
    user.wait(bar.isVisible)
    for control in (panel.framework, panel.sliders["lam"].track, panel.sliders["lam"].box):
        bar.setValue(0)
        at = control.mapTo(user.window, control.rect().center())
        QTest.wheelEvent(user.window.windowHandle(), at, QPoint(0, -120))
        user.wait()
        assert user.document.state.settings == settings
        assert bar.value() > 0
