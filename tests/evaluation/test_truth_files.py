import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.evaluation.truth import labels_from_file
from rakelight.core.evaluation.truth_files import write_truth
from rakelight.core.scan import Scan

POINTS = np.c_[np.mgrid[:20, :30].reshape(2, -1).T, np.random.default_rng(0).normal(0, 0.01, 600)]
TRUTH = np.random.default_rng(1).integers(-1, 2, 600).astype(np.int8)


@pytest.mark.parametrize("name", ["a.npz", "a.txt", "a.png"])
def test_exported_labels_read_back(tmp_path, name):
    scan = Scan(POINTS, grid=(20, 30))
    write_truth(tmp_path / name, scan, TRUTH)
    assert np.array_equal(labels_from_file(scan, tmp_path / name), TRUTH)


@pytest.mark.parametrize(
    ("name", "why"), [("a.png", "gridded"), ("a.ply", "must end"), ("scan.npz", "input")]
)
def test_what_cannot_be_written_is_refused(tmp_path, name, why):
    (path := tmp_path / "scan.npz").write_text("scan")
    with pytest.raises(RakelightError, match=why):
        write_truth(tmp_path / name, Scan(POINTS, path=path), TRUTH)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["scan"]
