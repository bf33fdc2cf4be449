"""setuptools' build backend, but it compiles a wheel's kernels, so that its first answer need not wait."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.command.build_py import build_py

DETECTOR_NEEDS = ("joblib", "numba", "numpy", "platformdirs", "pydantic", "scikit-learn", "scipy")
ANY_PROCESSOR = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


def __getattr__(name: str) -> Any:
    return getattr(build_meta, name)


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    """An editable install compiles nothing, and so needs none of these."""
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    return [each for each in project["dependencies"] if each.partition(">")[0] in DETECTOR_NEEDS]


class WithKernels(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        built = Path(self.build_lib).resolve()
        folder = built / "rakelight/core/support/compiled"
        start = f"import sys; sys.path.insert(0, {str(built)!r}); from rakelight.core import warming"
        done = subprocess.run(
            [sys.executable, "-B", "-P", "-c", f"{start}; warming.warm()"],
            env=os.environ | ANY_PROCESSOR | {"NUMBA_CACHE_DIR": str(folder)},
        )
        if done.returncode:
            self.warn("The kernels could not be compiled, so they will be on first use.")
