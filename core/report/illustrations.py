"""The parts of a report that show the scan: overviews, the depth map, gauges and close-ups."""

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.judging.gauge_verdicts import judge_gauge
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.maps.flat_map import flat_map
from rakelight.core.inspection.maps.sections import turns_a_corner, without_form
from rakelight.core.inspection.measuring.colours import ColourScale
from rakelight.core.inspection.measuring.pipe import axial_profile
from rakelight.core.inspection.measuring.readings import Reading, read_gauge
from rakelight.core.inspection.numbers import counted, shown_unit, with_unit
from rakelight.core.progress import Progress
from rakelight.core.report import listings, pictures, wording
from rakelight.core.report.blocks import Block, Card, Cell, Figure, Figures, Heading
from rakelight.core.report.figures import Drawing, swatch
from rakelight.core.report.maps import map_picture
from rakelight.core.scan import Scan

MOST_NUMBERED = 60
"""On the pictures of the whole part, which more would bury."""
MOST_SUSPECTS = 3
"""That are pictured. Most are features of the design, which the overview shows well enough."""
PAIRED = 0.75
"""Of the page's width. Narrower views are shrunk to stand side by side."""
TALLEST = 800
"""In pixels: what is left of the first page for wide views."""
FEWEST_PLACES = 5
"""That show the shape of a mark's section."""
ALONG_THE_AXIS = "Greatest depth along the axis,"


