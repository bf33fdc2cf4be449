"""Find surface defects in one 3D scan.

Names load on first use, so that the window can appear before SciPy and numba do.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rakelight.core.errors import RakelightError
    from rakelight.core.io import read, to_pyvista, write
    from rakelight.core.nominal.nominal import Nominal
    from rakelight.core.pipeline.inspector import Inspector, detect
    from rakelight.core.result import Result
    from rakelight.core.scan import Scan
    from rakelight.core.settings import Settings

__all__ = [
    "Inspector",
    "Nominal",
    "RakelightError",
    "Result",
    "Scan",
    "Settings",
    "detect",
    "read",
    "to_pyvista",
    "write",
]

_MODULES = {
    "Inspector": "pipeline.inspector",
    "Nominal": "nominal.nominal",
    "RakelightError": "errors",
    "Result": "result",
    "Scan": "scan",
    "Settings": "settings",
    "detect": "pipeline.inspector",
    "read": "io",
    "to_pyvista": "io",
    "write": "io",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
