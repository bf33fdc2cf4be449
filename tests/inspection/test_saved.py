import json
import shutil

import numpy as np
import pytest

from rakelight.core import RakelightError, Settings
from rakelight.core.inspection.edits import Edits, Regrouping, Remark
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.reviewing.signing import sign, snapshot_of
from rakelight.core.inspection.saved import Camera, SavedInspection
from rakelight.core.inspection.source import ScanChanged, ScanMissing, open_file, open_sample
from rakelight.core.inspection.tolerances import Tolerances

# Every later release must open this text. Do not edit it: add a test for the next version instead.
VERSION_1 = r"""{
  "format": "rakelight-inspection",
  "version": 1,
  "relative_path": "scans/part.xyz",
  "scan": {
    "path": "D:\\Work\\scans\\part.xyz",
    "sha256": "349e470f881a7efd1dc7ecf4261c6e1350db4f94ab08c9745460346734764b2e",
    "points": 12,
    "read": {"unit": "cm", "depths": false}
  },
  "settings": {"framework": "latent", "lam": 3.5, "flip": true, "solver": "fast"},
  "tolerances": {"max_depth_mm": 0.5, "min_assessed_percent": 85},
  "notes": "Pr\u00fcfung\nline 2",
  "camera": {"position": [0, 0, 9], "focal_point": [1, 2, 3], "up": [0, 1, 0], "parallel_scale": 4},
  "edits": {
    "excluded": "eJxj5AAAAAwACg==",
    "painted": "eJxjAgAAAwAD",
    "erased": "eJxjAQAABQAF",
    "rejected": "eJyTAAAAGQAZ",
    "spared": "eJxjYAIAAAQAAw=="
  }
}
"""
SCAN = "".join(f"{i % 4}.5 {i // 4}.5 {i * i % 5}.25\n" for i in range(12)).encode()


@pytest.fixture
def saved(tmp_path):
    """The path of an inspection whose scan is in a folder beside it."""
    (tmp_path / "job/scans").mkdir(parents=True)
    (tmp_path / "job/scans/part.xyz").write_bytes(SCAN)
    _, source = open_file(tmp_path / "job/scans/part.xyz")
    inspection = SavedInspection(scan=source, notes="kept", edits=Edits().paint(np.array([3])))
    inspection.save(tmp_path / "job/part.rakelight")
    return tmp_path / "job/part.rakelight"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_version_1_opens(saved, encoding):
    saved.write_text(VERSION_1, encoding=encoding, newline="\r\n")
    inspection = SavedInspection.load(saved)
    scan = inspection.scan.reopen()
    assert (len(scan), scan.unit, inspection.notes) == (12, "cm", "Prüfung\nline 2")
    assert inspection.settings == Settings(framework="latent", lam=3.5, flip=True)
    assert inspection.tolerances == Tolerances(max_depth_mm=0.5)
    assert inspection.camera == Camera(
        position=(0, 0, 9), focal_point=(1, 2, 3), up=(0, 1, 0), parallel_scale=4
    )
    edits = {
        name: np.flatnonzero(each.mask(12)).tolist() for name, each in vars(inspection.edits).items() if each
    }
    assert edits == {"excluded": [0, 11], "painted": [1], "erased": [2], "rejected": [3, 4], "spared": [9]}
    assert (inspection.record, inspection.findings) == (Record(), None)
    inspection.save(saved)
    assert json.loads(saved.read_text())["version"] == 4
    assert SavedInspection.load(saved) == inspection


def test_a_sample_reopens_with_identical_findings(tmp_path):
    scan, source = open_sample("pipe", 8000, seed=3)
    edits = Edits().exclude(scan.points[:, 1] < -30).paint(np.arange(4000, 4020))
    shown = inspect(scan, edits=edits).result
    edits = edits.reject(shown.defects[0], shown)
    before = SavedInspection(scan=source.with_unit("cm"), tolerances=Tolerances(max_count=1), edits=edits)
    before.save(tmp_path / "a.rakelight")

    after = SavedInspection.load(tmp_path / "a.rakelight")
    assert after == before
    assert after.scan.reopen().unit == "cm"
    first = inspect(before.scan.reopen(), before.settings, before.tolerances, before.edits)
    second = inspect(after.scan.reopen(), after.settings, after.tolerances, after.edits)
    assert np.array_equal(first.result.defect_id, second.result.defect_id)
    assert first.verdict == second.verdict


