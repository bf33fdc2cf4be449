"""What a customer must find in a report."""

import base64
import io
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from pydantic import ValidationError

from rakelight.core.fit import Fit
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude, inspect
from rakelight.core.inspection.judging.items import remarked
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.report.illustrations import Illustrations
from rakelight.core.report.page import write_report
from rakelight.core.scan import Scan
from tests.report.test_page import Page
from tests.report.test_pdf import pages_of


def test_the_first_page_answers_on_its_own(tmp_path, judged):
    shown = judged()[2]
    last = shown.items[-1]
    edits = remarked(Edits().reject(last, shown.result), [last], shown.result, comment="Dust", by="A. Poe")
    scan, source, findings = judged(edits, max_depth_mm=0.1)
    Image.new("RGB", (30, 10), (255, 0, 255)).save(file := io.BytesIO(), "PNG")
    logo = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    record = Record(part="Wing", serial="0417", company="Acme & Co", order="PO 7", revision="C2", logo=logo)
    for name in ("a.pdf", "a.html"):
        write_report(tmp_path / name, scan, source, replace(findings, record=record))
    first = pages_of(tmp_path / "a.pdf")[0]
    facts = "Wing, serial 0417", "Acme & Co", "PO 7", "C2", "FAIL", "Maximum depth 0.1 mm", "Compared with"
    for fact in (*facts, "Dust A. Poe"):
        assert fact in first
    document = pypdfium2.PdfDocument(tmp_path / "a.pdf")
    pixels = np.array(document[0].render().to_pil().convert("RGB"))
    document.close()
    assert (pixels == (255, 0, 255)).all(axis=2).sum() > 1000
    markers = {each["href"] for each in Page(tmp_path / "a.html").all("a", "marker")}
    assert markers == {f"#defect-{item.number}" for item in findings.items if item.state != "design"}


def test_a_logo_is_never_a_link():
    with pytest.raises(ValidationError):
        Record(logo="logo.png")


def test_against_a_nominal_the_map_has_a_neutral_band_a_scale_and_the_pins(tmp_path, panel):
    scan, source, result = panel
    result = replace(result, fit=Fit("wing.stl", 1, 0.02, scan.points[:3]))
    findings = conclude(result, scan.points, "mm", Tolerances(max_depth_mm=0.2), Edits())
    assert findings.deepest > findings.colours.reach == 0.4
    levels = findings.colours.levels(np.array([-0.21, -0.2, 0.19, 0.21, 9]))
    assert (np.sign(levels).tolist(), levels[3] > 0.3, levels[4]) == ([-1, 0, 0, 1, 1], True, 1)
    row = int(np.where(result.labels, result.measured, 0).argmin())
    record = Record(gauges=[Gauge(kind="pin", start=row, end=row)])
    write_report(tmp_path / "a.html", scan, source, replace(findings, record=record))
    written = Page(tmp_path / "a.html")
    for fact in ("Deviation from wing.stl", "Within tolerance", "−0.4", "+0.2", "1: −"):
        assert fact in written.text
    assert written.all("g", "pin")


def test_a_mesh_is_drawn_as_a_surface_and_not_as_its_vertices():
    x, y = 8.0 * np.mgrid[:12, :12].reshape(2, -1)
    corners = np.arange(144).reshape(12, 12)[:-1, :-1].reshape(-1, 1, 1)
    scan = Scan(
        np.c_[x, y, 0 * x], faces=(corners + np.array([[0, 12, 13], [0, 13, 1]])).reshape(-1, 3), unit="mm"
    )
    findings = inspect(scan, record=Record(gauges=[Gauge(kind="distance", start=0, end=11)]))
    shown = Illustrations(scan, findings, 1)
    assert shown.readings[1].value == 88
    jpeg = shown.overview()[0].figures[0].svg.split("base64,")[1].split('"')[0]
    grey = np.array(Image.open(io.BytesIO(base64.b64decode(jpeg))).convert("L"))
    rows, columns = (slice(side // 3, 2 * side // 3) for side in grey.shape)
    assert grey[rows, columns].max() < 240
