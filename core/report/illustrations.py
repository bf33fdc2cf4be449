"""The parts of a report that show the scan: overviews, the depth map, gauges and close-ups."""

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.judging.gauge_verdicts import judge_gauge
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.maps.flat_map import flat_map
from rakelight.core.inspection.maps.sections import without_form
from rakelight.core.inspection.measuring.pipe import axial_profile
from rakelight.core.inspection.measuring.profiles import section_across
from rakelight.core.inspection.measuring.readings import read_gauge
from rakelight.core.inspection.numbers import as_limit, counted, shown_unit, with_unit
from rakelight.core.progress import Progress
from rakelight.core.report import listings, pictures, wording
from rakelight.core.report.blocks import Block, Card, Cell, Figure, Figures, Heading
from rakelight.core.report.figures import Drawing, swatch
from rakelight.core.report.maps import map_picture
from rakelight.core.scan import Scan

MOST_NUMBERED = 12
"""On a picture of the whole part, which more would bury."""
MOST_SUSPECTS = 3
"""That are pictured. Most are features of the design, which the overview shows well enough."""
PAIRED = 0.75
"""Of the page's width. Narrower views are shrunk to stand side by side."""
ALONG_THE_AXIS = "Greatest depth along the axis,"


class Illustrations:
    def __init__(self, scan: Scan, findings: Findings, most_pictured: int) -> None:
        self._scan, self._findings = scan, findings
        listed = sorted(
            (item for item in findings.items if item.is_defect or item.state == "suspect"),
            key=lambda item: (
                item.outcome != "fail",
                item.outcome == "pass",
                not item.is_defect,
                -item.depth,
            ),
        )
        self._numbered = listed[:MOST_NUMBERED]
        self._open = [item for item in listed if item.outcome != "pass" and (item.outcome or item.is_defect)]
        surplus = [item for item in self._open if not item.is_defect][MOST_SUSPECTS:]
        self.pictured = [item for item in self._open if item not in surplus][:most_pictured]
        """The first of what fails or is in doubt. Without limits, that is any defect."""
        tones = {item.number: item.outcome or "" if item.is_defect else "suspect" for item in listed}
        self.readings = {
            number: findings.readings.get(number) or read_gauge(gauge, scan.points, findings.result)
            for number, gauge in enumerate(findings.record.gauges, 1)
            if gauge.reported or number in findings.readings
        }
        self._drawing = Drawing(findings.unit, tones)

    def overview(self) -> list[Block]:
        scan, findings, result = self._scan, self._findings, self._findings.result
        front, sought = pictures.square_on(scan, result), [item for item in self.pictured if item.is_defect]
        views = pictures.overviews(scan.points, result, findings.excluded, self._numbered, front, sought)
        shares = [view.frame.width / pictures.OVERVIEW[0] for view in views]
        if len(views) > 1:
            shares = [0.5 if share < PAIRED else share for share in shares]
        figures = [
            self._drawing.picture(view, f"View {number} of the part", share)
            for number, (view, share) in enumerate(zip(views, shares, strict=True), 1)
        ]
        present = {
            ("sound", "Sound"): True,
            ("defect", "Defect"): True,
            ("suspect", "Suspect"): result.suspects,
            ("unassessed", "Not assessed"): True,
            ("design", "Taken as design"): result.features,
            ("gap", "Edge of a gap"): result.gaps,
            ("cleared", "Cleared manually"): result.manual is not None and result.manual.any(),
            ("excluded", "Excluded"): findings.excluded.any(),
        }
        key = {title: swatch(name) for (name, title), shown in present.items() if shown}
        return [Heading("Overview"), Figures(figures, key)]

    def depth_map(self) -> list[Block]:
        """Of a sheet or a pipe. Nobody could tell which side of a solid is which."""
        findings, points, unit = self._findings, self._scan.points, self._findings.unit
        if (flat := flat_map(points, findings)).sides > 1:
            return []
        (symbol, factor), reach = shown_unit(unit), with_unit(findings.colour_range, unit)
        figures = [self._drawing.flat(map_picture(flat, findings, self._numbered, factor))]
        caption = f"Seen square-on. Places are in {symbol}."
        if pipe := findings.pipe:
            figures += self._drawing.section(
                axial_profile(points, pipe, findings.result), 0.6, ALONG_THE_AXIS
            )
            caption = (
                f"Unrolled from a diameter of {with_unit(2 * pipe.radius, unit, 3)}: "
                f"{symbol} along the axis, and the clock position looking along it."
            )
        key = {f"−{reach} to +{reach}": swatch("low", "level", "high"), "Not assessed": swatch("unassessed")}
        if findings.result.suspects:
            key["Outline of a suspect"] = swatch("suspect")
        return [Heading("Depth map"), Figures(figures, key, caption)]

    def gauges(self) -> list[Block]:
        findings, cards = self._findings, list[Block]()
        for number, reading in self.readings.items():
            gauge, verdict = reading.gauge, None
            against = "Straightedge" if gauge.kind == "straightedge" else "Reference"
            figures = self._section(reading.section, 0.55, against) if reading.section else []
            ends = [listings.position(end, findings) for end in reading.ends]
            start, end = (f"({'; '.join(filter(None, (each.text, each.below)))})" for each in ends)
            about = "It has no limit, and does not count in the verdict."
            if gauge.limit_mm is not None:
                judged = judge_gauge(reading, findings.unit)
                unsigned = any(gauge not in (each.gauges or ()) for each in findings.record.signed[-1:])
                verdict = Cell(judged.outcome.capitalize(), judged.outcome, "not signed" * unsigned)
                about = f"Its limit is {as_limit(gauge.limit_mm, findings.unit)}. {judged.reason}"
            words = reading.words(findings.unit)
            cards.append(
                Card(gauge.title(number), words, verdict, f"From {start} to {end}. {about}", figures)
            )
        return [Heading("Gauges"), *cards] if cards else []

    def details(self, progress: Progress) -> list[Block]:
        about = (
            "Blue is below the reference, red above it, and yellow outlines a suspect. Sections pass through "
            "the deepest point, with heights "
            f"exaggerated{' and the form taken out' if self._findings.record.without_form else ''}."
        )
        if left_out := len(self._open) - len(self.pictured):
            about += f" The tables list {counted(left_out, 'other')}, after these failed and deep ones."
        cards = []
        for done, item in enumerate(sorted(self.pictured, key=lambda item: item.number)):
            progress("Drawing defects", 0.5 + 0.45 * done / len(self.pictured))
            cards.append(self._card(item))
        title = "What fails or is in doubt" if self._findings.tolerances.are_set else "The deepest defects"
        return [Heading(title, about), *cards] if cards else []

    def _card(self, item: Item) -> Card:
        findings, points, unit = self._findings, self._scan.points, self._findings.unit
        close_up = pictures.close_up(points, findings.result, item.defect or item, findings.marks)
        figures = [self._drawing.picture(close_up, f"Deviation about number {item.label}", 0.2)]
        if defect := item.defect:
            sizes, symbol = wording.measures(defect, unit), shown_unit(unit)[0]
            size = f"{sizes['depth']} {symbol} {'high' if defect.kind == 'bump' else 'deep'}"
            size += f", {sizes['length']} × {sizes['width']} {symbol}"
            if place := findings.on_pipe.get(item.number):
                figures += self._section(defect.section, 0.39)
                figures += self._drawing.section(place.profile, 0.39, ALONG_THE_AXIS)
            else:
                figures += self._section(defect.section, 0.5)
        else:
            size = f"stands out by {with_unit(item.depth, unit)}"
            across = section_across(points, findings.result, item.indices, item.position)
            figures += self._section(across, 0.5)
        title, verdict = (
            f"{(item.kind or item.state).capitalize()} {item.label}",
            listings.verdict_of(item, findings),
        )
        return Card(title, size, verdict, item.reason, figures, listings.anchor(item.number))

    def _section(self, cut: Section, share: float, against: str = "Reference") -> list[Figure]:
        level = self._findings.record.without_form and np.isfinite(cut.reference).any()
        return self._drawing.section(without_form(cut) if level else cut, share, against=against)
