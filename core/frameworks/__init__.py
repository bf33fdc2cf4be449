"""The three ways to tell anomalous points from sound ones, behind one interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from rakelight.core.settings import Settings

if TYPE_CHECKING:
    from rakelight.core.frameworks.base import Framework

_CLASSES = {
    "decomposition": "Decomposition",
    "latent": "Latent",
    "local": "Local",
    "pointsgrade": "PointSgrade",
}


def framework_for(settings: Settings) -> "type[Framework]":
    """Its module is imported on first use."""
    published = settings.framework == "decomposition" and settings.solver == "pointsgrade"
    name = settings.solver if published else settings.framework
    framework: type[Framework] = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])
    return framework
