"""What a part may have and still pass."""

from typing import Any

from pydantic import Field

from rakelight.core.settings import Checked


def _limit(title: str, description: str) -> Any:
    return Field(None, ge=0, title=title, description=description)


class Tolerances(Checked):
    """A limit that is None is not checked. Lengths are in millimetres, whatever the scan's unit."""

    max_depth_mm: float | None = _limit("Largest depth", "A deeper or higher defect fails.")
    max_length_mm: float | None = _limit("Largest length", "A longer defect fails.")
    max_area_mm2: float | None = _limit("Largest area", "A defect with a larger area fails.")
    min_width_to_depth: float | None = _limit("Smallest width/depth", "A sharper defect fails.")
    max_count: int | None = _limit("Most defects", "A part with more defects fails.")
    report_from_depth_mm: float | None = _limit("Report from depth", "Shallower marks are not defects.")
    report_from_length_mm: float | None = _limit("Report from length", "Shorter marks are not defects.")
    # Designed edges cannot be assessed, and take up to 15% of an ordinary machined part.
    min_assessed_percent: float = Field(
        85,
        gt=0,
        le=100,
        title="Least assessed",
        description="A part passes only if this much of the included surface was assessed.",
    )

    @property
    def limits_size(self) -> bool:
        return (self.max_depth_mm, self.max_length_mm, self.max_area_mm2) != (None, None, None)

    @property
    def ignores_small(self) -> bool:
        return bool(self.report_from_depth_mm or self.report_from_length_mm)

    @property
    def are_set(self) -> bool:
        """Whether there is anything that a part could fail."""
        return self.limits_size or (self.min_width_to_depth, self.max_count) != (None, None)
