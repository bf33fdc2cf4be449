"""Speed of detection, of its peers and of the window, in one run: python -m tests.benchmarks.speed"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from rakelight.core import Inspector, detect
from rakelight.core.evaluation.metrics import Confusion
from rakelight.core.samples import LABEL_FIELD, sample
from rakelight.core.settings import FRAMEWORKS, SLIDERS
from tests.benchmarks import peers
from tests.benchmarks.timing import neighbour_search, peak_gigabytes, seconds, timed
from tests.detection.shapes import marked

MILLION, FIRST = 1_000_000, next(iter(FRAMEWORKS))
ROWS = [
    ("union", 25_000, FIRST),
    *(("panel", points, FIRST) for points in (22_500, 100_000)),
    *(("panel", MILLION, framework) for framework in FRAMEWORKS),
    ("gear", MILLION, FIRST),
    ("panel", 10 * MILLION, FIRST),
]


def row(name, points, framework):
    """Medians of three, or single runs at ten million points, and the peak memory of the process."""
    detect(sample(name, 60_000), framework=framework)  # loads the kernels
    scan, factors = sample(name, points), (0.9, 0.8, 0.7) if points <= MILLION else (0.9,)
    clock, processor = np.median([timed(detect, scan, framework=framework) for _ in factors], axis=0)
    inspector, moves = Inspector(scan), []
    result = inspector.run(framework=framework)
    first, dice = result.settings, Confusion.of(result.labels, scan.fields[LABEL_FIELD]).dice
    del result
    for slider in SLIDERS:
        inspector.run(first)
        start = getattr(first, slider)
        moves.append(
            np.median([seconds(inspector.run, first, **{slider: type(start)(start * f)}) for f in factors])
        )
    peak = peak_gigabytes()
    unit = np.median([seconds(neighbour_search, scan.points) for _ in factors])
    cells = [
        f"{name.title()}, {points:,}",
        FRAMEWORKS[framework].title,
        f"{clock:.2f} s",
        f"{clock / unit:.2f}",
        f"{processor / clock:.1f}",
        *(f"{1000 * time:.0f} ms" for time in moves),
        f"{peak:.1f} GB",
        f"{dice:.3f}",
    ]
    return f"| {' | '.join(cells)} |"


def many(count, regular):
    def listed(points):
        result = detect(points)
        return len(result.defects), len(result.features)

    listed(marked(100, regular)[0])  # loads the kernels
    (points, count), found = marked(count, regular), []
    time = seconds(lambda: found.extend(listed(points)))
    marks = f"{count:,} {'rivets' if regular else 'pits'}"
    return f"| {marks} | {len(points):,} | {time:.1f} s | {found[0]:,} | {found[1]:,} |"


def first_of_all():
    return seconds(lambda scan: detect(scan).defects, sample())


def main():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        print("| Points | Framework | First answer | Searches | Cores | λ | k | Smoothness | Memory | DICE |")
        print("|---|---|" + "---:|" * 8)
        for each in ROWS:
            print(fresh.submit(row, *each).result(), flush=True)
        print("\n| Marks | Points | Found and measured | Defects | Features |\n|---|" + "---:|" * 4)
        for regular in (False, True):
            for count in (500, 5000):
                print(fresh.submit(many, count, regular).result(), flush=True)
    with tempfile.TemporaryDirectory() as empty:
        cold = [sys.executable, "-c", "from tests.benchmarks.speed import *; print(first_of_all())"]
        time = float(subprocess.check_output(cold, env=os.environ | {"NUMBA_CACHE_DIR": empty}))
    print(f"\nFirst answer with no kernel compiled: {time:.0f} s")
    scan = sample(points=MILLION)
    for title, time in peers.alone(scan.points, detect(scan).facts.spacing):
        print(f"{title}, {MILLION:,} points: {time:.1f} s", flush=True)
    subprocess.run([sys.executable, "-m", "tests.benchmarks.nominal"], check=True)
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24"] if shutil.which("xvfb-run") else []
    subprocess.run([*screen, sys.executable, "-m", "tests.benchmarks.window"], check=True)


if __name__ == "__main__":
    main()
