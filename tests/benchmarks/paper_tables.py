"""The paper's Tables 1 and 2 for our frameworks, beside its trained baseline BTF.

    python -m tests.benchmarks.paper_tables [MVTEC_FOLDER] [--points 3000] [--train 50]

Without a folder the parts are generated, so the figures cannot be compared with the paper's own.
"""

import argparse
from collections import defaultdict
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import fmean
from time import perf_counter

from rakelight.core import detect
from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.datasets import Case, find_cases
from rakelight.core.evaluation.metrics import METRICS, Confusion
from rakelight.core.samples import LABEL_FIELD, sample
from rakelight.core.samples.parts import PARTS
from rakelight.core.settings import FRAMEWORKS
from tests.benchmarks.btf import Btf

UNTRAINED = {text.title: {"framework": name} for name, text in FRAMEWORKS.items()}
UNTRAINED["PointSGRADE"] = {"solver": "pointsgrade"}
TRAINED = "BTF (trained)"
DAMAGED, GOOD = 4, 1  # generated test scans of each part


def generated(points, train):
    """Per kind of part: the points of its good scans, and its test scans with their true labels."""
    for name in (name for name, part in PARTS.items() if part.flaws):
        tests = [sample(name, points, seed, defects=seed < DAMAGED) for seed in range(DAMAGED + GOOD)]
        good = [sample(name, points, len(tests) + seed, defects=False).points for seed in range(train)]
        yield good, [(scan, scan.fields[LABEL_FIELD]) for scan in tests]


def mvtec(folder, points, train):
    """The same from MVTec 3D-AD, without the background that its parts lie on."""
    load = partial(Case.load, sample=points, remove_table=True)
    found = find_cases(folder)
    if any(case.path.parent.name != "xyz" for case in found):
        raise RakelightError(f"{folder} is not laid out as MVTec 3D-AD is, so BTF has nothing to train on.")
    for root, cases in groupby(found, lambda case: case.path.parents[3]):
        paths = sorted(root.glob("train/good/xyz/*.tif*"))[:train]
        if len(paths) < 2:
            raise RakelightError(f"BTF needs at least two scans in {root / 'train/good/xyz'}.")
        good = [load(Case(root.name, path, path.with_suffix(".png")))[0].points for path in paths]
        yield good, map(load, cases)


def timed(call, *args, **options):
    start = perf_counter()
    return call(*args, **options), perf_counter() - start


def measure(parts):
    """By method, the pooled counts and each scan's seconds; BTF's training times; the scans' sizes."""
    methods = {
        name: lambda scan, options=options: detect(scan, **options).labels
        for name, options in UNTRAINED.items()
    }
    for method in (*methods.values(), lambda scan: Btf([scan.points] * 2)):
        method(sample(points=1000))  # loads the kernels
    counts, seconds, training, sizes = defaultdict(Confusion), defaultdict(list), [], []
    for good, tests in parts:
        btf, took = timed(Btf, good)
        training.append(took)
        methods[TRAINED] = lambda scan, btf=btf: btf.labels(scan.points)
        for scan, truth in tests:
            sizes.append(len(scan))
            for name, method in methods.items():
                labels, took = timed(method, scan)
                counts[name] += Confusion.of(labels, truth)
                seconds[name].append(took)
    return counts, seconds, training, sizes


def print_table(title, heads, rows, digits):
    print(f"\n{title}\n\n| Method | {' | '.join(heads)} |\n|{'---|' * (1 + len(heads))}")
    for name, values in rows.items():
        cells = ("-" if v is None else v if isinstance(v, str) else f"{v:.{digits}f}" for v in values)
        print(f"| {name} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="MVTec 3D-AD, or one of its categories")
    parser.add_argument("--points", type=int, default=3000, help="in each scan")
    parser.add_argument("--train", type=int, default=50, help="good scans for BTF; the paper has 300")
    args = parser.parse_args()
    if args.train < 2:
        parser.error("BTF needs at least two good scans.")
    parts = partial(mvtec, args.folder) if args.folder else generated
    try:
        counts, seconds, training, sizes = measure(parts(args.points, args.train))
    except RakelightError as error:
        parser.exit(1, f"{error}\n")
    print(f"{len(sizes)} test scans of {args.folder or 'generated parts, not the data of the paper'}")
    accuracy = {name: each.metrics().values() for name, each in counts.items()}
    print_table("Table 1: all points pooled. The paper's FOR column is the miss rate.", METRICS, accuracy, 4)
    times = {}
    for name, each in seconds.items():
        trained = fmean(training) if name == TRAINED else None
        times[name] = f"{fmean(sizes):.0f}", trained, fmean(each), (trained or 0) + fmean(each)
    print_table("Table 2: seconds for one scan.", ("Points", "Training", "Inference", "Total"), times, 3)


if __name__ == "__main__":
    main()