def test_a_scan_that_moved_with_its_inspection_is_found(saved, tmp_path):
    moved = saved.parent.rename(tmp_path / "Prüfung 点云")
    assert SavedInspection.load(moved / saved.name).scan.path == moved / "scans/part.xyz"


def test_the_unchanged_copy_is_preferred(saved, tmp_path):
    copy = shutil.copytree(saved.parent, tmp_path / "copy")
    (copy / "scans/part.xyz").write_bytes(SCAN.replace(b".25", b".75"))
    assert SavedInspection.load(copy / saved.name).scan.path == saved.parent / "scans/part.xyz"


def test_a_scan_that_moved_alone_can_be_located(saved, tmp_path):
    moved = (saved.parent / "scans/part.xyz").rename(tmp_path / "renamed.xyz")
    source = SavedInspection.load(saved).scan
    with pytest.raises(ScanMissing, match=r"part\.xyz"):
        source.reopen()
    assert len(source.moved_to(moved).reopen()) == 12


def test_a_changed_scan_is_noticed_and_loses_only_the_edits(saved):
    (saved.parent / "scans/part.xyz").write_bytes(SCAN.replace(b".25", b".75"))
    inspection = SavedInspection.load(saved)
    with pytest.raises(ScanChanged, match="has changed"):
        inspection.scan.reopen()
    carried = inspection.for_changed_scan(inspection.scan.open_as_it_is()[1])
    assert (carried.notes, carried.edits, len(carried.scan.reopen())) == ("kept", Edits(), 12)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 5, "novelty": 1}, "version 5 inspection.*update Rakelight"),
        ({"format": "rakelight-recipe"}, "not a Rakelight inspection"),
        ({"scan": {"sha256": "", "points": 1}}, "either a path or a sample"),
        ({"scan": {"path": "a.ply", "sha256": "", "points": 2}}, "points that the scan does not have"),
        ({"scan": {"path": "a.ply"}}, "scan.sha256 is missing"),
        ({"edits": {"painted": "AAAA"}}, "damaged"),
        ({"edits": []}, "edits"),
        ({"edits": {"paintd": ""}}, "paintd"),
        ({"edits": {"numbers": [[12]]}}, "points that the scan does not have"),
        ({"edits": {"remarks": [{"anchor": [1], "kind": "hole"}]}}, "kind"),
        ({"record": {"gauges": [{"kind": "distance", "start": -1, "end": 2}]}}, "does not have"),
    ],
)
def test_a_fault_is_named(saved, changes, cause):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | changes))
    with pytest.raises(RakelightError, match=cause):
        SavedInspection.load(saved)


def test_a_cut_file_is_refused(saved):
    whole = saved.read_bytes()
    for length in range(0, len(whole) - 3, 37):
        saved.write_bytes(whole[:length])
        with pytest.raises(RakelightError, match="not a readable inspection"):
            SavedInspection.load(saved)


def test_a_review_and_its_signed_findings_are_kept_and_a_later_release_is_told_from_them(tmp_path):
    scan, source = open_sample("panel", 8000)
    tolerances = Tolerances(max_depth_mm=0.1, pit={"max_depth_mm": 5})
    first = inspect(scan, tolerances=tolerances)
    defect = first.result.defects[1]
    anchor, plane = (int(defect.indices[0]),), (tuple(defect.position.tolist()), (1, 0, 0))
    edits = first.edits.reject(first.result.defects[0], first.result).confirm([defect])
    edits = edits.regroup(Regrouping(anchor, plane)).remark([Remark(anchor, "pit", "Prüfen")])
    record = Record(operator="R. Roe", serial="7", gauges=[Gauge(kind="section", start=1, end=2)])
    record = sign(record, inspect(scan, None, tolerances, edits))
    before = SavedInspection.of(source, inspect(scan, None, tolerances, edits, record=record))
    before.save(tmp_path / "a.rakelight")

    after = SavedInspection.load(tmp_path / "a.rakelight")
    assert (after, after.edits.numbers) == (before, before.edits.numbers)
    (signed,), now = (
        after.record.signed,
        snapshot_of(inspect(scan, after.settings, after.tolerances, after.edits)),
    )
    assert 1 not in [each.number for each in signed.defects]
    assert signed.difference(now) is None
    deeper = [each.changed(depth=1.02 * each.depth) for each in now.defects]
    assert "Rakelight 9.0 finds otherwise than was signed by R. Roe" in signed.difference(
        now.changed(release="9.0", defects=deeper)
    )
    with pytest.raises(RakelightError, match="operator"):
        sign(Record(), first)
