from dataclasses import replace
from pathlib import Path

from rakelight.core.batch.lot import Lot
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.reviewing.signing import sign
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.report.lot import Entry, write_lot_report
from tests.report.test_page import Page
from tests.report.test_pdf import pages_of


def test_a_lots_letterhead_has_what_its_parts_agree_on(tmp_path):
    records = Record(company="Acme & Sons", part="Cap", order="71"), Record(part="Cap", order="72")
    entries = [Entry(f"{n}.ply", "pass", record=each) for n, each in enumerate(records)]
    write_lot_report(tmp_path / "lot.html", "caps", "Limits: none.", entries)
    text = Page(tmp_path / "lot.html").text
    assert ("Acme & Sons" in text, "PartCap" in text, "Order" in text) == (True, True, False)


def test_a_lots_report_says_how_many_suspects_hold_a_part_back(tmp_path):
    write_lot_report(tmp_path / "lot.html", "caps", None, [Entry("a.ply", "inconclusive", "", 0, 17, "–")])
    text = Page(tmp_path / "lot.html").text
    assert ("DefectsSuspectsDeepest" in text, "Inconclusive017–" in text) == (True, True)


def test_a_lots_report_counts_ranks_pictures_and_says_who_signed(tmp_path, judged):
    (scan, source, passed), failed = judged(max_depth_mm=5), judged(max_depth_mm=0.1)[2]
    signed, lot = sign(Record(operator="<R. Roe>"), passed), Lot(tmp_path, tmp_path, {})
    for name, findings, record in (("a", passed, signed), ("b #2", passed, Record()), ("c", failed, signed)):
        own = source.model_copy(update={"sample": None, "path": Path(f"{name}.ply")})
        lot.keep(f"{name}.ply", scan, SavedInspection.of(own, replace(findings, record=record)), findings)
    lot.failed("d.ply", OSError("It is empty."))
    lot.report()
    written = Page(tmp_path / "summary.html")
    assert "Parts4Pass2Inconclusive0No verdict1Fail1" in written.text
    assert "<R. Roe> signed 1 part. No longer as signed: 1 part. Not signed: 2 parts." in written.text
    assert [link["href"] for link in written.all("a")] == ["c.ply.html", "a.ply.html", "b%20%232.ply.html"]
    assert len(written.all("svg", "thumbnail")) == 3
    lot.report(tmp_path / "lot.pdf")
    [text] = pages_of(tmp_path / "lot.pdf")
    assert (
        text.index("c.ply") < text.index("not as signed") < text.index("It is empty.") < text.index("a.ply")
    )

    lot.failed("a.ply", OSError("It has changed."))
    assert not (tmp_path / "summary.html").exists()
