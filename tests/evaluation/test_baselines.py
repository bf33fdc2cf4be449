"""The trained baselines of the benchmarks must work, or beating them means nothing."""

from dataclasses import replace

import numpy as np
import pytest

from rakelight.core.evaluation.metrics import auroc
from rakelight.core.samples import LABEL_FIELD, sample
from tests.benchmarks.btf import btf, outward_normals
from tests.benchmarks.memory_bank import farthest_first

POINTS = 3000
DEEPER = 5
"""The samples' defects turn normals by less than one of FPFH's published bins."""


@pytest.fixture(params=["btf", "cpmf"])
def train(request):
    if request.param == "btf":
        return btf
    pytest.importorskip("timm", reason="needs the extra baselines")
    from tests.benchmarks.cpmf import cpmf

    return cpmf


@pytest.mark.parametrize("part", ["panel", "casting"])
def test_steep_damage_is_found_and_a_good_part_is_not_flagged(train, part):
    judge = train([sample(part, POINTS, seed, defects=False) for seed in range(1, 6)])
    good, damaged = sample(part, POINTS, defects=False), sample(part, POINTS)
    labels, scores = judge(replace(good, points=good.points + DEEPER * (damaged.points - good.points)))
    truth = damaged.fields[LABEL_FIELD]
    assert auroc(scores, truth) > 0.95
    assert labels[truth > 0].mean() > 0.9
    assert judge(good)[0].mean() < 0.05


def test_the_bank_keeps_a_rare_feature():
    rows = np.random.default_rng(0).normal(size=(1000, 4))
    rows[617] += 10
    assert 617 in farthest_first(rows, 5)


@pytest.mark.parametrize("side", [1, -1])
def test_normals_face_the_scanner_whichever_side_is_convex(side):
    scan = replace(sample("panel", POINTS), viewpoint=np.array([0, 0, 600.0 * side, 1]))
    assert (side * outward_normals(scan)[:, 2] > 0).all()
