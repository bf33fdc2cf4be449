"""Pictures, maps and plots as SVG, which both formats of the report show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.inspection.measuring.colours import ColourScale
from rakelight.core.inspection.numbers import plain, shown_unit, signed
from rakelight.core.report import pictures
from rakelight.core.report.blocks import Figure
from rakelight.core.report.maps import MapPicture
from rakelight.core.report.plots import section_plot
from rakelight.core.report.rendering import templates

SCALE_STEPS = 200


def svg(macro: str, *arguments: Any, **named: Any) -> str:
    """By one of the macros of figures.html."""
    return str(getattr(templates().get_template("figures.html").module, macro)(*arguments, **named)).strip()


def swatch(name: str) -> str:
    return _hex(pictures.COLOURS[name])


def _hex(colour: Iterable[float]) -> str:
    return "#" + bytes(map(round, colour)).hex()


@dataclass(frozen=True)
class Drawing:
    """Makes the figures of one part."""

    unit: str | None
    tones: Mapping[int, str]
    """How each number is coloured: by its outcome, or as "suspect" or "dismissed"."""
    pins: Mapping[int, str]
    """What stands in place of some numbers."""

    def picture(self, view: pictures.Picture, text: str, share: float) -> Figure:
        symbol, factor = shown_unit(self.unit)
        bar = f"{plain(view.bar * factor, 6)} {symbol}"
        return Figure(svg("picture", view, text, bar, self.tones, self.pins, pictures.BADGE), share)

    def scale(self, colours: ColourScale) -> Figure:
        symbol, factor = shown_unit(self.unit)
        steps = colours.reach * (2 * (np.arange(SCALE_STEPS) + 0.5) / SCALE_STEPS - 1)
        shades = [_hex(each) for each in pictures.deviation_colours(colours.levels(steps))]
        ticks = [((1 + at / colours.reach) / 2, signed(at * factor)) for at in colours.ticks]
        return Figure(svg("scale", shades, ticks, symbol, bool(colours.band)), 1)

    def flat(self, picture: MapPicture) -> Figure:
        return Figure(svg("flat", picture, self.tones), 1)

    def section(
        self, cut: Section, share: float, caption: str = "Distance and height", against: str = "Reference"
    ) -> list[Figure]:
        """None if it has too few points to draw."""
        symbol, factor = shown_unit(self.unit)
        plot = section_plot(cut, factor)
        return [Figure(svg("section", plot, f"{caption} in {symbol}", against), share)] if plot else []
