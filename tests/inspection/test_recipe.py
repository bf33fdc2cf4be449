import pytest

from rakelight.core import RakelightError, Settings
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io import ReadOptions

# Every later release must open this text. Do not edit it: add a test for the next version instead.
VERSION_1 = """\
format = "rakelight-recipe"
version = 1
exclude_table = true

[settings]
framework = "local"
lam = 3.5
k = 400
smoothness = 2
flip = true
solver = "pointsgrade"
descriptor = "tensor"
outlier_model = "forest"

[tolerances]
max_depth_mm = 0.5  # Prüfplan 7
max_length_mm = 20
max_area_mm2 = 100
min_width_to_depth = 10
max_count = 0
report_from_depth_mm = 1e-5
report_from_length_mm = 2
min_assessed_percent = 90

[read]
unit = "µm"
pitch = 0.1
pitch_y = 0.2
height_scale = 0.01
no_data = -9999
depths = true
columns = ["x \\"mm\\"", "Höhe", "3"]
height_map = false
"""
EXPECTED = Recipe(
    exclude_table=True,
    settings=Settings(framework="local", lam=3.5, k=400, smoothness=2, flip=True).changed(
        solver="pointsgrade", descriptor="tensor", outlier_model="forest"
    ),
    tolerances=Tolerances(
        max_depth_mm=0.5, max_length_mm=20, max_area_mm2=100, min_width_to_depth=10
    ).changed(max_count=0, report_from_depth_mm=1e-5, report_from_length_mm=2, min_assessed_percent=90),
    read=ReadOptions(unit="µm", pitch=0.1, pitch_y=0.2, height_scale=0.01, no_data=-9999).changed(
        depths=True, columns=('x "mm"', "Höhe", "3"), height_map=False
    ),
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_version_1_opens_however_an_editor_saved_it(tmp_path, encoding, newline):
    (tmp_path / "r.toml").write_text(VERSION_1, encoding=encoding, newline=newline)
    assert Recipe.load(tmp_path / "r.toml") == EXPECTED


@pytest.mark.parametrize("recipe", [Recipe(), EXPECTED])
def test_round_trip(tmp_path, recipe):
    recipe.save(tmp_path / "r.toml")
    assert Recipe.load(tmp_path / "r.toml") == recipe


def test_an_unset_key_is_ready_to_fill_in(tmp_path):
    text = Recipe().as_text().replace("# max_depth_mm =", "max_depth_mm = 0.3")
    (tmp_path / "r.toml").write_text(text, encoding="utf-8")
    assert Recipe.load(tmp_path / "r.toml").tolerances == Tolerances(max_depth_mm=0.3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 5\nnovelty = 1", "version 5 recipe.*update Rakelight"),
        ("version = 1", "", "must state its version"),
        ("rakelight-recipe", "other", "not a Rakelight recipe"),
        ("max_depth_mm", "max_depht_mm", "tolerances.max_depht_mm is not a known key"),
        ("0.5", "0,5", "line 16.*decimal point"),
        ("0.5", "-0.5", "max_depth_mm cannot be -0.5"),
        ("0.5", "nan", "max_depth_mm cannot be nan"),
        ('"local"', '"magic"', "framework cannot be 'magic'"),
        ('"µm"', '"ell"', "unit is wrong: choose one of"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, cause):
    (tmp_path / "r.toml").write_text(VERSION_1.replace(old, new), encoding="utf-8")
    with pytest.raises(RakelightError, match=cause):
        Recipe.load(tmp_path / "r.toml")


@pytest.mark.parametrize("content", [None, b"", bytes(range(256))])
def test_what_is_no_recipe_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "r.toml").write_bytes(content)
    with pytest.raises(RakelightError, match=r"r\.toml"):
        Recipe.load(tmp_path / "r.toml")


def test_limits_by_kind_are_kept(tmp_path):
    limits = {"max_depth_mm": 1, "pit": {"max_depth_mm": 0.2, "max_area_mm2": 3}, "dent": {}}
    recipe = Recipe(tolerances=limits)
    recipe.save(tmp_path / "a.toml")
    assert "version = 4" in (tmp_path / "a.toml").read_text(encoding="utf-8")
    assert Recipe.load(tmp_path / "a.toml") == recipe
