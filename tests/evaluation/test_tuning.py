import numpy as np
import pytest

from rakelight.core import Inspector, RakelightError, Settings, detect
from rakelight.core.evaluation.compare import compare
from rakelight.core.evaluation.metrics import Confusion
from rakelight.core.evaluation.tuning import Grid, flagged_share, grid_search, lam_for_share
from rakelight.core.progress import Cancelled
from rakelight.core.samples import sample
from rakelight.core.settings import FRAMEWORKS

SCAN = sample(points=12_000)
TRUTH = SCAN.fields["true_label"]


@pytest.fixture(scope="module")
def inspector():
    return Inspector(SCAN)


@pytest.mark.parametrize("lam", [4, 12])
def test_bisection_finds_a_share_that_some_lambda_gives(inspector, lam):
    wanted = flagged_share(inspector.run(lam=lam))
    found = lam_for_share(inspector, wanted)
    assert flagged_share(found) == pytest.approx(wanted, rel=0.01)
    assert np.array_equal(detect(SCAN, lam=found.settings.lam).labels, found.labels)


@pytest.mark.parametrize("share", [0, 1, -0.1, float("nan")])
def test_an_impossible_share_is_refused(inspector, share):
    with pytest.raises(RakelightError, match="between 0% and 100%"):
        lam_for_share(inspector, share)


def test_grid_search_recovers_the_settings_that_made_the_labels(inspector):
    k = inspector.run().automatic.k
    made_with = Settings(lam=12, k=k, smoothness=1)
    truth = inspector.run(made_with).labels.astype(int)
    done = []
    grid = Grid([3, 12, 40], [k // 64, k], [1])
    trials = grid_search(inspector, truth, grid=grid, progress=lambda _, share: done.append(share))
    assert len(trials) == 6
    assert (trials[0].settings, trials[0].confusion.dice) == (made_with, 1)
    assert trials[-1].confusion.dice < 1
    assert done == sorted(done)


def test_the_default_grid_starts_at_the_automatic_values_and_stays_in_range():
    grid = Grid.around(Settings(lam=150.123456, k=10, smoothness=0.02))
    assert (grid.lam[0], grid.k[0], grid.smoothness[0]) == (150.123456, 10, 0.02)
    assert (max(grid.lam), list(grid.k), min(grid.smoothness)) == (200, [10, 8, 20, 40], 0.01)


def test_grid_search_needs_a_defect(inspector):
    with pytest.raises(RakelightError, match="no defect"):
        grid_search(inspector, np.zeros(len(SCAN), int))


def test_a_cancelled_search_leaves_the_inspector_sound(inspector):
    def cancel(stage, done):
        if done > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        grid_search(inspector, TRUTH, progress=cancel)
    assert np.array_equal(inspector.run().labels, detect(SCAN).labels)


def test_compare_runs_each_framework_with_its_own_sliders():
    rows = compare(SCAN, TRUTH, Settings(lam=200))
    assert [row.framework for row in rows] == list(FRAMEWORKS)
    for row in rows:
        alone = detect(SCAN, framework=row.framework)
        assert (row.flagged, row.defects) == (alone.labels.sum(), len(alone.defects))
        assert row.confusion == Confusion.of(alone.labels, TRUTH)


def test_excluded_points_are_not_scored():
    excluded = SCAN.points[:, 0] > 30
    [trial] = grid_search(Inspector(SCAN, excluded), TRUTH, grid=Grid([10], [500], [1]))
    for counts in (trial.confusion, compare(SCAN, TRUTH, excluded=excluded)[0].confusion):
        assert counts.hits + counts.misses == np.count_nonzero(TRUTH[~excluded] == 1)
