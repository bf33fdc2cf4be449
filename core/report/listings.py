"""The tables in the report of one inspection."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.numbers import (
    POWERS,
    coordinates,
    figure,
    limit_unit,
    plain,
    shown_unit,
    with_unit,
)
from rakelight.core.inspection.record import Snapshot
from rakelight.core.report import wording
from rakelight.core.report.blocks import Block, Cell, Column, Heading, Paragraph, Row, Table
from rakelight.core.support.arrays import Floats

TITLES = ("Depth", "Length", "Width", "Width/\ndepth", "Area", "Volume")
"""Of `wording.MEASURES`."""


def anchor(number: int) -> str:
    return f"defect-{number}"


def everything(findings: Findings, pictured: Collection[int]) -> list[Block]:
    """A link to a number leads to its picture if it is `pictured`, and else to its row."""
    blocks = [*_defects(findings, pictured), *_on_pipe(findings)]
    if suspects := [item for item in findings.items if item.state == "suspect"]:
        about = "These may be damage or part of the design. The inspector has not decided."
        remarks = [[Cell(item.reason), verdict_of(item, findings) or Cell()] for item in suspects]
        table = _regions(suspects, ("Remark", ""), remarks, findings, pictured)
        blocks += [Heading("Suspects", about), table]
    return blocks


def dismissed(findings: Findings) -> list[Block]:
    """With who dismissed each and why. Where no name was noted, the operator answers for it."""
    items = [item for item in findings.items if item.state == "dismissed"]
    operator = f"{findings.record.operator} (operator)" if findings.record.operator else "No name given"
    remarks = [[Cell(item.comment or "No reason given"), Cell(item.by or operator)] for item in items]
    table = _regions([replace(item, comment="") for item in items], ("Reason", "By"), remarks, findings, ())
    return [Heading("Dismissed marks", "The inspector found these to be no defects."), table] if items else []


def verdict_of(item: Item, findings: Findings) -> Cell | None:
    """With the one that was signed, if that is another."""
    if item.outcome is None:
        return None
    if item.state == "suspect":
        return Cell("May fail", item.outcome) if item.outcome == "inconclusive" else None
    differing = ""
    for signed in findings.record.signed[-1:]:
        kept = next((each.verdict for each in signed.defects if each.number == item.number), None)
        differing = "" if kept == item.outcome else f"signed: {kept}" if kept else "not signed"
    return Cell(item.outcome.capitalize(), item.outcome, differing)


def as_signed(signed: Snapshot, findings: Findings) -> list[Block]:
    about = "These are the signed findings. The rest of this report is not signed."
    blocks: list[Block] = [
        Heading("As signed", about),
        Paragraph(f"{signed.verdict.capitalize()}. {' '.join(signed.reasons)}".strip()),
    ]
    columns = [Column("No."), Column("Kind", kind="word"), *map(Column, (*TITLES[:3], "Position"))]
    rows = []
    for each in signed.defects:
        sizes = (with_unit(size, signed.unit, 3) for size in (each.depth, each.length, each.width))
        words = [str(each.number), each.kind.capitalize(), *("≥ " * each.at_least + size for size in sizes)]
        position = Cell(coordinates(each.position, findings.result.facts.spacing), "quiet")
        rows.append(Row([*map(Cell, words), position, Cell(each.verdict.capitalize(), each.verdict)]))
    return [*blocks, Table([*columns, Column("Verdict", kind="word")], rows)] if rows else blocks


def _defects(findings: Findings, pictured: Collection[int]) -> list[Block]:
    if not findings.result.defects:
        return [Heading("Defects"), Paragraph("None was found on the assessed surface.")]
    symbol, limits, judged = shown_unit(findings.unit)[0], _limits(findings), findings.tolerances.are_set
    columns = [Column("No."), Column("Kind", kind="word")]
    for title, (name, power) in zip(TITLES, wording.MEASURES.items(), strict=True):
        unit = symbol + POWERS[power] if power else ""
        columns.append(Column(title, "\n".join(filter(None, (unit, limits.get(name))))))
    columns += [_position_column(findings), *[Column("Verdict", kind="word")] * judged]
    rows = []
    for item in findings.items:
        if item.is_defect and item.defect:
            broken = findings.defect_verdicts[item.number].broken
            cells = [
                Cell(item.defect.kind.capitalize(), below="manual" * (item.number in findings.corrected))
            ]
            for name, text in wording.measures(item.defect, findings.unit).items():
                cells.append(Cell(text, "broken" * (name in broken)))
            cells += [position(item.position, findings), *[verdict_of(item, findings) or Cell()] * judged]
            rows.append(_row(item, cells, pictured))
    about = "Each depth is given ± its uncertainty, at about 90% confidence."
    return [Heading("Defects", about), Table(columns, rows)]


def _regions(
    regions: list[Item],
    titles: tuple[str, str],
    remarks: list[list[Cell]],
    findings: Findings,
    pictured: Collection[int],
) -> Table:
    symbol, factor = shown_unit(findings.unit)
    columns = [Column("No."), Column("Depth", symbol), _position_column(findings)]
    rows = []
    for item, own in zip(regions, remarks, strict=True):
        depth = (
            wording.measures(item.defect, findings.unit)["depth"]
            if item.defect
            else figure(item.depth * factor, 2)
        )
        rows.append(_row(item, [Cell(depth), position(item.position, findings), *own], pictured))
    return Table([*columns, Column(titles[0], kind="prose"), Column(titles[1], kind="word")], rows)


def _on_pipe(findings: Findings) -> list[Block]:
    if not findings.on_pipe:
        return []
    symbol = shown_unit(findings.unit)[0]
    columns = [Column("No."), Column("Along the axis", symbol), Column("Clock", "h:min")]
    columns += [Column("Axial extent", symbol), Column("Circumferential extent", symbol)]
    rows = []
    for defect in sorted(findings.result.defects, key=lambda defect: defect.number):
        places = wording.pipe_measures(findings.on_pipe[defect.number], defect, findings.unit)
        rows.append(Row(list(map(Cell, (str(defect.number), *places.values())))))
    return [Heading("Positions on the pipe"), Table([*columns, Column("Depth", "% of diameter")], rows)]


def _row(item: Item, cells: list[Cell], pictured: Collection[int]) -> Row:
    if item.number in pictured:
        return Row([Cell(item.label, link=f"#{anchor(item.number)}"), *cells], comment=item.comment)
    return Row([Cell(item.label), *cells], anchor(item.number), item.comment)


def _position_column(findings: Findings) -> Column:
    return Column("Position", f"x, y, z in {findings.unit or 'units'}")


def position(point: Floats, findings: Findings) -> Cell:
    """In the scan's coordinates and, below, in the nominal's."""
    fit, spacing = findings.result.fit, findings.result.facts.spacing
    if fit is None or fit.pose is None:
        return Cell(coordinates(point, spacing), "quiet")
    placed = fit.pose[:3, :3] @ point + fit.pose[:3, 3]
    in_its_unit = spacing * float(np.linalg.norm(fit.pose[0, :3]))
    return Cell(coordinates(point, spacing), "quiet", f"on the nominal: {coordinates(placed, in_its_unit)}")


def _limits(findings: Findings) -> dict[str, str]:
    """To stand under the table's headings, by measure and in its unit, unless they differ by kind."""
    tolerances, limits = findings.tolerances, dict[str, str]()
    if any(each.stated != tolerances.stated for each in tolerances.every_kind):
        return limits
    if tolerances.min_width_to_depth is not None:
        limits["width_to_depth"] = f"≥ {tolerances.min_width_to_depth:g}"
    largest = tolerances.max_depth_mm, tolerances.max_length_mm, tolerances.max_area_mm2
    for name, limit in zip(("depth", "length", "area"), largest, strict=True):
        if limit is not None and findings.unit:
            limits[name] = f"≤ {plain(limit / limit_unit(findings.unit, wording.MEASURES[name])[1], 6)}"
    return limits
