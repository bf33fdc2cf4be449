import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from rakelight.core.defects.defect import Feature, Gap, Suspect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.maps.flat_map import flat_map
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.numbers import figure, measured, percent
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.reviewing.signing import sign
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.progress import Cancelled
from rakelight.core.report import page
from rakelight.core.report.maps import write_grid


class Page(HTMLParser):
    """A written report as its text and its elements."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.html = path.read_text(encoding="utf-8")
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, tag, style=None):
        found = (attributes for name, attributes in self.elements if name == tag)
        return [each for each in found if style is None or style in each.get("class", "").split()]


def depth_of(defect, factor=1):
    return measured(factor * defect.depth, factor * defect.uncertainty)


@pytest.fixture
def report(tmp_path):
    def write(*arguments):
        page.write_report(tmp_path / "report.html", *arguments)
        return Page(tmp_path / "report.html")

    return write


def test_the_report_holds_the_whole_record(report, judged):
    scan, source, findings = judged(max_depth_mm=0.7)
    written, result = report(scan, source, findings), findings.result
    faults = (each.reason for each in findings.defect_verdicts.values() if each.outcome == "fail")
    facts = "FAIL", *faults, source.sha256, percent(findings.assessed_share), "≤ 0.7"
    for fact in (*facts, "Decomposition", "Rakelight 0.", *map(depth_of, result.defects)):
        assert fact in written.text
    anchors = {f"#{article['id']}" for article in written.all("article")}
    not_passed = {f"#defect-{each.number}" for each in result.defects if each.depth + each.uncertainty > 0.7}
    assert anchors == not_passed
    assert len(anchors) == len(written.all("svg", "section")) < len(result.defects)
    rows = {f"#{row['id']}" for row in written.all("tr") if "id" in row}
    assert {marker["href"] for marker in written.all("a", "marker")} == anchors | rows
    too_deep = [depth_of(each) for each in result.defects if each.depth - each.uncertainty > 0.7]
    assert re.findall(r'class="broken">([^<]*)', written.html) == too_deep != []


def test_limits_stand_in_the_unit_of_the_table(report, judged):
    assert "≤ 0.07" in report(*judged(unit="cm", max_depth_mm=0.7)).text
    assert "≤" not in report(*judged(unit=None, max_depth_mm=0.7)).text


def test_a_scan_in_metres_is_reported_in_millimetres(report, judged):
    scan, source, findings = judged(unit="m", max_area_mm2=40)
    text, first = report(scan, source, findings).text, findings.result.defects[0]
    for fact in (f"depth {depth_of(first, 1e3)} mm", figure(1e9 * first.volume), "≤ 40", "50000 mm"):
        assert fact in text


def test_a_pass_says_what_it_does_not_cover(report, panel):
    scan, source, result = panel
    partly = replace(result, assessed=result.labels | (scan.points[:, 0] < 110))
    written = report(scan, source, conclude(partly, scan.points, "mm", Tolerances(max_depth_mm=5), Edits()))
    assert "PASS" in written.text
    assert "does not cover" in written.text


def test_it_needs_no_other_file(report, judged):
    written = report(*judged())
    links = [value for _, each in written.elements for name, value in each.items() if name in ("href", "src")]
    assert {link[:5] for link in links} == {"data:", "#defe"}
    assert not re.search(r"url\(|@import|<script", written.html)


def test_names_and_notes_stay_text_and_folders_stay_private(report, judged):
    scan, source, findings = judged()
    name, notes = "<img src=x> & {{ 7 * 7 }} 点云.ply", '</p><script>alert("1")</script>'
    source = source.model_copy(update={"sample": None, "path": Path("secret-customer", name)})
    written = report(scan, source, findings, notes)
    assert name in written.text
    assert notes in written.text
    assert written.all("img") == written.all("script") == []
    assert "secret-customer" not in written.html


def test_corrections_are_declared(report, judged, panel):
    scan, _, result = panel
    edits = (
        Edits()
        .reject(result.defects[0], result)
        .paint(np.linalg.norm(scan.points[:, :2] - (20, -40), axis=1) < 5)
    )
    written = report(*judged(edits))
    assert f"{len(edits.painted)} painted, {len(edits.rejected):,} in dismissed regions" in written.text
    assert "<small>manual</small>" in written.html
    assert "manual" not in report(*judged()).text


def test_a_part_without_defects(report, judged, panel):
    written = report(*judged(Edits().erase(panel[2].labels), max_count=0))
    assert "PASS" in written.text
    assert written.all("table") == written.all("article") == []


def test_when_there_are_too_many_to_picture_failed_defects_come_first(report, judged, panel, monkeypatch):
    monkeypatch.setattr(page, "MOST_PICTURED", 1)
    longest = max(panel[2].defects, key=lambda defect: defect.length)
    written = report(*judged(max_length_mm=0.999 * longest.length))
    assert [article["id"] for article in written.all("article")] == [f"defect-{longest.number}"]
    assert len(written.all("span", "outcome")) == len(panel[2].defects) + 1


def test_a_cancel_leaves_the_earlier_report(tmp_path, judged):
    def cancel(stage, done):
        if done >= 0.5:
            raise Cancelled

    (path := tmp_path / "report.html").write_text("earlier")
    with pytest.raises(Cancelled):
        page.write_report(path, *judged(), progress=cancel)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_suspects_gaps_design_and_lower_bounds_are_reported(report, panel):
    scan, source, result = panel
    rows = np.flatnonzero(np.linalg.norm(scan.points[:, :2] - (20, -40), axis=1) < 5)
    at, first = scan.points[rows[0]], result.defects[0]
    cut = replace(first.section, twins=(first.section.reference,))
    defects = (replace(first, at_least=True, find_section=lambda: cut), *result.defects[1:])
    result = replace(
        result,
        measure=lambda _: defects,
        find_suspects=lambda _: (Suspect(7.5, at, rows, "It has <flat> faces."),),
        find_features=lambda: tuple(Feature(np.array([row]), 0.9, at, 1) for row in range(42)),
        find_gaps=lambda: (Gap(rows[:5], 4.2, at),),
        facts=replace(result.facts, widest=60),
    )
    written = report(scan, source, conclude(result, scan.points, "mm", Tolerances(max_depth_mm=5), Edits()))
    facts = "INCONCLUSIVE", "7.5 mm", "It has <flat> faces.", "Taken as design", "1 gap, up to 4.2 mm"
    for fact in (*facts, f"≥ {figure(first.depth - first.uncertainty, 2)}", "over 60 mm wide"):
        assert fact in written.text
    assert f"#defect-{len(defects) + 1}" in {marker["href"] for marker in written.all("a", "marker")}
    assert len(written.all("polyline", "twin")) == 1
    assert "lower λ" not in written.text.lower()


def test_the_record_the_gauges_and_the_signature_are_reported(report, judged):
    scan, source, findings = judged(max_depth_mm=5)
    gauges = [Gauge(kind="distance", start=0, end=end, reported=end == 9) for end in (9, 900)]
    record = sign(Record(part="<b>Wing", serial="SN-7", operator="R. Roe", gauges=gauges), findings)
    text = report(scan, source, replace(findings, record=record)).text
    distance = figure(np.linalg.norm(scan.points[9] - scan.points[0]))
    for fact in ("<b>Wing", "SN-7", "R. RoeSigned by", f"Distance 1 {distance} mm"):
        assert fact in text
    assert "Distance 2" not in text

    text = report(scan, source, replace(judged(max_depth_mm=0.1)[2], record=record)).text
    assert re.search("FAIL.*differ from those signed by R. Roe.*Pass", text, re.DOTALL)
    assert "Signed by" not in text


def test_the_grid_holds_the_map(tmp_path, judged):
    scan, _, findings = judged()
    flat = flat_map(scan.points, findings)
    write_grid(tmp_path / "map.csv", flat, "mm")
    grid = np.genfromtxt(tmp_path / "map.csv", delimiter=",", skip_header=1, encoding="utf-8-sig")
    assert np.allclose(grid[:, 1:], flat.deviation, rtol=1e-4, equal_nan=True)
    assert np.diff(grid[:, 0]) == pytest.approx(flat.cell)
