"""Speed of detection, of its peers and of the window, in one run: python -m tests.benchmarks.speed"""

import importlib.util
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import numpy as np

from rakelight.core import Inspector, detect, write
from rakelight.core.samples import sample
from rakelight.core.settings import FRAMEWORKS, SLIDERS

SIZES = (22_500, 100_000, 1_000_000, 10_000_000)
PEER_POINTS, PEER_NEIGHBOURS = 1_000_000, 30


def seconds(call, *args, **options):
    start = perf_counter()
    call(*args, **options)
    return perf_counter() - start


def row(framework, points):
    """Medians of three, or single runs at ten million points, and the peak memory of the process."""
    detect(sample(points=20_000), framework=framework)  # loads the kernels
    scan, factors = sample(points=points), (0.9, 0.8, 0.7) if points < SIZES[-1] else (0.9,)
    times = [np.median([seconds(detect, scan, framework=framework) for _ in factors])]
    inspector = Inspector(scan)
    first = inspector.run(framework=framework).settings
    for name in SLIDERS:
        inspector.run(first)
        start = getattr(first, name)
        moves = [{name: type(start)(start * factor)} for factor in factors]
        times.append(np.median([seconds(inspector.run, first, **move) for move in moves]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    cells = [
        f"{points:,}",
        FRAMEWORKS[framework].title,
        *(f"{time:.3f} s" for time in times),
        f"{peak:.1f} GB",
    ]
    return f"| {' | '.join(cells)} |"


def cloudcompare(scan):
    """One roughness pass, without the time to start and to load."""
    result = detect(scan)
    radius = result.facts.spacing * (PEER_NEIGHBOURS / np.pi) ** 0.5
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "scan.ply"), scan, result)
        load = ["CloudCompare", "-SILENT", "-AUTO_SAVE", "OFF", "-O", path]
        options = {
            "env": os.environ | {"QT_QPA_PLATFORM": "offscreen"},
            "check": True,
            "capture_output": True,
        }
        whole = seconds(subprocess.run, [*load, "-ROUGH", str(radius)], **options)
        return whole - seconds(subprocess.run, load, **options)


def open3d(scan):
    """Normals and FPFH, with no outlier model."""
    import open3d

    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(scan.points.copy()))
    search = open3d.geometry.KDTreeSearchParamKNN(PEER_NEIGHBOURS)
    fpfh = open3d.pipelines.registration.compute_fpfh_feature
    return seconds(cloud.estimate_normals, search) + seconds(fpfh, cloud, search)


def main():
    print("| Points | Framework | First answer | λ | k | Smoothness | Peak memory |")
    print("|---:|---|---:|---:|---:|---:|---:|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for points in SIZES:
            for framework in FRAMEWORKS:
                print(fresh.submit(row, framework, points).result(), flush=True)
    scan = sample(points=PEER_POINTS)
    peers = {
        "CloudCompare, one roughness pass": shutil.which("CloudCompare") and cloudcompare,
        "Open3D, normals and FPFH": importlib.util.find_spec("open3d") and open3d,
    }
    for title, peer in peers.items():
        print(
            f"{title}, {PEER_POINTS:,} points:",
            f"{peer(scan):.1f} s" if peer else "not installed",
            flush=True,
        )
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24"] if shutil.which("xvfb-run") else []
    subprocess.run([*screen, sys.executable, "-m", "tests.benchmarks.window"], check=True)


if __name__ == "__main__":
    main()
