"""Each source of the reference alone, and the rule that combines them."""

import numpy as np
import pytest

from rakelight.core.progress import silent
from rakelight.core.references.combining import overruled
from rakelight.core.references.estimate import Estimate, Source
from rakelight.core.references.regions import regions_of
from rakelight.core.references.repeats.part import Part
from rakelight.core.references.repeats.slides import motions_of_twists, whole_slides
from rakelight.core.references.repeats.symmetries import proposals, symmetries
from rakelight.core.references.repeats.voting import Marks, chosen, vote
from rakelight.core.references.smooth.scales import fit_scales
from rakelight.core.references.smooth.source import smooth_source
from rakelight.core.samples import sample
from rakelight.core.surface.building import build_surface
from tests.detection import shapes
from tests.detection.shapes import NOISE, dent, scanned


def part_of(points):
    surface = build_surface(points)
    return Part(surface, fit_scales(surface, silent))


def errors(surface, estimate, moved):
    """At the sites that moved, in noise deviations."""
    truth = np.abs(moved[surface.row_of_site])
    return (np.abs(estimate.offset) * surface.frame.scale - truth)[truth > 3 * NOISE] / NOISE


def test_a_span_recovers_a_free_form_under_a_dent():
    points, moved = scanned(shapes.saddle, ((3, 4, 0), dent(8, 0.6)))
    surface = build_surface(points)
    estimate = smooth_source(surface, fit_scales(surface, silent), silent).estimate
    assert (estimate.source[moved[surface.row_of_site] < -0.1] == Source.SPAN).all()
    assert abs(errors(surface, estimate, moved).mean()) < 1
    assert regions_of(surface, estimate).significant.sum() == 1


def test_a_slide_recovers_a_torus_under_a_dent_as_wide_as_its_tube():
    points, moved = scanned(shapes.torus, ((30, 0, 14), dent(12, 1.0)))
    part = part_of(points)
    (motions,) = whole_slides(part)
    none = np.zeros(len(part.surface.sites), np.int32)
    twins = vote(part, motions, chosen(part, motions), Marks(none, none * 1.0))
    assert twins.estimate.known.mean() > 0.98
    assert abs(np.median(errors(part.surface, twins.estimate, moved))) < 1


def test_a_turn_at_any_rate_gives_a_finite_motion():
    twists = np.zeros((7, 6))
    twists[:, 0] = np.geomspace(1, 1e9, 7)
    assert np.isfinite(motions_of_twists(twists, np.ones(3))).all()


def test_the_steps_of_a_gear_are_whole_teeth():
    part = part_of(sample("gear", 40_000, defects=False).points)
    turns = symmetries(part, proposals(part), np.zeros(len(part.surface.sites), np.int32))[:, :3, :3]
    turns = turns[np.linalg.det(turns) > 0]
    teeth = np.arccos(np.clip((np.trace(turns, axis1=1, axis2=2) - 1) / 2, -1, 1)) * 24 / (2 * np.pi)
    assert len(teeth) >= 4
    assert teeth == pytest.approx(np.round(teeth), abs=0.02)


def test_twins_overrule_a_span_but_patches_overrule_nothing():
    points, _ = scanned(shapes.plate, count=5000)
    surface = build_surface(points)
    ones, spot = np.ones(len(surface.sites)), np.linalg.norm(points[surface.row_of_site], axis=1) < 10

    def estimate(source, depth, sigma):
        return Estimate.of(source, depth * spot, surface.normals, sigma * ones, 3 * sigma * ones)

    rivet = overruled(surface, estimate(Source.SPAN, 1, 0.01), estimate(Source.TWINS, 0, 0.02))
    wide = overruled(surface, estimate(Source.PATCHES, 0, 0.001), estimate(Source.TWINS, 1, 0.02))
    assert not rivet.offset.any()
    assert np.array_equal(wide.offset, spot)
