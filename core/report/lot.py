"""The report of a lot: how many parts passed, each part with its picture, and who signed what."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from rakelight.core.inspection.numbers import counted, time_now
from rakelight.core.inspection.record import Record, Snapshot
from rakelight.core.report.blocks import Block, Cell, Column, Facts, Heading, Paragraph, Report, Row, Table
from rakelight.core.report.figures import svg
from rakelight.core.report.rendering import render

TITLES = {"fail": "Fail", "error": "No verdict", "inconclusive": "Inconclusive", "pass": "Pass"}
"""In the order of the list."""
UNLIKE = "The parts were not judged alike, so each has its limits and its nominal below."


@dataclass(frozen=True)
class Entry:
    """One part."""

    name: str
    verdict: str
    reason: str = ""
    defects: int | None = None
    suspects: int | None = None
    deepest: str = ""
    deepest_mm: float = 0
    """To rank by. In the file's own unit if that is unknown."""
    serial: str = ""
    picture: str = ""
    """A data URI."""
    link: str = ""
    """To its own report."""
    signed: Snapshot | None = None
    differs: bool = False
    """Whether it is no longer as it was signed."""
    record: Record | None = None
    """What was typed about it."""
    criteria: str = ""
    """The limits and the nominal that it was judged by."""


def write_lot_report(
    path: str | os.PathLike[str], title: str, criteria: str | None, entries: Sequence[Entry]
) -> tuple[str, ...]:
    """As PDF or HTML, by the extension. Returns what the user should know about the file.

    A part that was not judged by the lot's `criteria` shows its own.
    """
    own = {each.criteria for each in entries if each.criteria}
    criteria = criteria or (own.pop() if len(own) == 1 else UNLIKE if own else "No part has been judged.")
    ranked = sorted(entries, key=lambda each: (list(TITLES).index(each.verdict), -each.deepest_mm))
    verdicts, date = Counter(each.verdict for each in entries), time_now()
    counts = {name: f"{verdicts[verdict]:,}" for verdict, name in reversed(TITLES.items())}
    columns = [Column("", kind="word"), Column("Part", kind="prose"), Column("Verdict", kind="word")]
    columns += [Column("Defects"), Column("Suspects"), Column("Deepest"), Column("Signed", kind="prose")]
    blocks: list[Block] = [
        Facts({"Parts": f"{len(entries):,}", **counts}, large=True),
        Paragraph(criteria),
        Paragraph(_signatures(entries)),
        Heading("Parts", "Worst first. Each part's own report says what its verdict covers."),
        Table(columns, [_row(each, criteria) for each in ranked]),
    ]
    record, issued = _agreed(entries), [date, f"Rakelight {version('rakelight')}"]
    if details := record.changed(company="").details:
        blocks.insert(0, Facts(details))
    logo = record.logo and svg("logo", record.logo)
    return render(path, Report("Lot report", title, issued, date, blocks, record.company, logo))


def _agreed(entries: Sequence[Entry]) -> Record:
    """The letterhead: whatever no two parts state differently."""
    names, records = (
        ("company", "logo", "part", "revision", "order"),
        [each.record for each in entries if each.record],
    )
    stated = {name: {getattr(each, name) for each in records} - {""} for name in names}
    return Record(**{name: values.pop() for name, values in stated.items() if len(values) == 1})


def _signatures(entries: Sequence[Entry]) -> str:
    signers = Counter(each.signed.by for each in entries if each.signed and not each.differs)
    sentences = [f"{name} signed {counted(count, 'part')}." for name, count in signers.most_common()]
    if differing := sum(each.differs for each in entries):
        sentences.append(f"No longer as signed: {counted(differing, 'part')}.")
    if unsigned := sum(each.signed is None for each in entries):
        sentences.append(f"Not signed: {counted(unsigned, 'part')}.")
    return " ".join(sentences)


def _row(entry: Entry, criteria: str) -> Row:
    signed, tone = entry.signed, "fail" if entry.verdict == "error" else entry.verdict
    name = f"{entry.name} ({entry.serial})" if entry.serial else entry.name
    return Row(
        [
            Cell(svg=svg("thumbnail", entry.picture) if entry.picture else ""),
            Cell(
                name,
                below=f"{entry.reason} {entry.criteria * (entry.criteria != criteria)}".strip(),
                link=entry.link,
            ),
            Cell(TITLES[entry.verdict], tone, "not as signed" * entry.differs),
            *(Cell("" if count is None else f"{count:,}") for count in (entry.defects, entry.suspects)),
            Cell(entry.deepest),
            Cell(signed.by, below=f"{signed.verdict}, {signed.time}") if signed else Cell("–", "quiet"),
        ]
    )
