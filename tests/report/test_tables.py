import csv
import json

import pytest

from rakelight.core import RakelightError
from rakelight.core.inspection.numbers import figure, percent
from rakelight.core.report.tables import write_csv, write_table


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_and_json_hold_the_exact_measures(tmp_path, judged):
    scan, source, findings = judged(max_depth_mm=0.7)
    for name in ("defects.CSV", "defects.json"):
        write_table(tmp_path / name, scan, source, findings)
    record = json.loads((tmp_path / "defects.json").read_text())
    assert (record["verdict"], record["sha256"]) == ("fail", source.sha256)
    for rows in (rows_of(tmp_path / "defects.CSV"), record["defects"]):
        for row, defect in zip(rows, findings.result.defects, strict=True):
            assert [float(row[name]) for name in ("number", "depth", "volume", "z")] == [
                defect.number,
                defect.depth,
                defect.volume,
                defect.position[2],
            ]
            assert row["verdict"] == ("fail" if defect.depth > 0.7 else "pass")


def test_another_extension_is_refused(tmp_path, judged):
    with pytest.raises(RakelightError, match=r"\.csv or \.json"):
        write_table(tmp_path / "defects.xlsx", *judged())


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1.ply", "@home.ply", 'a,"b"\n点云.ply', -1.5, None, True]
    write_csv(tmp_path / "a.csv", ["cell", "other"], [{"cell": cell} for cell in cells])
    read_back = [row["cell"] for row in rows_of(tmp_path / "a.csv")]
    assert read_back == ["'=1+1.ply", "'@home.ply", cells[2], "-1.5", "", "1"]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.99996, "1.00"), (1.2345e-4, "0.000123"), (1.2345e-7, "1.23e-07"), (123456.7, "123,457")],
)
def test_figures_have_three_digits(value, text):
    assert figure(value) == text


def test_only_everything_is_a_hundred_percent():
    assert [percent(share) for share in (1, 0.99999, 0.85, 0)] == ["100%", "99.9%", "85%", "0%"]
