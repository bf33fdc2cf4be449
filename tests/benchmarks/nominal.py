"""A million points against a CAD mesh: python -m tests.benchmarks.nominal [MESH]

Without a file the mesh is a generated wheel. Times are also given in neighbour searches, in which SciPy
builds a k-d tree of the same points and finds the 16 nearest of each on two threads.
"""

import argparse

import numpy as np
import trimesh

from rakelight.core import Nominal, Scan, detect, read
from tests.benchmarks import peers
from tests.benchmarks.timing import neighbour_search, peak_gigabytes, timed
from tests.detection.shapes import dent, dice, posed, scanned

POINTS, RUNS = 1_000_000, 3


def wheel():
    """With a hub, a rim and seven lobes, in 72,000 triangles."""
    corners = [
        (8, 0),
        (20, 0),
        (22, 6),
        (50, 6),
        (52, 0),
        (60, 0),
        (60, 20),
        (54, 20),
        (52, 12),
        (20, 12),
        (18, 26),
    ]
    mesh = trimesh.creation.revolve([*corners, (8, 26), (8, 0)], sections=750).subdivide()
    x, y, _ = mesh.vertices.T
    mesh.vertices[:, :2] *= (1 + 0.05 * np.cos(7 * np.arctan2(y, x)) * (np.hypot(x, y) / 60) ** 2)[:, None]
    return mesh


def scan_of(mesh, count):
    """With one dent, in a pose of its own. Also how far each point was moved, and the noise."""
    points, face = trimesh.sample.sample_surface(mesh, count, seed=0)
    size, noise = np.sqrt(mesh.area), 0.05 * np.sqrt(mesh.area / count)
    mark = points[0], dent(size / 60, 25 * noise)
    points, moved = scanned(lambda *_: (points, mesh.face_normals[face]), mark, noise=noise)
    return Scan(posed(points)), moved, noise


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mesh", nargs="?")
    path = parser.parse_args().mesh
    mesh = trimesh.Trimesh((file := read(path)).points, file.faces) if path else wheel()
    cad = Scan(np.array(mesh.vertices), faces=np.array(mesh.faces))
    prepared = Nominal(cad)
    len(detect(scan_of(mesh, 50_000)[0], nominal=prepared).defects)  # loads the kernels
    scan, moved, noise = scan_of(mesh, POINTS)
    steps = {
        "Neighbour search": lambda: neighbour_search(scan.points),
        "With preparing the mesh": lambda: detect(scan, nominal=cad),
        "With the mesh prepared": lambda: detect(scan, nominal=prepared),
    }
    times = np.median([[timed(step) for step in steps.values()] for _ in range(RUNS)], axis=0)
    print(f"{POINTS:,} points, {len(mesh.faces):,} triangles\n")
    print("| | Seconds | Searches | By processor time |\n|---|---:|---:|---:|")
    for name, (clock, processor) in zip(steps, times, strict=True):
        print(f"| {name} | {clock:.1f} | {clock / times[0, 0]:.2f} | {processor / times[0, 1]:.2f} |")
    result = detect(scan, nominal=prepared)
    print(f"\nDICE {dice(result.labels, moved, noise):.2f}, peak memory {peak_gigabytes():.2f} GB")
    for title, time in peers.against(trimesh.transform_points(scan.points, result.fit.pose), mesh):
        print(f"{title}: {time:.1f} s")


if __name__ == "__main__":
    main()
