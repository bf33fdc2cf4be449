"""A part has one record, which every list follows and no command destroys."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from rakelight.core.batch.lot import Lot
from rakelight.core.batch.summary import read_rows
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.signing import sign
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import ScanChanged, open_sample

BATCH = "batch scans -o results --unit mm --jobs 1 --max-depth-mm 5"
RESULTS = Path("results")
INSPECTION = RESULTS / "a.npz.rakelight"


@pytest.fixture
def signed(cli, make_scan):
    """It passed in a batch. A person then tightened its limits, painted a mark and signed it as failed."""
    make_scan("scans/a.npz", "flawless", 5000)
    assert cli(BATCH).code == 0
    saved = SavedInspection.load(INSPECTION)
    scan = saved.scan.reopen()
    near = ((scan.points - scan.points[2500]) ** 2).sum(axis=1).argsort()[:20]
    inputs = scan, saved.settings, saved.tolerances.changed(max_count=0), saved.edits.paint(near)
    record = sign(saved.record.changed(operator="QA 2"), inspect(*inputs))
    SavedInspection.of(saved.scan, inspect(*inputs, record=record), "Cracked").save(INSPECTION)
    return SavedInspection.load(INSPECTION)


def row():
    [only] = read_rows(RESULTS)
    return only["verdict"], only["signed_verdict"], only["differs_from_signed"]


@pytest.mark.parametrize("follower", ["batch", "lot"])
@pytest.mark.parametrize("release", ["0.2", "this"])
def test_the_summary_and_the_report_follow_the_inspection(cli, signed, follower, release):
    if release == "0.2":
        record = json.loads((path := RESULTS / "a.npz.json").read_text())
        del record["batch"]["inspection"]
        path.write_text(json.dumps(record))
    if follower == "batch":
        assert cli(BATCH).code == 1
    else:
        assert Lot.open(RESULTS).row("a.npz", Recipe())["verdict"] == "fail"
    assert row() == ("fail", "fail", "0")
    assert "Cracked" in (RESULTS / "a.npz.html").read_text("utf-8")
    assert SavedInspection.load(INSPECTION) == signed


def test_force_keeps_the_work_and_never_passes_what_was_signed_as_failed(cli, signed):
    run = cli(f"{BATCH} --max-depth-mm 6 --force")
    assert (run.code, row()) == (1, ("fail", "fail", "1"))
    assert "QA 2 signed “fail”" in read_rows(RESULTS)[0]["reason"]
    now = SavedInspection.load(INSPECTION)
    assert (now.work, now.tolerances.max_depth_mm) == (signed.work, 6)
    assert SavedInspection.load(RESULTS / "a.npz.earlier-1.rakelight") == signed


def test_the_work_on_a_scan_that_was_replaced_is_set_aside(cli, signed, make_scan):
    make_scan("scans/a.npz", "flawless", 5000, seed=1)
    with pytest.raises(ScanChanged):
        Lot.open(RESULTS).row("a.npz", Recipe())
    assert (cli(f"{BATCH} --force").code, row()) == (0, ("pass", "", ""))
    assert SavedInspection.load(RESULTS / "a.npz.earlier-1.rakelight") == signed
    cli(f"{BATCH} --max-depth-mm 6 --force")
    assert sorted(path.suffix for path in RESULTS.glob("*earlier*")) == [".html", ".rakelight"]


def test_no_save_replaces_work_without_a_copy(cli, signed):
    cli(f"detect scans/a.npz --save {INSPECTION} --force")
    assert SavedInspection.load(RESULTS / "a.npz.earlier-1.rakelight") == signed
    later = INSPECTION.read_text().replace('"version": 4', '"version": 99')
    INSPECTION.write_text(later)
    signed.save(INSPECTION, revising=True)
    assert (RESULTS / "a.npz.earlier-2.rakelight").read_text() == later
    signed.model_copy(update={"notes": ""}).save(INSPECTION, revising=True)
    assert len(list(RESULTS.glob("*earlier*"))) == 2


def test_a_read_only_folder_is_refused_before_any_work(cli, make_scan, monkeypatch):
    def refuse(path, *_):  # An administrator may write anywhere, so permissions would not do.
        raise PermissionError(13, "Permission denied", os.fspath(path))

    make_scan("scans/a.npz", "flawless", 5000)
    monkeypatch.setattr(Path, "touch", refuse)
    assert "Cannot use the folder results: permission denied" in cli(BATCH).refusal


def test_a_sample_reopens_where_its_last_digits_differ():
    scan, source = open_sample("panel", 20_000)
    assert (source.model_copy(update={"sha256": "0" * 64}).reopen().points == scan.points).all()


MOMENTS = {
    **{"panel": 38.262339, "casting": 23.440478, "pipe": 42.610847, "flange": 21.916588},
    **{"gear": 15.951509, "bolt": 8.526529, "riveted": 35.307127, "flawless": 32.258732},
}


@pytest.mark.parametrize("name", MOMENTS)
def test_a_released_sample_keeps_its_points_and_their_order(name):
    """A saved inspection knows it by its name, size and seed alone."""
    radii = np.linalg.norm(open_sample(name, 3000, 1)[0].points, axis=1)
    assert np.arange(3000) @ radii / 3000**2 == pytest.approx(MOMENTS[name], abs=2e-6)


def test_reopening_never_passes_what_was_signed_as_failed(cli, signed):
    signed.model_copy(update={"tolerances": signed.tolerances.changed(max_count=None)}).save(INSPECTION)
    run = cli(f"reopen {INSPECTION}")
    assert run.code == 1
    assert "NOT AS SIGNED: QA 2 signed “fail”" in run.out
