"""What every framework promises."""

import numpy as np
import pytest

from rakelight.core import Inspector, RakelightError, Scan, Settings, detect
from rakelight.core.progress import Cancelled
from rakelight.core.settings import FRAMEWORKS, SLIDERS
from tests.detection import shapes
from tests.detection.shapes import dent, dice, pit, posed, scanned

pytestmark = pytest.mark.parametrize("framework", FRAMEWORKS)

DEFECTS = ((-18, 12, 0), dent(6, 0.45)), ((15, -10, 0), dent(5, -0.4)), ((-5, -22, 0), pit(2.2, 0.6))
POINTS, MOVED = scanned(shapes.saddle, *DEFECTS)
GRADED, _, RADII = shapes.graded()


@pytest.fixture(scope="module")
def inspector():
    return Inspector(POINTS)


@pytest.fixture(scope="module")
def graded():
    return Inspector(GRADED)


def at_both_ends(inspector, first, name):
    ends = SLIDERS[name].span(getattr(first.settings, name))
    return [inspector.run(first.settings, **{name: round(end) if name == "k" else end}) for end in ends]


def same(a, b):
    return np.array_equal(a.labels, b.labels) and np.array_equal(a.scores, b.scores)


def test_the_first_answer_finds_and_signs_the_defects(framework, inspector):
    result = inspector.run(framework=framework)
    assert dice(result.labels, MOVED) > (0.7 if framework == "local" else 0.95)
    assert sorted(defect.kind for defect in result.defects) == ["bump", "dent", "pit"]
    assert np.abs(result.deviation - MOVED)[result.assessed].max() < 7 * shapes.NOISE
    assert result.assessed.mean() > 0.95


def test_arrays_are_whole_consistent_and_read_only(framework, inspector):
    result = inspector.run(framework=framework)
    for array in (result.labels, result.scores, result.deviation, result.assessed, result.normals):
        assert len(array) == len(POINTS)
        assert np.isfinite(array).all()
        assert not array.flags.writeable
    assert result.assessed[result.labels].all()
    assert result.scores[result.labels].min() > result.scores[~result.labels].max()
    assert np.array_equal(result.defect_id > 0, result.labels)


def test_a_flawless_part_raises_no_alarm(framework):
    result = detect(scanned(shapes.saddle)[0], framework=framework)
    assert result.defects == ()
    assert result.assessed.mean() > 0.95


def test_a_higher_lam_flags_less_until_nothing_is_left(framework, inspector):
    top = inspector.max_lam(Settings(framework=framework))
    lams = np.geomspace(SLIDERS["lam"].low, top * 0.7, 6)
    counts = [inspector.run(framework=framework, lam=lam).labels.sum() for lam in lams]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > counts[-1] > 0
    assert not inspector.run(framework=framework, lam=top).labels.any()


@pytest.mark.parametrize("name", SLIDERS)
def test_each_slider_changes_labels_either_way_and_leaves_the_automatic_values(framework, graded, name):
    first = graded.run(framework=framework)
    for moved in at_both_ends(graded, first, name):
        assert np.sum(moved.labels != first.labels) > 0.02 * first.labels.sum()
        assert moved.automatic == first.settings


def test_a_higher_k_favours_wide_dents_over_narrow_ones(framework, graded):
    low, high = (each.labels for each in at_both_ends(graded, graded.run(framework=framework), "k"))
    narrow, wide = (
        high[np.equal(RADII, each)].mean() - low[np.equal(RADII, each)].mean() for each in (1.8, 11)
    )
    assert wide > narrow + 0.3


@pytest.mark.parametrize("name", SLIDERS)
def test_what_a_slider_hides_is_a_suspect_and_only_lam_claims_to_see_more(framework, graded, name):
    first = graded.run(framework=framework)
    for moved in at_both_ends(graded, first, name):
        noticed = moved.labels.copy()
        for suspect in moved.suspects:
            noticed[suspect.indices] = True
        for defect in graded.run().defects:
            assert noticed[defect.indices].any()
            assert not (moved.assessed & ~moved.labels)[defect.indices].mean() > 0.1
        assert name == "lam" or moved.facts.detectable_depth >= first.facts.detectable_depth


def test_the_answer_does_not_depend_on_what_ran_before(framework, inspector):
    for other in FRAMEWORKS:
        inspector.run(framework=other, lam=2, k=900, smoothness=3, flip=True)
    asked = Settings(framework=framework, lam=5, k=1500, smoothness=0.5)
    assert same(inspector.run(asked), detect(POINTS, asked))


