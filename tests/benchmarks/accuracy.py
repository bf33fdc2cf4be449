"""Accuracy and verdicts on generated parts: python -m tests.benchmarks.accuracy"""

from collections import Counter, defaultdict
from itertools import product

import numpy as np

from rakelight.core import Inspector, Scan
from rakelight.core.evaluation.metrics import Confusion
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.samples import LABEL_FIELD, generate
from rakelight.core.settings import FRAMEWORKS
from tests.detection.damage import KINDS, PLACES, damaged
from tests.detection.shapes import NOISE, scanned

SCANS = 9  # of each group, at least
GROUPS = {
    "As a camera sees it": ("union",),
    "Smooth": ("panel", "casting", "pipe"),
    "Featured": ("flange", "gear", "bolt", "riveted"),
}
SIZES = {"As a camera sees it": (25_000,), "Smooth": (3_000, 15_000, 60_000), "Featured": (15_000, 60_000)}


def score(names, points):
    """Each framework's figures, listed by name, over the samples with and without their defects."""
    figures = {framework: defaultdict(list) for framework in FRAMEWORKS}
    for name, seed in product(names, range(-(-SCANS // len(names)))):
        part = generate(name, points, seed)
        marked, flawless = Inspector(part.scan), Inspector(generate(name, points, seed, defects=False).scan)
        for framework, listed in figures.items():
            listed["no alarm"].append(not flawless.run(framework=framework).labels.any())
            note(listed, part, marked.run(framework=framework))
    return figures


def note(listed, part, result):
    listed["dice"].append(Confusion.of(result.labels, part.scan.fields[LABEL_FIELD]).dice)
    listed["assessed"].append(result.assessed.mean())
    for true in (each for each in part.defects if len(each.indices)):
        counts = np.bincount(result.defect_id[true.indices], minlength=2)[1:]
        listed["found"].append(counts.max() > len(true.indices) / 3)
        if listed["found"][-1]:
            found = result.defects[counts.argmax()]
            listed["error"].append(abs(found.depth / true.depth - 1))
            listed["within"].append(abs(found.depth - true.depth) <= found.uncertainty)


def verdicts(parts):
    """Each framework's count of outcomes, over pairs of points and a limit on depth."""
    counts = {framework: Counter() for framework in FRAMEWORKS}
    for points, limit in parts:
        inspector, tolerances = Inspector(Scan(points, unit="mm")), Tolerances(max_depth_mm=limit)
        for framework, count in counts.items():
            findings = conclude(inspector.run(framework=framework), points, "mm", tolerances, Edits())
            count[findings.verdict.outcome] += 1
    return counts


def main():
    print("| Parts | Points | Framework | DICE | Found | Assessed | No alarm | Within ± | Depth error |")
    print("|---|---:|---|" + "---:|" * 6)
    for group, names in GROUPS.items():
        for points in SIZES[group]:
            for framework, listed in score(names, points).items():
                cells = [group, f"{points:,}", FRAMEWORKS[framework].title, f"{np.mean(listed['dice']):.2f}"]
                cells += [
                    f"{np.mean(listed[name]):.0%}" for name in ("found", "assessed", "no alarm", "within")
                ]
                cells += [", ".join(f"{error:.0%}" for error in np.quantile(listed["error"], [0.5, 0.9]))]
                print(f"| {' | '.join(cells)} |", flush=True)
    # The tests use seed 0.
    broken = (damaged(shape, kind, seed + 1) for shape, kind, seed in product(PLACES, KINDS, range(5)))
    sets = {
        "Damaged": ((points, depth / 2) for points, _, depth in broken),
        "Flawless": ((scanned(shape, seed=n + 1)[0], 20 * NOISE) for shape, n in product(PLACES, range(5))),
    }
    print("\n| Parts | Framework | Pass | Inconclusive | Fail |\n|---|---|---:|---:|---:|")
    for title, parts in sets.items():
        for framework, count in verdicts(parts).items():
            outcomes = " | ".join(str(count[outcome]) for outcome in ("pass", "inconclusive", "fail"))
            print(f"| {title} | {FRAMEWORKS[framework].title} | {outcomes} |", flush=True)


if __name__ == "__main__":
    main()
