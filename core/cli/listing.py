"""One scan's findings, as the terminal shows them."""

from collections.abc import Sequence

from rakelight.core.cli.terminal import print_table, say
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.numbers import counted, figure, percent, shown_unit, with_unit
from rakelight.core.inspection.source import Source
from rakelight.core.report.wording import measures, remarks, scope, settings_used, taken_for_granted
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats

MOST_LISTED = 10
"""Rows in each table."""


def print_findings(scan: Scan, source: Source, findings: Findings) -> None:
    result, unit = findings.result, findings.unit
    symbol, factor = shown_unit(unit)
    say(f"{source.title}: {counted(len(scan), 'point')}")
    print(", ".join(f"{name}: {value}" for name, value in settings_used(findings).items()))
    print(f"Assessed {percent(findings.assessed_share)} of the surface.")
    print(scope(findings))
    for remark in remarks(scan, findings):
        say(f"Note: {remark}")
    print(f"\n{counted(len(result.defects), 'defect')}, {counted(int(result.labels.sum()), 'point')} flagged")
    if result.defects:
        _print_defects(findings)
    if result.suspects:
        print(f"\n{counted(len(result.suspects), 'suspect')}, for a person to decide")
        rows = [
            [
                measures(each.measures, unit)["depth"] if each.measures else figure(each.depth * factor),
                _place(each.position),
                each.reason,
            ]
            for each in result.suspects
        ]
        _print_first([f"Depth, {symbol}", "At x, y, z", "Reason"], rows, left=(1, 2))
    if result.gaps:
        print(f"\n{counted(len(result.gaps), 'gap')} in the scan, where nothing was assessed")
        rows = [[with_unit(each.width, unit), _place(each.position)] for each in result.gaps]
        _print_first(["Width", "At x, y, z"], rows, left=(1,))
    if findings.judged:
        print(f"\nVerdict: {findings.verdict.outcome.upper()}. {findings.verdict.reason}".rstrip())
        for line in taken_for_granted(findings) if findings.verdict.outcome == "pass" else ():
            print(line)
    if dissent := findings.record.dissent(findings.verdict.outcome):
        say(f"NOT AS SIGNED: {dissent}")


def _print_defects(findings: Findings) -> None:
    defects, unit = findings.result.defects, shown_unit(findings.unit)[0]
    columns = {"depth": unit, "length": unit, "width": unit, "area": f"{unit}²"}
    rows = [["No.", "Kind", *(f"{name.title()} {symbol}" for name, symbol in columns.items()), "Verdict"]]
    for defect in defects:
        sizes, verdict = measures(defect, findings.unit), findings.defect_verdicts[defect.number]
        shown = (sizes[name].replace("≥", "at least").replace("±", "+/-") for name in columns)
        rows.append([str(defect.number), defect.kind, *shown, verdict.outcome])
    headings, *cells = rows if findings.tolerances.are_set else [row[:-1] for row in rows]
    _print_first(headings, cells, left=(1, 6))


def _print_first(headings: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[int]) -> None:
    print_table(headings, rows[:MOST_LISTED], left)
    if len(rows) > MOST_LISTED:
        print(f"and {len(rows) - MOST_LISTED:,} more, which --json lists")


def _place(position: Floats) -> str:
    """In the scan's own coordinates."""
    return "  ".join(figure(value, 4) for value in position).replace("−", "-")
