"""A gauge that a person has laid on the part."""

from typing import Literal

from pydantic import Field

from rakelight.core.settings import Checked

GaugeKind = Literal["straightedge", "section", "distance"]


class Gauge(Checked):
    """Laid between two points of the scan."""

    kind: GaugeKind
    start: int
    end: int
    reported: bool = True
    limit_mm: float | None = Field(None, ge=0)
    """A gauge that reads more fails the part."""

    def title(self, number: int) -> str:
        return f"{self.kind.capitalize()} {number}"
