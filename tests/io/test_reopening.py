"""Every file is read the right way, and edits name the same places, whichever release made them."""

import json
import os

import numpy as np
import pytest

from rakelight.core import RakelightError, read
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import ScanChanged, file_hash, open_file
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.io import ReadOptions

HEIGHTS = np.random.default_rng(0).normal(2, 0.01, (20, 24)).round(3)
MARKED = np.where(HEIGHTS > 2.01, -9999, HEIGHTS)


def lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def stored(path, points, options=None, version=1, **more):
    """An inspection of so many points, as an earlier release saved it."""
    scan = {"path": str(path), "sha256": file_hash(path), "points": points, "read": options or {}}
    content = {"format": "rakelight-inspection", "version": version, "scan": scan, **more}
    (file := path.with_suffix(".rakelight")).write_text(json.dumps(content))
    return file


HOLED = np.where(HEIGHTS < 1.985, np.nan, MARKED)
LISTED = np.c_[np.mgrid[1:21, 1:25].reshape(2, -1).T, MARKED.ravel()]
TWO = "Channel: Phase\n" + lines(-HEIGHTS) + "Channel: Height\n" + lines(HEIGHTS)


@pytest.mark.parametrize(
    ("text", "options", "former", "present"),
    [
        (lines(MARKED), {}, MARKED, MARKED[MARKED > 0]),
        (lines(HOLED), {"verbatim": True}, HOLED[~np.isnan(HOLED)], HOLED[HOLED > 0]),
        (lines(LISTED), {"verbatim": False}, MARKED, MARKED[MARKED > 0]),
        ("# no data: 2\n" + lines(LISTED), {}, MARKED, MARKED[(MARKED > 0) & (MARKED != 2)]),
        (lines(HEIGHTS) + "Phase\n" + lines(-HEIGHTS), {}, [HEIGHTS, -HEIGHTS], HEIGHTS),
        (TWO, {}, [-HEIGHTS, HEIGHTS], HEIGHTS),
        ("# unit: m\n" + lines(HEIGHTS[:, :3]), {"unit": "mm", "pitch": 2}, HEIGHTS[:, 2], HEIGHTS[:, 2]),
    ],
    ids=["markers", "markers and gaps", "a list", "a header", "two channels", "heights second", "options"],
)
def test_the_edits_of_an_earlier_release_name_the_same_records(tmp_path, text, options, former, present):
    (path := tmp_path / "a.asc").write_text(text)
    former, present = np.ravel(former), np.ravel(present)
    chosen = (former > 1.99) & (former < 2)
    first, *_, last = rows = np.flatnonzero(chosen).tolist()
    edits = {
        "painted": PointSet.of(chosen).as_text(),
        "excluded": PointSet.of(former < 0).as_text(),
        "numbers": [rows],
        "remarks": [{"anchor": rows, "comment": "Seen"}],
    }
    record = {"gauges": [{"kind": "distance", "start": first, "end": last}]}
    file = stored(path, len(former), options, 3, edits=edits, record=record)
    saved = SavedInspection.load(file)
    scan, expected = saved.scan.reopen(), np.flatnonzero((present > 1.99) & (present < 2)).tolist()
    assert (scan.points[:, 2].tolist(), scan.unit) == (present.tolist(), options.get("unit"))
    assert np.flatnonzero(saved.edits.painted.mask(len(scan))).tolist() == expected
    assert saved.edits.numbers == (saved.edits.remarks[0].anchor,) == (tuple(expected),)
    assert (saved.record.named_rows, len(saved.edits.excluded)) == ([expected[0], expected[-1]], 0)
    saved.save(file, revising=True)
    assert SavedInspection.load(file) == saved


def test_a_scan_that_is_located_later_is_migrated_too(tmp_path):
    (path := tmp_path / "a.asc").write_text(lines(MARKED))
    file = stored(path, MARKED.size, edits={"painted": PointSet(2**MARKED.size - 1).as_text()})
    saved = SavedInspection.load(file, path.rename(tmp_path / "b.asc"))
    assert len(saved.edits.painted) == len(saved.scan.reopen()) == np.count_nonzero(MARKED > 0)


def test_edits_that_cannot_be_matched_are_neither_guessed_nor_dropped(tmp_path):
    (path := tmp_path / "a.asc").write_text(lines(MARKED))
    assert SavedInspection.load(stored(path, 7, edits={"numbers": [[1]]})).scan.reopen()
    saved = SavedInspection.load(stored(path, 7, edits={"painted": PointSet(3).as_text()}))
    assert len(saved.edits.painted) == 2
    with pytest.raises(ScanChanged, match="gave 7 points"):
        saved.scan.reopen()


def test_a_cut_file_that_was_once_read_is_refused(tmp_path):
    (path := tmp_path / "a.asc").write_text("ncols 24\nnrows 40\ncellsize 1\n" + lines(HEIGHTS))
    saved = SavedInspection.load(stored(path, HEIGHTS.size, notes="Kept"))
    assert saved.notes == "Kept"
    with pytest.raises(RakelightError, match="incomplete"):
        saved.scan.reopen()


def test_verbatim_is_ignored_in_what_was_stored_and_refused_elsewhere(tmp_path):
    (path := tmp_path / "a.asc").write_text(lines(MARKED))
    text = 'format = "rakelight-recipe"\nversion = 3\n[read]\nverbatim = true\n'
    (tmp_path / "r.toml").write_text(text + '[[nominal.parts]]\npath = "a.asc"\nread = { verbatim = true }')
    recipe = Recipe.load(tmp_path / "r.toml")
    assert recipe.read == recipe.nominal.parts[0].read == ReadOptions()
    nominal = {"parts": [{"path": "a.asc", "read": {"verbatim": True}}]}
    assert SavedInspection.load(stored(path, 480, edits={"nominal": nominal})).edits.nominal == recipe.nominal
    with pytest.raises(RakelightError, match="verbatim"):
        read(path, verbatim=True)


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
