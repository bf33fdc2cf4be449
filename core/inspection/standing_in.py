"""The name under which `nominal_source` knows `pipeline.standing_in`."""

from rakelight.core.pipeline.standing_in import standing_in

__all__ = ["standing_in"]
