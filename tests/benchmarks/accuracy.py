"""Accuracy of the first answer on generated parts: python -m tests.benchmarks.accuracy"""

from collections import defaultdict

import numpy as np

from rakelight.core import Inspector
from rakelight.core.evaluation.metrics import Confusion
from rakelight.core.samples import LABEL_FIELD, SAMPLES, generate
from rakelight.core.settings import FRAMEWORKS

SEEDS = range(5)


def score(points):
    """Each framework's figures, listed by name, over every sample with and without its defects."""
    figures = {framework: defaultdict(list) for framework in FRAMEWORKS}
    for name in SAMPLES:
        for seed in SEEDS:
            part = generate(name, points, seed)
            damaged, flawless = (
                Inspector(part.scan),
                Inspector(generate(name, points, seed, defects=False).scan),
            )
            for framework, listed in figures.items():
                listed["no alarm"].append(not flawless.run(framework=framework).labels.any())
                if part.defects:
                    note(listed, part, damaged.run(framework=framework))
    return figures


def note(listed, part, result):
    listed["dice"].append(Confusion.of(result.labels, part.scan.fields[LABEL_FIELD]).dice)
    listed["assessed"].append(result.assessed.mean())
    for true in (each for each in part.defects if len(each.indices)):
        counts = np.bincount(result.defect_id[true.indices], minlength=2)[1:]
        listed["found"].append(counts.max() > len(true.indices) / 3)
        if listed["found"][-1]:
            listed["error"].append(abs(result.defects[counts.argmax()].depth / true.depth - 1))


def main():
    print("| Points | Framework | DICE | Found | Assessed | No alarm if flawless | Depth error |")
    print("|---:|---|---:|---:|---:|---:|---:|")
    for points in (3_000, 15_000, 60_000, 300_000):
        for framework, listed in score(points).items():
            shares = " | ".join(f"{np.mean(listed[name]):.0%}" for name in ("found", "assessed", "no alarm"))
            errors = ", ".join(f"{error:.0%}" for error in np.quantile(listed["error"], [0.5, 0.9]))
            title = FRAMEWORKS[framework].title
            print(
                f"| {points:,} | {title} | {np.mean(listed['dice']):.2f} | {shares} | {errors} |", flush=True
            )


if __name__ == "__main__":
    main()
