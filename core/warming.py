"""Compiles the kernels ahead of their first use: python -m rakelight.core.warming"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.result import Result
from rakelight.core.samples import sample
from rakelight.core.settings import FRAMEWORKS
from rakelight.core.support.kernels import THREADS

POINTS = 15_000  # enough for a sample to reach every kernel


def warm() -> None:
    """The jobs begin with different kernels, and each loads those that another has compiled by then."""
    jobs: tuple[Callable[[], None], ...] = _alone, _compared, _large
    with ProcessPoolExecutor(min(THREADS, len(jobs)), get_context("spawn")) as pool:
        for each in [pool.submit(job) for job in jobs]:
            each.result()


def _alone() -> None:
    inspector = Inspector(sample("flange", POINTS))
    for framework in FRAMEWORKS:
        _measure(inspector.run(framework=framework))


def _compared() -> None:
    for name in ("cover", "flange"):  # a mesh and a cloud
        _measure(Inspector(sample(name, POINTS), nominal=sample(name, POINTS, 1, defects=False)).run())
    _measure(Inspector(sample(points=POINTS)).run(form="plane"))
    _measure(Inspector(sample(points=POINTS)).run(solver="pointsgrade"))


def _large() -> None:
    _measure(Inspector(sample("table", 20 * POINTS)).run())


def _measure(result: Result) -> None:
    _ = result.defects, result.suspects, result.features, result.gaps


if __name__ == "__main__":
    warm()
