from dataclasses import replace
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

from rakelight.core.defects.defect import Feature
from rakelight.core.fit import Fit
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.numbers import coordinates
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.reviewing.signing import sign
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.report.blocks import Heading, Paragraph, Report
from rakelight.core.report.page import write_report
from rakelight.core.report.pictures import square_on
from rakelight.core.report.rendering import NO_FONT, render
from rakelight.core.scan import Scan


def pages_of(path):
    """The words of each."""
    document = pypdfium2.PdfDocument(path)
    pages = [" ".join(page.get_textpage().get_text_range().split()) for page in document]
    document.close()
    return pages


@pytest.fixture
def pdf(tmp_path):
    def write(*arguments):
        assert write_report(tmp_path / "report.PDF", *arguments) == ()
        return pages_of(tmp_path / "report.PDF")

    return write


def test_a_pass_is_short_and_says_beside_it_what_it_assumed(pdf, panel):
    scan, source, result = panel
    rivets = tuple(Feature(np.array([row]), 0.9, scan.points[row], 1) for row in range(42))
    result = replace(result, find_features=lambda: rivets, facts=replace(result.facts, widest=60))
    pages = pdf(scan, source, conclude(result, scan.points, "mm", Tolerances(max_depth_mm=5), Edits()))
    beside = pages[0][pages[0].index("PASS") : pages[0].index("Deepest")]
    assert "42 features up to 0.90 mm high" in beside
    assert "over 60 mm wide" in beside
    assert len(pages) <= 2
    assert source.sha256 in pages[-1]


def test_what_a_user_typed_stays_text(pdf, judged):
    scan, source, findings = judged(max_depth_mm=0.7)
    notes = '#read("report.typ") *bold* $x^2$ <b>]) // Ωμέγα Жёлоб'
    record = sign(Record(part="= \\u{41}\tend", serial="x" * 300, operator="Zoë Ñandú"), findings)
    source = source.model_copy(update={"sample": None, "path": Path("private", "#1 [a].ply")})
    text = " ".join(pdf(scan, source, replace(findings, record=record), notes))
    for fact in (notes, "= \\u{41} end", "#1 [a].ply", "Zoë Ñandú", "Signed by"):
        assert fact in text
    assert "x" * 300 in text.replace(" ", "")
    assert "private" not in text


def letters_of(path):
    """Each with its left and right edge, in the order in which they are seen."""
    document = pypdfium2.PdfDocument(path)
    text = document[0].get_textpage()
    boxes = [(text.get_text_range(n, 1), *text.get_charbox(n)[::2]) for n in range(text.count_chars())]
    document.close()
    return sorted(boxes, key=lambda box: box[1])


@pytest.mark.parametrize("word", ["שלום", "مرحبا"])
@pytest.mark.parametrize("serial", ["ABCDEFGHIJKLMNOQSTUVWXYZ-2345-6789-JKL", "23456789" * 5])
def test_a_long_serial_between_words_from_the_right_reads_from_the_left(tmp_path, word, serial):
    render(tmp_path / "a.pdf", Report("", "", [""], "", [Paragraph(f"{word} {serial} {word}")]))
    seen = "".join(letter for letter, *_ in letters_of(tmp_path / "a.pdf") if letter and letter in serial)
    assert seen == serial


def test_a_long_word_of_any_script_stays_on_the_page(tmp_path):
    render(tmp_path / "a.pdf", Report("", "", [""], "", [Paragraph("Жёлоб" * 60)]))
    edges = [right for letter, _, right in letters_of(tmp_path / "a.pdf") if letter == "Ж"]
    assert len(edges) == 60
    assert max(edges) < 595 - 40


def test_a_character_that_no_font_has_is_announced(tmp_path):
    assert render(tmp_path / "a.pdf", Report("Report", "Part \U0003fffd", [""], "", [])) == (NO_FONT,)
    assert "Part" in pages_of(tmp_path / "a.pdf")[0]


def test_no_heading_ends_a_page(tmp_path):
    blocks = []
    for lines in range(1, 40):
        blocks += [Heading("Heading", "Its note"), Paragraph("\n".join(["Body"] * lines))]
    render(tmp_path / "a.pdf", Report("Report", "Part", [""], "Foot", blocks))
    assert {page.split(" Foot")[0].split()[-1] for page in pages_of(tmp_path / "a.pdf")} == {"Body"}


def test_every_verdict_says_if_another_was_signed(pdf, judged):
    scan, source, failed = judged(max_depth_mm=0.1)
    record = sign(Record(operator="R. Roe"), failed)
    pages = pdf(scan, source, replace(judged(max_depth_mm=5)[2], record=record))
    assert "R. Roe signed “fail”" in pages[0][: pages[0].index("As signed")]
    assert " ".join(pages).count("signed: fail") == len(failed.result.defects)
    assert all("not as signed" in page for page in pages)


def test_a_nominal_is_named_and_positions_are_in_its_coordinates_too(pdf, panel):
    scan, source, result = panel
    pose = np.array([[0.0, -1, 0, 500], [1, 0, 0, 0], [0, 0, 1, 7], [0, 0, 0, 1]])
    nominal = NominalSource(parts=[{"path": "private/wing.stl", "sha256": "ab" * 32}])
    result = replace(result, fit=Fit("wing.stl", 1, 0.02, scan.points[:3], pose=pose))
    text = " ".join(
        pdf(scan, source, conclude(result, scan.points, "mm", Tolerances(), Edits(nominal=nominal)))
    )
    x, y, z = result.defects[0].position
    assert f"on the nominal: {coordinates((500 - y, x, z + 7), result.facts.spacing)}" in text
    assert f"Nominal: wing.stl SHA-256 {'ab' * 32}" in text


def test_a_map_of_heights_is_seen_square_on(panel):
    result, up = panel[2], np.tile([0.0, 0, 1], (400, 1))
    down, right = np.mgrid[:20, :20].reshape(2, -1)
    points = np.c_[right, -down, 0 * down]
    for scan in (Scan(points), Scan(points, grid=(20, 20))):
        assert square_on(scan, replace(result, normals=up)) == pytest.approx(np.eye(3))
    assert square_on(Scan(points), replace(result, normals=up[:, ::-1])) is None
