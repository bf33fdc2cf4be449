"""The first part makes a recipe, and the next ones open under it."""

import numpy as np
import pytest

from rakelight.core.inspection.recipe import Recipe
from rakelight.gui.panels.recipe_button import RecipeButton
from tests.lots import plate


def visit(user, path, points):
    user.window.commands.saving.may_discard = lambda: True
    np.savez(path, points=points, unit="mm")
    user.window.open(path)
    user.wait()


def limit(user, depth):
    user.document.update(tolerances=user.document.state.tolerances.changed(max_depth_mm=depth))
    user.wait()


def shown(user):
    return user.window.findChild(RecipeButton).text().removeprefix("Recipe: ").removesuffix(" ▾")


def verdict(user):
    return user.document.analysis.findings.verdict.outcome


def pick(user, name):
    menu = user.window.commands.recipes.menu
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == name).trigger()
    user.wait()


@pytest.fixture
def taught(user, tmp_path):
    """A user who has made the recipe `plate` of a first part with a boss."""
    visit(user, tmp_path / "first.npz", plate(0))
    assert shown(user) == "none"
    limit(user, 0.3)
    assert shown(user) == "not saved"
    user.tool("Accept as master")
    assert "undecided mark" in user.message
    with user.answering(tmp_path / "plate.toml"):
        user.click(user.window.banner.remedy)
    user.wait()
    assert shown(user) == "plate"
    return user


def test_the_next_part_opens_under_the_recipe_and_joins_the_masters_with_one_key(taught, tmp_path):
    user, file = taught, tmp_path / "plate.toml"
    visit(user, tmp_path / "dented.npz", plate(1, dent=2))
    assert (shown(user), verdict(user), user.document.modified) == ("plate", "fail", False)
    user.keys("Ctrl+M")
    assert "undecided mark" in user.message
    user.keys("Esc, J, C, Ctrl+M")
    assert "must be free of defects" in user.message

    file.write_text(typed := file.read_text("utf-8") + "# By drawing 7.\n", "utf-8")
    visit(user, tmp_path / "good.npz", plate(2))
    assert (shown(user), verdict(user)) == ("plate", "pass")
    user.keys("Ctrl+M")
    user.wait()
    assert [path.name for path in Recipe.load(file).nominal.paths] == ["first.npz", "good.npz"]
    assert (shown(user), verdict(user)) == ("plate", "pass")
    assert (tmp_path / "plate.earlier-1.toml").read_text("utf-8") == typed


def test_other_limits_and_other_parts_never_go_by_its_name_unasked(taught, tmp_path):
    user = taught
    limit(user, 5)
    assert shown(user) == "plate (changed)"
    visit(user, tmp_path / "next.npz", plate(1))
    assert (shown(user), user.document.state.tolerances.are_set) == ("none", False)
    pick(user, "plate")
    assert (shown(user), user.document.state.tolerances.max_depth_mm) == ("plate", 0.3)

    visit(user, tmp_path / "small.npz", plate(2) / 5)
    assert (shown(user), user.document.state.tolerances.are_set) == ("none", False)
    assert "by the recipe “plate”" in user.message


def test_a_recipe_is_picked_by_name_in_a_later_run_and_serves_a_lot(taught, new_user, tmp_path):
    taught.window.close()
    (folder := tmp_path / "lot").mkdir()
    for seed, dent in ((1, 0), (2, 2)):
        np.savez(folder / f"{seed}.npz", points=plate(seed, dent), unit="mm")
    user = new_user()
    user.window.open(folder)
    user.wait()
    pick(user, "plate")
    assert [row["verdict"] for row in user.window.commands.lots.rows.values()] == ["pass", "fail"]
    user.keys("Ctrl+PgDown")
    user.wait()
    assert shown(user) == "plate"


def test_a_part_without_limits_makes_no_recipe(user, tmp_path):
    visit(user, tmp_path / "first.npz", plate(0))
    user.keys("Ctrl+M")
    assert "needs limits" in user.message
    assert user.docks.limits.isVisible()
    assert user.document.state.edits.nominal is None


def test_review_starts_on_the_failing_mark_and_then_takes_the_rest(user, tmp_path):
    rng = np.random.default_rng(0)
    flat = rng.uniform(-50, 50, (10_000, 2))
    depth = sum(
        deep * np.cos(np.pi / 2 * (np.linalg.norm(flat - at, axis=1) / radius).clip(0, 1)) ** 2
        for at, radius, deep in (((-25, 0), 5, 2), ((20, 5), 13, 1.2))
    )
    visit(user, tmp_path / "two.npz", np.c_[flat, rng.normal(0, 0.02, len(flat)) - depth])
    user.document.update(tolerances=user.document.state.tolerances.changed(max_length_mm=14))
    user.wait()
    selection = user.document.selection
    assert [item.outcome for item in selection.listed] == ["pass", "fail"]
    user.keys("Esc, J")
    assert selection.current.number == 2
    user.keys("C")
    assert selection.current.number == 1
    user.keys("C")
    assert selection.current is None
