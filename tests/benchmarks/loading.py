"""Time and memory to open a scan, beside `numpy.loadtxt` on the same text.

    python tests/benchmarks/loading.py [--points 2000000] [--only binary.ply points.xyz]

Each load runs in a fresh process on a file in the system's cache, and the quickest of three counts.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rakelight.core import read

REPEATS = 3
PLY_SECONDS_PER_POINT = 1 / 2_000_000
MOST_TIMES_LOADTXT = 1.5


def save_ply(path, points):
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{properties}end_header\n"
    path.write_bytes(header.encode() + points.astype("<f4").tobytes())


def save_text(path, points, separator=" ", decimal=".", header=""):
    row = separator.join(["%.4f"] * 3) + "\n"
    with path.open("w") as file:
        file.write(header)
        for block in np.array_split(points, len(points) // 100_000 + 1):
            file.write((row * len(block) % tuple(block.ravel().tolist())).replace(".", decimal))


FILES = {
    "binary.ply": (save_ply, None),
    "points.xyz": (save_text, np.loadtxt),
    "points.csv": (
        partial(save_text, separator=",", header="x,y,z\n"),
        partial(np.loadtxt, delimiter=",", skiprows=1),
    ),
    "decimal_commas.csv": (partial(save_text, separator=";", decimal=",", header="x;y;z\n"), None),
}
"""How each file is made, and how NumPy reads it if it can."""


def make(path, count):
    FILES[path.name][0](path, np.random.default_rng(0).normal(size=(count, 3)) * [100, 100, 1])


def load(reader, path):
    """Points read, seconds, and the peak memory of the process in MB."""
    start = time.perf_counter()
    count = len(reader(path))
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count, seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(path, count):
    """Print one file's line, and return whether it meets its target."""
    in_fresh_process(make, path, count)
    readers = [reader for reader in (read, FILES[path.name][1]) if reader]
    runs = np.array([[in_fresh_process(load, reader, path) for reader in readers] for _ in range(REPEATS)])
    (_, seconds, peak), *peer = runs.min(axis=0)
    met = (runs[..., 0] == count).all()
    line = f"{path.name:20}{seconds:7.2f} s{peak:7.0f} MB"
    if peer:
        met &= seconds <= MOST_TIMES_LOADTXT * peer[0][1]
        line += f"   {seconds / peer[0][1]:.2f} times numpy.loadtxt ({peer[0][1]:.2f} s)"
    elif path.suffix == ".ply":
        met &= seconds <= PLY_SECONDS_PER_POINT * count
    print(line if met else f"{line}   MISSED", flush=True)
    path.unlink()
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--points", type=int, default=2_000_000)
    parser.add_argument("--only", nargs="+", choices=FILES, default=list(FILES))
    arguments = parser.parse_args()
    print(f"{arguments.points:,} points")
    with TemporaryDirectory() as folder:
        met = [measure(Path(folder, name), arguments.points) for name in arguments.only]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
