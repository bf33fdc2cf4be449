"""Featured shapes that no test uses and nothing was tuned on: python -m tests.benchmarks.new_shapes

Whoever changes the detector for the sake of one of them should replace it with a new one.
"""

import argparse
from collections import Counter
from itertools import product

import numpy as np

from rakelight.core import Scan
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from tests.detection.damage import KINDS
from tests.detection.shapes import NOISE, dice, grid, heights, posed, scanned, turned

POINTS, DEPTHS, GOOD_LIMIT = 40_000, (0.4, 3), 0.5


def corrugated_sheet(count, rng):
    return heights(lambda x, y: 2 * np.sin(x / 2.9) - y * y / 400, grid(count, rng))


def tread_plate(count, rng):
    def lugs(x, y):
        u, v = x % 16 - 8, y % 16 - 8
        way = 1 - 2 * ((x // 16 + y // 16) % 2)
        return 0.9 * np.clip(1 - ((u + way * v) / 9) ** 2 - ((u - way * v) / 2.6) ** 2, 0, None)

    return heights(lugs, grid(count, rng))


def pulley(count, rng):
    grooves = [
        (radius, -3 - 7 * n - z) for n in range(3) for radius, z in ((30, 0), (26, 2), (26, 3), (30, 5))
    ]
    return turned([(6, 3), (12, 3), (13, 0), (30, 0), *grooves, (30, -25)], count, rng)


def louvred_panel(count, rng):
    def louvres(x, y):
        along, across = np.abs(x) - 19, y % 11 / 11
        hood = np.clip(np.minimum(across / 0.6, (0.75 - across) / 0.15), 0, None)
        return 1.5 * hood * np.sqrt(np.clip(1 - (along / 14) ** 6, 0, None)) * (np.abs(y) < 33) - x * x / 500

    return heights(louvres, grid(count, rng))


SHAPES = (corrugated_sheet, tread_plate, pulley, louvred_panel)


def judged(points, limit, seed):
    return inspect(Scan(posed(points, seed), unit="mm"), tolerances=Tolerances(max_depth_mm=limit))


def row(shape, first):
    """Each kind of damage twice, anywhere on the shape, and a flawless scan for every second of those."""
    scores, found, listed, damaged, flawless = [], [], [], Counter(), Counter()
    for seed, (kind, again) in enumerate(product(KINDS.values(), range(2)), first):
        rng = np.random.default_rng(seed)
        height = kind(rng.uniform(3, 7), np.exp(rng.uniform(*np.log(DEPTHS))))
        points, moved = scanned(shape, (rng.choice(shape(POINTS, rng)[0]), height), count=POINTS, seed=seed)
        depth = np.abs(moved).max()
        findings = judged(points, depth / 2, seed)
        marked, deep = findings.result.labels.copy(), np.abs(moved) > depth / 2
        scores.append(dice(marked, moved, NOISE))
        found.append(marked[deep].mean() > 1 / 3)
        for suspect in findings.result.suspects:
            marked[suspect.indices] = True
        listed.append(marked[deep].mean() > 1 / 3)
        damaged[findings.verdict.outcome] += 1
        if again:
            flawless[
                judged(scanned(shape, count=POINTS, seed=seed)[0], GOOD_LIMIT, seed).verdict.outcome
            ] += 1
    verdicts = (
        ", ".join(str(each[n]) for n in ("pass", "inconclusive", "fail")) for each in (damaged, flawless)
    )
    title = shape.__name__.replace("_", " ").capitalize()
    return [title, f"{np.mean(scores):.2f}", f"{np.mean(found):.0%}", f"{np.mean(listed):.0%}", *verdicts]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=5000)
    seed = parser.parse_args().seed
    print("| Shape | DICE | Found | Listed | Damaged | Flawless |\n|---|" + "---:|" * 5)
    for number, shape in enumerate(SHAPES):
        print(f"| {' | '.join(row(shape, seed + 100 * number))} |", flush=True)


if __name__ == "__main__":
    main()