@pytest.mark.parametrize(
    "change",
    [lambda p: p / 1000, posed, lambda p: p + np.array([5e5, 5e6, 0]), lambda p: p * (1, 1, -1)],
    ids=["metres", "turned", "far away", "mirrored"],
)
def test_unit_and_pose_do_not_matter(framework, inspector, change):
    first, moved = (
        inspector.run(framework=framework).labels,
        detect(change(POINTS), framework=framework).labels,
    )
    assert 2 * np.sum(first & moved) / (first.sum() + moved.sum()) > 0.93


def test_order_and_repeats_do_not_matter(framework, inspector):
    source = np.random.default_rng(0).permutation(2 * len(POINTS)) % len(POINTS)
    first = inspector.run(framework=framework).labels
    assert np.array_equal(detect(POINTS[source], framework=framework).labels, first[source])


def test_flip_swaps_dents_and_bumps_only(framework, inspector):
    first, flipped = (inspector.run(framework=framework, flip=flip) for flip in (False, True))
    assert same(first, flipped)
    assert np.array_equal(flipped.deviation, -first.deviation)
    assert sorted(defect.kind for defect in flipped.defects) == ["bump", "bump", "dent"]


def test_excluded_points_are_not_assessed_and_the_rest_is(framework):
    excluded = POINTS[:, 0] > 5
    result = Inspector(POINTS, excluded).run(framework=framework)
    assert not result.assessed[excluded].any()
    assert dice(result.labels[~excluded], MOVED[~excluded]) > 0.6
    assert all(POINTS[defect.indices, 0].max() <= 5 for defect in result.defects)


def test_defects_among_threads_are_never_called_sound(framework):
    points, moved = scanned(shapes.thread, ((15, 0, -25), dent(5, 0.3)), count=40_000)
    result = detect(points, framework=framework)
    assert (result.assessed & ~result.labels)[moved < -0.06].mean() < 0.1
    assert result.labels[moved == 0].mean() < 0.02


def test_a_run_can_be_cancelled_at_any_report_and_resumed(framework, inspector):
    shares, interrupted = [], Inspector(POINTS)
    Inspector(POINTS).run(framework=framework, progress=lambda stage, done: shares.append(done))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1
    for limit in (0, 0.3, 0.7):

        def cancel(stage, done, limit=limit):
            if done >= limit:
                raise Cancelled

        with pytest.raises(Cancelled):
            interrupted.run(framework=framework, progress=cancel)
    assert same(interrupted.run(framework=framework), inspector.run(framework=framework))


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (POINTS[:50], "only 50"),
        (np.tile(POINTS[:20], (50, 1)), "only 20"),
        (np.ones((500, 3)), "one place"),
        (np.outer(np.arange(500), [1, 2, 3]), "one line"),
        (np.r_[POINTS, [[np.nan, 0, 0]]], "finite"),
        (POINTS[:, :2], r"\(N, 3\)"),
    ],
)
def test_what_is_no_surface_is_refused_with_its_cause(framework, points, cause):
    with pytest.raises(RakelightError, match=cause):
        detect(points, framework=framework)


def test_a_drawn_mesh_is_refused(framework):
    turn = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    rims = np.concatenate([np.c_[np.cos(turn), np.sin(turn), np.full(300, z)] for z in (0, 3)])
    a, b = np.arange(300), np.roll(np.arange(300), -1)
    tube = Scan(rims, faces=np.r_[np.c_[a, b, a + 300], np.c_[b, b + 300, a + 300]])
    with pytest.raises(RakelightError, match="CAD"):
        detect(tube, framework=framework)


@pytest.mark.parametrize("seed", range(12))
def test_odd_clouds_get_an_answer_or_a_message(framework, seed):
    rng = np.random.default_rng(seed)
    count = int(rng.choice([200, 260, 700, 3000]))
    cloud = rng.normal(size=(count, 3)) * 10 ** rng.uniform(-3, 1, 3)
    odd = [cloud, np.round(cloud, 1), cloud**5, cloud + 50 * rng.integers(0, 3, (count, 3))][seed % 4]
    try:
        result = detect(odd, framework=framework, lam=rng.choice([0.5, 8]), k=rng.choice([8, 10**6]))
    except RakelightError:
        return
    assert np.isfinite(result.scores).all()
    assert np.isfinite(result.deviation).all()
    assert all(0 < size < np.inf for each in result.defects for size in (each.depth, each.width, each.area))


def test_the_floor_of_a_wide_hollow_is_never_called_sound(framework):
    points, moved = scanned(shapes.plate, ((0, 0, 0), pit(16, 1.0)))
    result = detect(points, framework=framework)
    assert not (result.assessed & ~result.labels)[moved < -0.5].any()
