import numpy as np
import pytest
import tifffile
from PIL import Image

from rakelight.core import RakelightError
from rakelight.core.evaluation.datasets import find_cases

Y, X = np.mgrid[-1:1:60j, -1:1:60j]
DOME = np.sqrt(np.maximum(0.4 - X**2 - Y**2, 0))
XYZ = np.dstack([0.05 * X, 0.05 * Y, 0.5 - 0.05 * DOME]).astype(np.float32)
MASK = np.hypot(X - 0.2, Y) < 0.15


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.fixture
def mvtec(tmp_path):
    holed = XYZ.copy()
    holed[:3] = 0
    for folder in ("train/good", "test/good", "test/crack"):
        tifffile.imwrite(made(tmp_path / f"bagel/{folder}/xyz/000.tiff"), holed, photometric="rgb")
    Image.fromarray(MASK).save(made(tmp_path / "bagel/test/crack/gt/000.png"))
    return tmp_path


@pytest.mark.parametrize("within", [".", "bagel", "bagel/test/crack/../../../bagel"])
def test_mvtec_gives_its_test_scans_with_their_masks(mvtec, within):
    crack, good = find_cases(mvtec / within)
    assert (crack.category, good.category) == ("bagel", "bagel")
    scan, truth = crack.load()
    assert np.array_equal(scan.points[truth == 1], XYZ[MASK])
    assert not good.load()[1].any()


def test_a_damaged_part_without_its_mask_is_not_taken_for_good(mvtec):
    (mvtec / "bagel/test/crack/gt/000.png").unlink()
    with pytest.raises(RakelightError, match=r"000\.png"):
        find_cases(mvtec)[0].load()


def test_the_table_goes_before_thinning_and_labels_stay_with_their_points(mvtec):
    case = find_cases(mvtec)[0]
    scan, truth = case.load(sample=500, remove_table=True)
    assert len(np.unique(scan.points, axis=0)) == 500
    assert scan.points[:, 2].max() < 0.5
    assert np.array_equal(truth == 1, np.hypot(scan.points[:, 0] - 0.01, scan.points[:, 1]) < 0.0075)
    assert np.array_equal(case.load(sample=500, remove_table=True)[0].points, scan.points)


@pytest.mark.parametrize(("labels", "separator"), [("gt", " "), ("GT", ",")])
def test_real3d_and_anomaly_shapenet(tmp_path, labels, separator):
    points = XYZ.reshape(-1, 3)
    header = (
        "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
        f"WIDTH {len(points)}\nHEIGHT 1\nPOINTS {len(points)}\nDATA binary\n"
    )
    for name in (
        "test/1_bulge",
        "test/2_good",
        "test/3_positive",
        "test/4_sink",
        "test/5_temp",
        "train/3_template",
    ):
        made(tmp_path / f"fish/{name}.pcd").write_bytes(header.encode() + points.tobytes())
    np.savetxt(made(tmp_path / f"fish/{labels}/1_bulge.txt"), np.c_[points, MASK.ravel()], "%.6f", separator)
    bulge, good, positive, sink = find_cases(tmp_path)
    assert bulge.category == "fish"
    assert np.array_equal(bulge.load()[1], MASK.ravel())
    assert not good.load()[1].any()
    assert not positive.load()[1].any()
    with pytest.raises(RakelightError, match=r"4_sink\.txt"):
        sink.load()


def test_npz_files_must_hold_labels(tmp_path):
    np.savez(tmp_path / "a.npz", points=XYZ.reshape(-1, 3), labels=MASK.ravel())
    np.savez(tmp_path / "b.npz", points=XYZ.reshape(-1, 3))
    labelled, bare = find_cases(tmp_path)
    assert np.array_equal(labelled.load()[1], MASK.ravel())
    with pytest.raises(RakelightError, match="called labels"):
        bare.load()


@pytest.mark.parametrize(("name", "cause"), [(".", "holds no labelled scans"), ("absent", "is not a folder")])
def test_what_is_no_data_set_is_refused(tmp_path, name, cause):
    with pytest.raises(RakelightError, match=cause):
        find_cases(tmp_path / name)
