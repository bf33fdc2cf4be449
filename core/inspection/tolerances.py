"""What a part may have and still pass."""

from typing import Any, get_args

from pydantic import Field

from rakelight.core.defects.defect import Kind
from rakelight.core.inspection.numbers import limit_unit
from rakelight.core.settings import Checked

KINDS: tuple[Kind, ...] = get_args(Kind)


def _limit(title: str, description: str) -> Any:
    return Field(None, ge=0, title=title, description=description)


class Limits(Checked):
    """On one defect. None is not checked. Lengths are in millimetres, whatever the scan's unit."""

    max_depth_mm: float | None = _limit("Maximum depth", "A deeper or higher defect fails.")
    max_length_mm: float | None = _limit("Maximum length", "A longer defect fails.")
    max_area_mm2: float | None = _limit("Maximum area", "A defect with a larger area fails.")
    min_width_to_depth: float | None = _limit("Minimum width/depth", "A sharper defect fails.")

    @property
    def limits_size(self) -> bool:
        return (self.max_depth_mm, self.max_length_mm, self.max_area_mm2) != (None, None, None)

    @property
    def stated(self) -> dict[str, float]:
        return self.model_dump(include=set(Limits.model_fields), exclude_none=True)


def _of_kind(kind: str) -> Any:
    return Field(None, description=f"Limits for a {kind}, such as {{ max_depth_mm = 0.5 }}.")


class Tolerances(Limits):
    """The limits of every defect, those that replace them for one kind, and those of the part."""

    min_dent_distance_mm: float | None = _limit(
        "Minimum distance between dents", "Dents with nearer edges fail."
    )
    max_count: int | None = _limit("Maximum number of defects", "A part with more defects fails.")
    report_from_depth_mm: float | None = _limit(
        "Ignore if shallower than", "Shallower marks are not defects."
    )
    report_from_length_mm: float | None = _limit("Ignore if shorter than", "Shorter marks are not defects.")
    # Sharp edges may not be assessable, and take up to 15% of an ordinary machined part.
    min_assessed_percent: float = Field(
        85,
        gt=0,
        le=100,
        title="Minimum coverage",
        description="A part passes only if a fault would show on this much of the included surface.",
    )
    dent: Limits | None = _of_kind("dent")
    bump: Limits | None = _of_kind("bump")
    pit: Limits | None = _of_kind("pit")
    scratch: Limits | None = _of_kind("scratch")

    def for_kind(self, kind: str) -> Limits:
        own: Limits | None = getattr(self, kind, None)
        return Limits.model_construct(None, **self.stated | (own.stated if own else {}))

    @property
    def every_kind(self) -> list[Limits]:
        return [self.for_kind(kind) for kind in KINDS]

    @property
    def ignores_small(self) -> bool:
        return bool(self.report_from_depth_mm or self.report_from_length_mm)

    @property
    def need_a_unit(self) -> bool:
        sized = any(limits.limits_size for limits in self.every_kind)
        return sized or self.ignores_small or self.min_dent_distance_mm is not None

    @property
    def beyond_depth(self) -> bool:
        """Whether a part could fail by anything but the depth of a defect."""
        others = any(limits.stated.keys() - {"max_depth_mm"} for limits in self.every_kind)
        return others or (self.max_count, self.min_dent_distance_mm) != (None, None)

    @property
    def are_set(self) -> bool:
        """Whether there is anything that a part could fail."""
        return self.beyond_depth or any(limits.stated for limits in self.every_kind)


def unit_of(name: str, unit: str | None = "mm") -> tuple[str, float]:
    """In which a tolerance is shown for a scan in `unit`, and how many of the stored unit make one of it."""
    stored = name.split("_")[-1]
    if stored in ("mm", "mm2"):
        return limit_unit(unit, 2 if stored == "mm2" else 1)
    return "%" if stored == "percent" else "", 1
