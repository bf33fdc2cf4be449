"""A lot of plates that all have one boss, which no single scan can tell from damage."""

import numpy as np

POINTS = 4000


def _bell(flat, at, radius):
    return np.cos(np.pi / 2 * (np.linalg.norm(flat - at, axis=1) / radius).clip(0, 1)) ** 2


def plate(seed, dent=0.0, table=False):
    rng = np.random.default_rng(seed)
    flat = rng.uniform(-35, 35, (POINTS, 2))
    heights = 0.8 * _bell(flat, (-12, 8), 8) - dent * _bell(flat, (14, -10), 7)
    points = np.c_[flat, heights]
    if table:
        around = rng.uniform(-50, 50, (POINTS, 2))
        around = around[np.abs(around).max(axis=1) > 37]
        points = np.r_[points, np.c_[around, np.full(len(around), -10)]]
    return points + rng.normal(0, 0.02, (len(points), 1)) * (0, 0, 1)


def write_lot(folder, dents=(0, 0.6, 0, 1, 0), table=False):
    """As p0.npy, p1.npy and so on, with a file that is no scan."""
    folder.mkdir()
    for seed, dent in enumerate(dents):
        np.save(folder / f"p{seed}.npy", plate(seed, dent, table))
    (folder / "unreadable.ply").write_text("no scan")
    return folder
