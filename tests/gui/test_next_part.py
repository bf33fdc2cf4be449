"""What the next scan takes over from the last, and a CAD model as the nominal."""

from importlib.util import find_spec

import numpy as np
import pytest

from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import file_hash
from tests.io.step_files import step

RNG = np.random.default_rng(0)
PLATE = np.c_[RNG.uniform(-40, 40, (4000, 2)), RNG.normal(0, 0.02, 4000)]


@pytest.fixture
def visit(user, tmp_path):
    user.window.commands.saving.may_discard = lambda: True

    def open_points(name, points, **unit):
        np.savez(tmp_path / f"{name}.npz", points=points, **unit)
        user.window.open(tmp_path / f"{name}.npz")
        user.wait()
        return user.document.state

    return open_points


def test_limits_nominal_and_unit_go_to_another_part_only_when_asked(user, visit, tmp_path):
    document = user.document
    visit("first", PLATE)
    document.set_unit("mm")
    document.update(tolerances=document.state.tolerances.changed(max_depth_mm=2.2))
    user.window.commands.nominals.choose([tmp_path / "first.npz"])
    user.wait()

    for name, points in ("tiny", PLATE / 70), ("alike", PLATE + RNG.normal(0, 0.02, PLATE.shape)):
        state = visit(name, points)
        assert (state.tolerances.are_set, state.edits.nominal, state.scan.read.unit) == (False, None, None)
        assert not user.docks.summary.verdict.isVisible()
        assert all(words in user.message for words in ("depth 2.2 mm", "Nominal: first.npz", "Unit: mm"))
        assert ("That part is about" in user.message) == (name == "tiny")
    user.click(user.window.banner.remedy)
    user.wait()
    state = document.state
    assert (state.tolerances.max_depth_mm, state.edits.nominal.title) == (2.2, "first.npz")
    assert (document.scan.unit, document.modified, user.docks.summary.verdict.text()) == ("mm", False, "Pass")


def test_a_gouged_part_that_is_made_the_good_one_still_fails(user, visit, tmp_path):
    gouge = 2.5 * np.cos(np.pi / 2 * (np.linalg.norm(PLATE[:, :2], axis=1) / 9).clip(0, 1)) ** 2
    state = visit("gouged", PLATE - np.outer(gouge, (0, 0, 1)), unit="mm")
    user.document.update(tolerances=state.tolerances.changed(max_depth_mm=0.5))
    user.wait()
    user.window.commands.nominals.choose([tmp_path / "gouged.npz"])
    user.wait()
    assert user.document.state.edits.nominal
    assert "inspected alone" in user.docks.summary.assumed.words.text()
    user.document.amend("Name", operator="QA 2")
    user.keys("Ctrl+Return")
    [signed] = user.document.state.record.signed
    assert (signed.verdict, len(signed.defects)) == ("fail", 1)


@pytest.mark.skipif(not find_spec("cascadio"), reason="needs the extra step")
def test_a_step_file_becomes_the_nominal_and_its_unit_can_be_set(user, visit, tmp_path):
    (model := tmp_path / "ball.step").write_text(step(balls=[((0, 0, 0), 20)], unit="in"))
    directions = RNG.normal(size=(6000, 3))
    visit("ball", RNG.normal(20 * directions / np.linalg.norm(directions, axis=1)[:, None], 0.02), unit="mm")
    user.window.open(model)
    user.click(user.window.banner.remedy)
    user.wait()
    assert user.message
    assert user.document.analysis.findings is None
    user.choose("nominal_unit", "mm")
    user.wait()
    assert (user.message, user.result.defects) == ("", ())
    assert user.result.fit.deviation < 0.05
    user.window.commands.saving.write(tmp_path / "ball.rakelight")
    [part] = SavedInspection.load(tmp_path / "ball.rakelight").edits.nominal.parts
    assert (part.path, part.sha256, part.read.unit) == (model, file_hash(model), "mm")
