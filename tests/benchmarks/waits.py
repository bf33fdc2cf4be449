"""What a person waits for besides the first answer: python -m tests.benchmarks.waits"""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rakelight.core import Inspector, read, write
from rakelight.core.evaluation.sensitivity import measure_sensitivity
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.measuring.readings import read_gauge
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import open_file
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io.options import ReadOptions
from rakelight.core.report.page import write_report
from rakelight.core.samples import sample
from tests.benchmarks.timing import seconds

FORMATS = ("ply", "pcd", "las", "laz", "vtp", "npz", "csv")
LIMITS = Tolerances(max_depth_mm=0.5)
LOT, LOT_POINTS = 100, 25_000


def command(*words):
    done = subprocess.run([sys.executable, "-m", "rakelight.core.cli", *map(str, words)], capture_output=True)
    assert done.returncode != 2, done.stderr


def steps(folder, points):
    """Each with its title, in an order in which they can run."""
    np.save(folder / "scan.npy", sample("panel", points).points)
    scan, source = open_file(folder / "scan.npy", ReadOptions(unit="mm"))
    inspector = Inspector(scan)
    result = inspector.run()
    judge = partial(conclude, result, scan.points, "mm", LIMITS)
    findings, middle = judge(Edits()), scan.points.mean(axis=0)
    yield "A verdict on other limits", partial(judge, Edits())
    yield "A painted defect", partial(judge, Edits().paint(np.linalg.norm(scan.points - middle, axis=1) < 15))
    start, end = result.defects[1].indices[[0, -1]].tolist()
    gauge = Gauge(kind="straightedge", start=start, end=end)
    yield "A straightedge", partial(read_gauge, gauge, scan.points, result)
    yield "Saving the inspection", lambda: SavedInspection.of(source, findings).save(folder / "a.rakelight")
    for suffix in ("html", "pdf"):
        yield (
            f"The report as .{suffix}",
            partial(write_report, folder / f"a.{suffix}", scan, source, findings),
        )
    for suffix in FORMATS:
        yield f"Exporting .{suffix}", partial(write, folder / f"a.{suffix}", scan, findings.result)
        yield f"Opening that .{suffix}", partial(read, folder / f"a.{suffix}")
    yield "Test this scan", partial(measure_sensitivity, inspector)
    yield "`rakelight-cli detect`", partial(command, "detect", folder / "scan.npy")


def lot(folder):
    (folder / "lot").mkdir()
    for seed in range(LOT):
        np.save(folder / f"lot/{seed}.npy", sample("panel", LOT_POINTS, seed, defects=seed % 10 == 0).points)
    Recipe(read=ReadOptions(unit="mm"), tolerances=LIMITS).save(folder / "recipe.toml")
    took = seconds(command, "batch", folder / "lot", "--recipe", folder / "recipe.toml", "-o", folder / "out")
    print(f"\nA lot of {LOT} parts of {LOT_POINTS:,} points, with their reports: {took:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, nargs="*", default=[25_000, 1_000_000])
    sizes, rows = parser.parse_args().points, {}
    for points in sizes:
        with TemporaryDirectory() as name:
            for title, step in steps(Path(name), points):
                rows.setdefault(title, []).append(f"{seconds(step):.2f} s")
    print("| |", " | ".join(f"{each:,} points" for each in sizes), "|")
    for title, times in rows.items():
        print(f"| {title} | {' | '.join(times)} |", flush=True)
    with TemporaryDirectory() as name:
        lot(Path(name))


if __name__ == "__main__":
    main()
