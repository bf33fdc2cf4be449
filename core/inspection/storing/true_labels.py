"""True labels that a person has edited, as an inspection keeps them."""

from typing import Self

import numpy as np
from pydantic import field_validator

from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.settings import Checked
from rakelight.core.support.arrays import Ints


class TrueLabels(Checked):
    """Every point that is in neither set is sound."""

    sha256: str
    """Of the scan whose points they name."""
    defects: str
    unscored: str

    @classmethod
    def of(cls, labels: Ints, sha256: str) -> Self:
        defects, unscored = (PointSet.of(mask).as_text() for mask in (labels > 0, labels < 0))
        return cls(sha256=sha256, defects=defects, unscored=unscored)

    def labels(self, count: int) -> Ints:
        defects, unscored = (PointSet.from_text(text).mask(count) for text in (self.defects, self.unscored))
        return np.select([defects, unscored], [1, -1], 0).astype(np.int8)

    @field_validator("defects", "unscored")
    @classmethod
    def _readable(cls, text: str) -> str:
        PointSet.from_text(text)
        return text
