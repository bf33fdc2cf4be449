"""The paper's Tables 1 and 2: its four methods, and our frameworks beside them.

    python -m tests.benchmarks.paper_tables [MVTEC_FOLDER] [--points 3000] [--train 50]

Without a folder the parts are generated, so the figures cannot be compared with the paper's own.
CPMF needs the extra `baselines`, and is left out without it.
"""

import argparse
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from statistics import fmean
from time import perf_counter

import numpy as np

from rakelight.core import Nominal, detect
from rakelight.core.errors import NoFit, RakelightError
from rakelight.core.evaluation.datasets import Case, find_cases
from rakelight.core.evaluation.metrics import METRICS, Confusion, auroc
from rakelight.core.samples import LABEL_FIELD, sample
from rakelight.core.samples.parts import PARTS
from tests.benchmarks.btf import btf

UNTRAINED = {
    "PointSGRADE": {"solver": "pointsgrade"},
    "FPFH (local geometry)": {"framework": "local", "descriptor": "fpfh"},
    "Decomposition": {"framework": "decomposition"},
    "Latent variable": {"framework": "latent"},
}
GOOD_PARTS = 10
DAMAGED, GOOD = 4, 1  # generated test scans of each part


@dataclass
class Tally:
    """One method's answers: labels, scores and truth for each scan, and the seconds spent."""

    scans: list = field(default_factory=list)
    inference: list = field(default_factory=list)
    training: list = field(default_factory=list)

    def accuracy(self):
        labels, scores, truth = map(np.concatenate, zip(*self.scans, strict=True))
        return *Confusion.of(labels, truth).metrics().values(), auroc(scores, truth)

    def cost(self):
        points = fmean(len(labels) for labels, *_ in self.scans)
        training, inference = fmean(self.training) if self.training else None, fmean(self.inference)
        return f"{points:.0f}", training, inference, (training or 0) + inference


def detected(scan, **options):
    result = detect(scan, **options)
    return result.labels, result.scores


def with_good_parts(good):
    """Rakelight against the first ten. A scan that fits none of them gets no verdict, and flags nothing."""
    nominal = Nominal(good[:GOOD_PARTS])
    nominal.models()

    def method(scan):
        try:
            return detected(scan, nominal=nominal)
        except NoFit:
            return np.zeros(len(scan), bool), np.zeros(len(scan))

    return method


def trainers():
    """Each makes, from good scans, a function that gives a scan's labels and scores."""
    found = {"Rakelight with ten good parts": with_good_parts, "BTF": btf}
    if find_spec("timm"):
        from tests.benchmarks.cpmf import cpmf

        found["CPMF"] = cpmf
    else:
        print('CPMF is left out: run pip install ".[baselines]".')
    return found


def generated(points, train):
    """Per kind of part: its good scans, and its test scans with their true labels."""
    for name in (name for name, part in PARTS.items() if part.flaws):
        tests = [sample(name, points, seed, defects=seed < DAMAGED) for seed in range(DAMAGED + GOOD)]
        good = [sample(name, points, len(tests) + seed, defects=False) for seed in range(train)]
        yield good, [(scan, scan.fields[LABEL_FIELD]) for scan in tests]


def mvtec(folder, points, train):
    """The same from MVTec 3D-AD, without the background that its parts lie on."""
    load = partial(Case.load, sample=points, remove_table=True)
    found = find_cases(folder)
    if any(case.path.parent.name != "xyz" for case in found):
        raise RakelightError(f"{folder} is not laid out as MVTec 3D-AD is, so there is nothing to train on.")
    for root, cases in groupby(found, lambda case: case.path.parents[3]):
        paths = sorted(root.glob("train/good/xyz/*.tif*"))[:train]
        if len(paths) < 2:
            raise RakelightError(f"Training needs at least two scans in {root / 'train/good/xyz'}.")
        good = [load(Case(root.name, path, path.with_suffix(".png")))[0] for path in paths]
        yield good, map(load, cases)


def timed(call, *args, **options):
    start = perf_counter()
    return call(*args, **options), perf_counter() - start


def measure(parts, trained):
    """A tally for each method."""
    methods = {name: partial(detected, **options) for name, options in UNTRAINED.items()}
    small = sample(points=1000)
    for method in (
        *methods.values(),
        *(train([sample(points=1000, seed=n) for n in (1, 2)]) for train in trained.values()),
    ):
        method(small)  # loads the kernels and the network
    tallies = {name: Tally() for name in (*methods, *trained)}
    for good, tests in parts:
        for name, train in trained.items():
            methods[name], took = timed(train, good)
            tallies[name].training.append(took)
        for scan, truth in tests:
            for name, method in methods.items():
                answer, took = timed(method, scan)
                tallies[name].scans.append((*answer, truth))
                tallies[name].inference.append(took)
    return tallies


def print_table(title, heads, rows, digits):
    print(f"\n{title}\n\n| Method | {' | '.join(heads)} |\n|{'---|' * (1 + len(heads))}")
    for name, values in rows.items():
        cells = ("-" if v is None else v if isinstance(v, str) else f"{v:.{digits}f}" for v in values)
        print(f"| {name} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="MVTec 3D-AD, or one of its categories")
    parser.add_argument("--points", type=int, default=3000, help="in each scan")
    parser.add_argument("--train", type=int, default=50, help="good scans to train on; the paper has 300")
    args = parser.parse_args()
    if args.train < 2:
        parser.error("Training needs at least two good scans.")
    parts = partial(mvtec, args.folder) if args.folder else generated
    try:
        tallies = measure(parts(args.points, args.train), trainers())
    except RakelightError as error:
        parser.exit(1, f"{error}\n")
    origin = args.folder or "generated parts, not the data of the paper"
    print(f"{len(tallies['BTF'].scans)} test scans of {origin}")
    accuracy = {name: each.accuracy() for name, each in tallies.items()}
    title = "Table 1: all points pooled. The paper's FOR column is the miss rate."
    print_table(title, (*METRICS, "AUROC"), accuracy, 4)
    costs = {name: each.cost() for name, each in tallies.items()}
    print_table("Table 2: seconds for one scan.", ("Points", "Training", "Inference", "Total"), costs, 3)


if __name__ == "__main__":
    main()
