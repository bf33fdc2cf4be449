"""Point-wise metrics. A true label is 1 for a defect, 0 for sound surface, and -1 where nothing is scored."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from rakelight.core.support.arrays import Array, Bools, Ints

METRICS = ("FOR", "Miss rate", "FPR", "BA", "DICE")


@dataclass(frozen=True)
class Confusion:
    """Counts of points, which add up over scans. A metric whose denominator is zero is None."""

    hits: int = 0
    false_alarms: int = 0
    misses: int = 0
    sound: int = 0

    @classmethod
    def of(cls, labels: Bools, truth: Ints) -> Self:
        """A defect on surface that was not assessed counts as missed."""
        defect, sound = truth > 0, truth == 0
        hits, alarms, defects, sounds = (
            int(np.count_nonzero(mask)) for mask in (labels & defect, labels & sound, defect, sound)
        )
        return cls(hits, alarms, defects - hits, sounds - alarms)

    def __add__(self, other: Self) -> "Confusion":
        return Confusion(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def false_omission_rate(self) -> float | None:
        """FOR = FN / (FN + TN)."""
        return _share(self.misses, self.sound)

    @property
    def miss_rate(self) -> float | None:
        """FN / (FN + TP)."""
        return _share(self.misses, self.hits)

    @property
    def false_positive_rate(self) -> float | None:
        """FPR = FP / (FP + TN)."""
        return _share(self.false_alarms, self.sound)

    @property
    def balanced_accuracy(self) -> float | None:
        """BA = 1 − (miss rate + FPR) / 2."""
        if self.miss_rate is None or self.false_positive_rate is None:
            return None
        return 1 - (self.miss_rate + self.false_positive_rate) / 2

    @property
    def dice(self) -> float | None:
        """DICE = 2 TP / (2 TP + FP + FN)."""
        return _share(2 * self.hits, self.false_alarms + self.misses)

    def metrics(self) -> dict[str, float | None]:
        """By the names in `METRICS`."""
        rates = self.false_omission_rate, self.miss_rate, self.false_positive_rate
        return dict(zip(METRICS, (*rates, self.balanced_accuracy, self.dice), strict=True))


def auroc(scores: Array, truth: Ints) -> float | None:
    """P(a defect scores above sound surface) + P(they tie) / 2, or None unless there are both."""
    from sklearn.metrics import roc_auc_score  # The window counts points before it has loaded scikit-learn.

    if not ((truth > 0).any() and (truth == 0).any()):
        return None
    return float(roc_auc_score(truth[truth >= 0] > 0, scores[truth >= 0]))


def unscored(truth: Ints, points: Bools) -> Ints:
    """`truth` with some points, such as excluded ones, left out of every metric."""
    return np.where(points, -1, truth)


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
