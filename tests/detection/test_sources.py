"""Each estimate alone."""

import numpy as np
import pytest

from rakelight.core.estimates.estimate import Source
from rakelight.core.estimates.regions import regions_of
from rakelight.core.estimates.spans.scales import fit_scales
from rakelight.core.estimates.spans.spanning import smooth_source
from rakelight.core.estimates.twins.part import Part
from rakelight.core.estimates.twins.slides import motions_of_twists, whole_slides
from rakelight.core.estimates.twins.symmetries import proposals, symmetries
from rakelight.core.estimates.twins.voting import Marks, chosen, vote
from rakelight.core.progress import silent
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
    twins = vote(part, chosen(part, motions), Marks(none, none * 1.0))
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