class Illustrations:
    def __init__(self, scan: Scan, findings: Findings, most_pictured: int) -> None:
        self.readings = {
            number: findings.readings.get(number) or read_gauge(gauge, scan.points, findings.result)
            for number, gauge in enumerate(findings.record.gauges, 1)
            if gauge.reported or number in findings.readings
        }
        scan, findings = findings.in_detail(scan)
        self._scan, self._findings = scan, findings
        listed = sorted(
            (item for item in findings.items if item.state != "design"),
            key=lambda item: (
                item.state == "dismissed",
                item.outcome != "fail",
                item.outcome == "pass",
                not item.is_defect,
                -item.depth,
            ),
        )
        self._listed, self._numbered = listed, listed[:MOST_NUMBERED]
        self._open = [item for item in listed if item.outcome != "pass" and (item.outcome or item.is_defect)]
        surplus = [item for item in self._open if not item.is_defect][MOST_SUSPECTS:]
        self.pictured = [item for item in self._open if item not in surplus][:most_pictured]
        """The first of what fails or is in doubt. Without limits, that is any defect."""
        tones = {item.number: item.outcome or "" if item.is_defect else item.state for item in listed}
        self._pins = {number: each for number, each in self.readings.items() if each.gauge.kind == "pin"}
        flags = {
            -number: f"{number}: {each.figure(findings.unit).split(' ±')[0]}"
            for number, each in self._pins.items()
        }
        self._drawing = Drawing(findings.unit, tones, flags)

    def _views(self, items: list[Item], scale: ColourScale | None = None) -> tuple[list[Figure], set[int]]:
        """With the numbers that they show."""
        scan, result = self._scan, self._findings.result
        front = pictures.square_on(scan, result)
        views = pictures.overviews(scan.points, result, self._findings.excluded, items, front, scale)
        shrunk = min(1, TALLEST / sum(view.frame.height for view in views))
        figures = []
        for number, view in enumerate(views, 1):
            share = view.frame.width / pictures.OVERVIEW[0]
            if len(views) > 1:
                share = 0.5 if share * shrunk < PAIRED else share * shrunk
            figures.append(self._drawing.picture(view, f"View {number} of the part", share))
        return figures, {marker.number for view in views for marker in view.markers}

    def overview(self) -> list[Block]:
        findings, result = self._findings, self._findings.result
        figures, seen = self._views(self._numbered)
        unseen = sum(item.number not in seen for item in self._listed)
        present = {
            ("sound", "Sound"): True,
            ("defect", "Defect"): True,
            ("suspect", "Suspect"): result.suspects,
            ("unassessed", "Not assessed"): True,
            ("design", "Taken as design"): result.features,
            ("gap", "Edge of missing data"): result.gaps,
            ("cleared", "Cleared by the inspector"): result.manual is not None and result.manual.any(),
            ("excluded", "Excluded"): findings.excluded.any(),
        }
        key = {title: swatch(name) for (name, title), shown in present.items() if shown}
        return [Figures(figures, key, f"Only in the tables: {counted(unseen, 'mark')}." * bool(unseen))]

    def deviations(self) -> list[Block]:
        """On the part, if it has a nominal or pins. A pipe is unrolled, and a sheet mapped flat."""
        findings, figures, caption = self._findings, list[Figure](), ""
        if findings.result.fit or self._pins:
            figures = self._views([self._flag(*pin) for pin in self._pins.items()], findings.colours)[0]
        if findings.pipe or not figures:
            flat, caption = self._flat()
            figures += flat
        if not figures:
            return []
        key = {"Not assessed": swatch("unassessed")}
        if findings.result.suspects:
            key["Outline of a suspect"] = swatch("suspect")
        title = f"Deviation from {fit.title}" if (fit := findings.result.fit) else "Deviation"
        return [Heading(title), Figures([*figures, self._drawing.scale(findings.colours)], key, caption)]

    def _flag(self, number: int, pin: Reading) -> Item:
        """A pin as something that the views seek out. Its number is negative, so that it is no mark's."""
        row = np.linalg.norm(self._scan.points - pin.ends[0], axis=1).argmin()
        normal = self._findings.result.normals[row]
        return Item(
            -number, "design", np.array([row]), pin.ends[0], normal if normal.any() else np.eye(3)[2], 0, 0
        )

    def _flat(self) -> tuple[list[Figure], str]:
        """With a caption. Nobody could tell which side of a solid is which, so that has none."""
        findings, points, unit = self._findings, self._scan.points, self._findings.unit
        if (flat := flat_map(points, findings)).sides > 1:
            return [], ""
        symbol, factor = shown_unit(unit)
        figures = [self._drawing.flat(map_picture(flat, findings, self._numbered, factor))]
        caption = f"Seen square-on. Positions are in {symbol}."
        if pipe := findings.pipe:
            figures += self._drawing.section(
                axial_profile(points, pipe, findings.result), 0.6, ALONG_THE_AXIS
            )
            caption = (
                f"Unrolled from a diameter of {with_unit(2 * pipe.radius, unit, 3)}: "
                f"{symbol} along the axis, and the clock position looking along it."
            )
        return figures, caption

    def gauges(self) -> list[Block]:
        findings, cards = self._findings, list[Block]()
        for number, reading in self.readings.items():
            gauge, verdict = reading.gauge, None
            against = "Straightedge" if gauge.kind == "straightedge" else "Reference"
            figures = self._section(reading.section, 0.55, against, mark=False) if reading.section else []
            ends = [listings.position(end, findings) for end in reading.ends]
            start, end = (f"({'; '.join(filter(None, (each.text, each.below)))})" for each in ends)
            about = "It has no limit, and does not count in the verdict."
            if gauge.has_limit:
                judged = judge_gauge(reading, findings.unit)
                unsigned = any(gauge not in (each.gauges or ()) for each in findings.record.signed[-1:])
                verdict = Cell(judged.outcome.capitalize(), judged.outcome, "not signed" * unsigned)
                about = f"Limit: {wording.gauge_limits(gauge, findings.unit)}. {judged.reason}"
            words = reading.words(findings.unit)
            where = f"At {start}" if gauge.kind == "pin" else f"From {start} to {end}"
            cards.append(Card(gauge.title(number), words, verdict, f"{where}. {about}", figures))
        return [Heading("Gauges"), *cards] if cards else []

    def details(self, progress: Progress) -> list[Block]:
        about = "Blue is missing material, and red is excess. Sections pass through the deepest point."
        if left_out := len(self._open) - len(self.pictured):
            about += f" The tables list {counted(left_out, 'more mark')}."
        cards = []
        for done, item in enumerate(sorted(self.pictured, key=lambda item: item.number)):
            progress("Drawing defects", 0.5 + 0.45 * done / len(self.pictured))
            cards.append(self._card(item))
        title = (
            "Marks that fail or are in doubt" if self._findings.tolerances.are_set else "The deepest defects"
        )
        return [Heading(title, about), *cards] if cards else []

    def _card(self, item: Item) -> Card:
        findings, points, unit = self._findings, self._scan.points, self._findings.unit
        close_up = pictures.close_up(points, findings.result, item.defect or item, findings.marks)
        figures = [self._drawing.picture(close_up, f"Deviation about number {item.label}", 0.2)]
        size = f"stands out by {with_unit(item.depth, unit)}"
        if defect := item.defect:
            sizes, symbol = wording.measures(defect, unit), shown_unit(unit)[0]
            size = f"{'height' if defect.kind == 'bump' else 'depth'} {sizes['depth']}"
            size += f" {symbol}" * sizes["depth"][-1].isdigit()
            size += f", {sizes['length']} × {sizes['width']} {symbol}"
            place = findings.on_pipe.get(item.number)
            figures += self._section(defect.section, 0.39 if place else 0.5)
            figures += self._drawing.section(place.profile, 0.39, ALONG_THE_AXIS) if place else []
        verdict = listings.verdict_of(item, findings)
        return Card(wording.named(item), size, verdict, item.reason, figures, listings.anchor(item.number))

    def _section(
        self, cut: Section, share: float, against: str = "Reference", mark: bool = True
    ) -> list[Figure]:
        """That of a `mark` at an edge is unrolled or, if it has no reference to unroll, left out."""
        cornered, known = mark and turns_a_corner(cut), np.isfinite(cut.reference)
        scanned = np.isfinite(cut.scan)
        if (mark and scanned.sum() < FEWEST_PLACES) or (cornered and not known[scanned].all()):
            return []
        if known.any() and (cornered or self._findings.record.without_form):
            return self._drawing.section(without_form(cut), share, "Distance and deviation", against)
        return self._drawing.section(cut, share, against=against)
