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


def test_limits_nominal_and_unit_go_unasked_only_to_a_like_part(user, visit, tmp_path):
    document = user.document
    visit("first", PLATE)
    document.set_unit("mm")
    document.update(tolerances=document.state.tolerances.changed(max_depth_mm=2.2))
    user.window.commands.nominals.choose([tmp_path / "first.npz"])
    user.wait()

    for state in visit("scene", PLATE / 70), visit("tiny", PLATE, unit="µm"):
        assert (state.tolerances.are_set, state.edits.nominal, state.scan.read.unit) == (False, None, None)
    assert user.message.endswith("Use the last one's limits and nominal here?")
    assert not user.docks.summary.verdict.isVisible()

    state = visit("metres", PLATE[:, ::-1] / 1000, unit="m")
    assert (state.tolerances.max_depth_mm, state.edits.nominal.title, user.message) == (2.2, "first.npz", "")
    assert user.docks.facts.extent.text().endswith("× 80.0 × 80.0 mm")

    visit("large", PLATE * 3, unit="mm")
    user.click(user.window.banner.remedy)
    assert document.state.tolerances.max_depth_mm == 2.2


def test_a_unit_that_is_set_later_decides_whether_the_part_is_alike(user, visit):
    document = user.document
    visit("first", PLATE, unit="mm")
    document.update(tolerances=document.state.tolerances.changed(max_depth_mm=2.2))
    assert visit("second", PLATE).tolerances.are_set
    user.choose("unit", "µm")
    assert not document.state.tolerances.are_set
    assert user.message.endswith("Use the last one's limits here?")
    user.choose("unit", "mm")
    assert (document.state.tolerances.max_depth_mm, user.message) == (2.2, "")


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
