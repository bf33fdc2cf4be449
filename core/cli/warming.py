"""Compiles the kernels ahead of their first use: python -m rakelight.core.cli.warming"""

from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.samples import sample
from rakelight.core.settings import FRAMEWORKS

POINTS = 15_000  # enough for a sample to reach every kernel


def warm() -> None:
    """Inspect a part with repeats in every framework, and then against a good one."""
    scan = sample("flange", POINTS)
    inspector = Inspector(scan)
    for framework in FRAMEWORKS:
        result = inspector.run(framework=framework)
        _ = result.defects, result.suspects, result.features, result.gaps
    Inspector(scan, nominal=sample("flange", POINTS, defects=False)).run()


if __name__ == "__main__":
    warm()
