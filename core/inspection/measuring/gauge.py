"""A gauge that a person has laid on the part."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rakelight.core.settings import Checked

GaugeKind = Literal["straightedge", "section", "distance", "pin"]


class Gauge(Checked):
    """Laid between two points of the scan. A pin reads the deviation at one, which is both its ends."""

    kind: GaugeKind
    start: int
    end: int
    reported: bool = True
    limit_mm: float | None = Field(None, ge=0)
    """A gauge that reads more fails the part."""
    lower_limit_mm: float | None = Field(None, ge=0)
    """So does one that reads less."""
    nominal_mm: float | None = Field(None, ge=0)
    """What the drawing gives for a distance."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.limit_mm is not None and (self.lower_limit_mm or 0) > self.limit_mm:
            raise ValueError("The lower limit is above the upper limit")
        return self

    @property
    def has_limit(self) -> bool:
        return (self.limit_mm, self.lower_limit_mm) != (None, None)

    def title(self, number: int) -> str:
        return f"{self.kind.capitalize()} {number}"
