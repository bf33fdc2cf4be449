from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from rakelight.core import RakelightError, Scan, write
from rakelight.core.evaluation.truth import label_fields, labels_from_field, labels_from_file, own_labels

ROWS, COLUMNS = np.mgrid[:6, :8].reshape(2, -1)
POINTS = np.c_[COLUMNS, -ROWS, np.sin(COLUMNS)]
TRUTH = ((ROWS < 2) & (COLUMNS > 4)).astype(int)
SCAN = Scan(POINTS, grid=(6, 8))


def test_only_fields_of_whole_numbers_are_offered_and_a_known_name_comes_first():
    scan = Scan(POINTS, {"intensity": POINTS[:, 2], "segment": ROWS, "Label": 255.0 * TRUTH})
    assert label_fields(scan) == ["Label", "segment"]
    assert np.array_equal(own_labels(scan), TRUTH)
    assert own_labels(Scan(POINTS, {"segment": ROWS, "label": POINTS[:, 2]})) is None
    with pytest.raises(RakelightError, match="does not hold labels"):
        labels_from_field(scan, "intensity")
    with pytest.raises(RakelightError, match="it has intensity, segment, Label"):
        labels_from_field(scan, "class")


def test_negative_and_missing_labels_are_not_scored():
    scan = Scan(POINTS[:4], {"gt": np.array([3, 0, -2, np.nan])})
    assert own_labels(scan).tolist() == [1, 0, -1, -1]


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_a_mask_skips_the_pixels_that_the_scan_skipped(tmp_path, mode):
    Image.fromarray(255 * TRUTH.reshape(6, 8).astype(np.uint8)).convert(mode).save(tmp_path / "mask.png")
    rows = np.arange(6, 48)
    scan = replace(SCAN, points=POINTS[rows], source_rows=rows, skipped=6)
    assert np.array_equal(labels_from_file(scan, tmp_path / "mask.png"), TRUTH[rows])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("heading", ["", '"label"\r\n', "# Prüfung 3\r\nlabel\r\n"])
def test_a_list_is_read_as_a_spreadsheet_saves_it(tmp_path, encoding, heading):
    text = heading + "".join(f"{label}\r\n" for label in TRUTH) + "\r\n"
    (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    assert np.array_equal(labels_from_file(SCAN, tmp_path / "labels.csv"), TRUTH)


@pytest.mark.parametrize("shape", [(48,), (48, 1), (6, 8)])
def test_an_array_of_labels(tmp_path, shape):
    np.save(tmp_path / "labels.npy", TRUTH.reshape(shape).astype(bool))
    assert np.array_equal(labels_from_file(SCAN, tmp_path / "labels.npy"), TRUTH)


def test_a_labelled_cloud_is_matched_by_position(tmp_path):
    np.savetxt(tmp_path / "gt.txt", np.random.default_rng(0).permutation(np.c_[POINTS, TRUTH]), "%.3f")
    scan = Scan(np.vstack([POINTS, [50, 50, 50]]))
    assert labels_from_file(scan, tmp_path / "gt.txt").tolist() == [*TRUTH, -1]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.png", lambda path: Image.new("L", (6, 8)).save(path), "6 × 8 pixels; the scan is 8 × 6"),
        ("a.png", lambda path: path.write_text("no picture"), "a.png"),
        ("a.txt", lambda path: np.savetxt(path, TRUTH[:40]), "holds 40 labels, and the scan 48 points"),
        ("a.txt", lambda path: np.savetxt(path, POINTS), "one column of labels"),
        ("a.txt", lambda path: np.savetxt(path, np.c_[POINTS + 90.5, TRUTH]), "do not lie on the scan"),
        ("a.txt", lambda path: path.write_text("good\nbad\n"), "no rows of plain numbers"),
        ("a.txt", lambda path: path.touch(), "empty"),
        ("a.npy", lambda path: np.save(path, np.array([{}], object)), "something other than labels"),
        ("a.npy", lambda path: None, "Cannot read"),
    ],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(RakelightError, match=cause):
        labels_from_file(SCAN, tmp_path / name)


@pytest.mark.parametrize("name", ["mask.png", "cloud.ply"])
def test_what_an_export_did_not_assess_is_not_scored(tmp_path, name):
    assessed = ROWS < 5
    result = SimpleNamespace(
        labels=TRUTH > 0,
        scores=TRUTH / 2,
        deviation=TRUTH / 2,
        defect_id=TRUTH,
        assessed=assessed,
        manual=None,
        strays=ROWS < 0,
        **dict.fromkeys(("defects", "suspects", "features"), ()),
    )
    write(tmp_path / name, SCAN, result)
    assert np.array_equal(labels_from_file(SCAN, tmp_path / name), np.where(assessed, TRUTH, -1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("head", "row", "foot"),
    [
        ("Prüfung 7, 31.12.2026\n\nlabel;;\n", "{label},0;;\r\n", ";;\nEnd of data"),
        ("// labels\n48\n", '"{label}"\r', "Total,6"),
        (",label\n", "{index},{label}\n", ""),
        ("Lot 7\nPoint;Label;Note\n", 'P{index};{label},0;"seen; twice"\n', ""),
    ],
)
def test_a_list_may_be_saved_as_a_table_of_points_may(tmp_path, encoding, head, row, foot):
    body = "".join(row.format(index=index, label=label) for index, label in enumerate(TRUTH))
    (tmp_path / "a.csv").write_bytes((head + body + foot).encode(encoding))
    assert np.array_equal(labels_from_file(SCAN, tmp_path / "a.csv"), TRUTH)


def test_a_mask_lies_on_the_pixels_of_a_scan_that_is_stored_bottom_up(tmp_path):
    pixels = np.arange(48).reshape(6, 8)[::-1].ravel()
    Image.fromarray(TRUTH.reshape(6, 8) > 0).save(tmp_path / "a.png")
    assert np.array_equal(labels_from_file(replace(SCAN, pixels=pixels), tmp_path / "a.png"), TRUTH[pixels])
