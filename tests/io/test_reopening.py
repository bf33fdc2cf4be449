"""A scan that is read again is the very same one, whichever release read it first."""

import os

import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.source import ScanChanged, Source, file_hash, open_file
from rakelight.core.io import ReadOptions

HEIGHTS = np.random.default_rng(0).normal(2, 0.01, (20, 24)).round(3)
MARKED = np.where(HEIGHTS > 2.01, -9999, HEIGHTS)


def lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("text", "options", "heights"),
    [
        (lines(MARKED), {}, MARKED),
        (lines(HEIGHTS) + "Phase\n" + lines(-HEIGHTS), {}, [HEIGHTS, -HEIGHTS]),
        ("ncols 24\nnrows 40\ncellsize 1\nnodata_value -9999\n" + lines(MARKED), {}, HEIGHTS[MARKED > 0]),
        ("# unit: m\n" + lines(HEIGHTS[:, :3]), {"unit": "mm", "pitch": 2}, HEIGHTS[:, 2]),
    ],
    ids=["markers", "two channels", "cut", "options"],
)
def test_the_points_that_the_first_release_inspected_come_back(tmp_path, text, options, heights):
    path = tmp_path / "a.asc"
    path.write_text(text)
    source = Source(path=path, sha256=file_hash(path), points=np.size(heights), read=ReadOptions(**options))
    scan = source.reopen()
    assert np.array_equal(scan.points[:, 2], np.ravel(heights))
    assert scan.unit == options.get("unit")
    assert "as when it was inspected" in scan.notices[-1]


@pytest.mark.parametrize("text", [lines(HEIGHTS + 1), "damaged"], ids=["another part", "unreadable"])
def test_every_reread_notices_an_overwritten_file(tmp_path, text):
    (tmp_path / "a.txt").write_text(lines(HEIGHTS))
    _, source = open_file(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_text(text)
    for reread in (source.reopen, lambda: source.reread(ReadOptions(pitch=2))):
        with pytest.raises(ScanChanged):
            reread()


def test_a_file_that_changes_while_it_is_read_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text(lines(HEIGHTS))
    with pytest.raises(RakelightError, match="changed while it was being read"):
        open_file(tmp_path / "a.txt", progress=lambda *_: os.utime(tmp_path / "a.txt", (0, 0)))


@pytest.mark.parametrize("micro", ["µ", "μ"])
def test_a_recipe_takes_auto_and_either_micro(tmp_path, micro):
    text = f'format = "rakelight-recipe"\nversion = 1\n[settings]\nlam = "auto"\n[read]\nunit = "{micro}m"\n'
    (tmp_path / "r.toml").write_text(text, encoding="utf-8")
    assert Recipe.load(tmp_path / "r.toml") == Recipe(read=ReadOptions(unit="µm"))
