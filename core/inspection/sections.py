"""Sections as they are shown."""

from rakelight.core.defects.defect import Section


def without_form(section: Section) -> Section:
    """Heights above the reference, so that the curve of the part does not swamp them."""
    reference = section.reference
    twins = tuple(twin - reference for twin in section.twins)
    return Section(section.distance, section.scan - reference, 0 * reference, twins)
