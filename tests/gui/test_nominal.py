"""Choosing a nominal in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from rakelight.core.cli.batch_job import Job
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.tolerances import Tolerances
from tests.detection import shapes
from tests.detection.shapes import dent, posed
from tests.nominal.parts import bracket

DENT = (5, -5, 0), dent(6, 0.6)


@pytest.fixture
def lot(tmp_path):
    """Brackets, of which the last is dented."""
    (folder := tmp_path / "lot").mkdir()
    for seed, name in enumerate("abc"):
        np.save(
            folder / f"{name}.npy", posed(bracket(*[DENT] * (name == "c"), seed=seed, count=8000)[0], seed)
        )
    return folder


def opened(user, path):
    user.window.open(path)
    user.wait()
    return user.window.commands.nominals


def test_from_a_good_part_to_a_recipe_and_a_lot(user, lot, tmp_path):
    nominals = opened(user, lot / "a.npy")
    assert user.document.analysis.findings.items
    user.choose("unit", "mm")
    user.document.update(tolerances=Tolerances(max_depth_mm=0.3))
    nominals.choose([lot / "a.npy"])
    user.wait()
    assert user.document.analysis.findings.items  # It is still inspected alone.
    own = user.document.analysis.findings.verdict.outcome
    assert "a.npy" in user.docks.facts.nominal.text()
    with user.answering(tmp_path / "r.toml"):
        user.window.commands.recipes.save.trigger()
    user.wait()
    recipe = Recipe.load(tmp_path / "r.toml")
    assert [Job(path, recipe, tmp_path, None).run()["verdict"] for path in sorted(lot.iterdir())] == [
        own,
        "pass",
        "fail",
    ]

    user.window.commands.saving.may_discard = lambda: True
    opened(user, lot / "c.npy")
    assert (len(user.document.defects), user.docks.summary.verdict.text()) == (1, "Fail")
    assert user.viewer.overlay.nominal.isEmpty()
    nominals.overlay.trigger()
    assert user.viewer.overlay.nominal.size() > 500
    opened(user, lot)
    user.click(user.window.banner.remedy)
    user.wait()
    assert [row["verdict"] for row in user.window.commands.lots.rows.values()] == [own, "pass", "fail"]


def test_a_form_is_chosen_fitted_to_a_region_and_undone(user, tmp_path):
    points = shapes.scanned(shapes.plate, count=8000)[0]
    points[:, 2] -= 0.5 / (1 + np.exp(points[:, 0] - 15))
    np.save(tmp_path / "worn.npy", points)
    nominals = opened(user, tmp_path / "worn.npy")
    nominals.kinds["plane"].trigger()
    user.wait()
    assert user.result.labels[points[:, 0] > 24].mean() > 0.9
    nominals.sound.trigger()
    user.drag(user.view, *(user.where((x, y, 0)) for x, y in ((24, -35), (39, -35), (39, 35), (24, 35))))
    user.wait()
    assert user.result.labels[points[:, 0] < 10].mean() > 0.9
    assert not user.result.labels[points[:, 0] > 24].any()
    user.keys("Ctrl+Z, Ctrl+Z")
    user.wait()
    assert (user.result.fit, nominals.kinds[None].isChecked()) == (None, True)


def test_what_does_not_fit_gets_no_verdict_and_can_be_aligned_by_hand(user, tmp_path):
    whole, patch = bracket(seed=1, count=40_000)[0], bracket(count=200_000)[0]
    patch = patch[np.linalg.norm(patch[:, :2] - (17, -15), axis=1) < 5]
    np.save(tmp_path / "good.npy", whole)
    np.save(tmp_path / "patch.npy", posed(patch))
    nominals = opened(user, tmp_path / "patch.npy")
    with user.answering(tmp_path / "good.npy"):
        nominals.browse.trigger()
    user.wait()
    assert "does not fit the nominal" in user.message
    assert user.document.analysis.findings is None
    user.click(user.window.banner.remedy)
    user.wait(QApplication.activeModalWidget)
    dialog, inner = (
        QApplication.activeModalWidget(),
        patch[np.linalg.norm(patch[:, :2] - (17, -15), axis=1) < 4],
    )
    picks = inner[[inner[:, 0].argmin(), inner[:, 0].argmax(), inner[:, 1].argmax()]]
    for view, places in zip(dialog.views, (posed(picks), picks), strict=True):
        for x, y, _ in view.camera.project(places).T:
            user.click(view, QPoint(round(x), round(y)))
    user.keys("Return")
    user.wait()
    assert (user.message, user.document.defects, user.result.fit.covered) == ("", (), 1)
