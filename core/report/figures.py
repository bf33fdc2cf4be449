"""Pictures, maps and plots as SVG, which both formats of the report show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rakelight.core.defects.defect import Section
from rakelight.core.inspection.numbers import plain, shown_unit
from rakelight.core.report import pictures
from rakelight.core.report.blocks import Figure
from rakelight.core.report.maps import MapPicture
from rakelight.core.report.plots import section_plot
from rakelight.core.report.rendering import templates


def svg(macro: str, *arguments: Any, **named: Any) -> str:
    """By one of the macros of figures.html."""
    return str(getattr(templates().get_template("figures.html").module, macro)(*arguments, **named)).strip()


def swatch(*names: str) -> list[str]:
    return ["#{:02x}{:02x}{:02x}".format(*pictures.COLOURS[name]) for name in names]


@dataclass(frozen=True)
class Drawing:
    """Makes the figures of one part."""

    unit: str | None
    tones: Mapping[int, str]
    """How each number is coloured: by its outcome, or as a "suspect"."""

    def picture(self, view: pictures.Picture, text: str, share: float) -> Figure:
        symbol, factor = shown_unit(self.unit)
        bar = f"{plain(view.bar * factor, 6)} {symbol}"
        return Figure(svg("picture", view, text, bar, self.tones, pictures.BADGE), share)

    def flat(self, picture: MapPicture) -> Figure:
        return Figure(svg("flat", picture, self.tones), 1)

    def section(
        self, cut: Section, share: float, caption: str = "Distance and height", against: str = "Reference"
    ) -> list[Figure]:
        """None if it has too few points to draw."""
        symbol, factor = shown_unit(self.unit)
        plot = section_plot(cut, factor)
        return [Figure(svg("section", plot, f"{caption} in {symbol}", against), share)] if plot else []
