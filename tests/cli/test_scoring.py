from pathlib import Path

import numpy as np
import pytest

from rakelight.core import Settings, detect, read
from rakelight.core.evaluation.metrics import Confusion
from rakelight.core.inspection.recipe import Recipe


def dice(path, **settings):
    scan = read(path)
    return Confusion.of(detect(scan, **settings).labels, scan.fields["labels"]).dice


def test_nothing_is_flagged_above_the_analytical_lambda(cli, part):
    highest = cli("tune part.npz --json").json["max_lam"]
    assert not detect(read(part), lam=1.001 * highest).labels.any()
    assert detect(read(part), lam=0.95 * highest).labels.any()


def test_the_recipe_and_the_printed_options_repeat_a_bisection(cli, part):
    printed = cli("tune part.npz --percent 2 --max-count 999 -o r.toml").out
    repeated = cli("detect part.npz --recipe r.toml --json").json
    assert repeated["flagged_points"] == pytest.approx(0.02 * 12_000 * repeated["assessed_share"], rel=0.1)
    assert repeated["tolerances"]["max_count"] == 999
    typed = cli(f"detect part.npz --json {printed.split(' flags ')[0]}").json
    assert typed["flagged_points"] == repeated["flagged_points"]


def test_a_grid_search_takes_labels_from_a_second_file(cli, part):
    np.savetxt("truth.txt", detect(read(part), lam=12, k=500, smoothness=1).labels, "%d")
    line = "tune part.npz --truth truth.txt --try-lam 4 --try-lam 12 --try-k 500 --try-smoothness 1"
    assert "The best of 2 trials" in cli(f"{line} -o r.toml").out
    assert Recipe.load("r.toml").settings == Settings(lam=12, k=500, smoothness=1)


def test_compare_has_metrics_only_with_labels(cli, part):
    rows = cli("compare part.npz --json").json
    assert {row["framework"]: row["DICE"] for row in rows} == {
        name: dice(part, framework=name) for name in ("decomposition", "latent", "local")
    }
    assert "DICE" in cli("compare part.npz").out
    np.save("bare.npy", read(part).points[::4])
    assert cli("compare bare.npy").out.split("\n")[0].split() == [
        "Framework",
        "Flagged",
        "Defects",
        "Seconds",
    ]


def test_evaluate_scores_each_category_and_names_what_it_left_out(cli, make_scan):
    panel, pipe = make_scan("set/panels/a.npz"), make_scan("set/pipes/a.npz", "pipe")
    make_scan("set/panels/good.npz", defects=False)
    Path("set/pipes/cut.npz").write_bytes(pipe.read_bytes()[:999])
    run = cli("evaluate set --json")
    assert run.code == 2
    assert "pipes/cut.npz" in run.err
    assert list(run.json["errors"]) == ["pipes/cut.npz"]
    assert {name: each["scans"] for name, each in run.json["categories"].items()} == {"panels": 2, "pipes": 1}
    assert run.json["scans"]["pipes/a.npz"]["DICE"] == dice(pipe)
    assert run.json["all"]["mean_dice"] == pytest.approx((dice(panel) + dice(pipe)) / 2)


def test_evaluate_thins_on_request(cli):
    points = np.random.default_rng(0).normal(size=(9_000, 3)) * (1, 1, 0.001)
    np.savez("a.npz", points=points, labels=np.zeros(9_000, int))
    assert sum(cli("evaluate . --sample 3000 --json").json["all"]["confusion"].values()) == 3_000
    run = cli("evaluate . --sample 3000")
    assert run.code == 0
    assert "Scan AUROC" in run.out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tune part.npz --percent 150", "between 0% and 100%"),
        ("tune part.npz --percent 2 --grid", "not both"),
        ("tune part.npz --try-lam 0", "lam cannot be 0"),
        ("tune part.npz --truth class", "no field 'class'; it has labels"),
        ("tune bare.npy --grid", "--truth"),
        ("tune part.npz -o r.toml", "--force"),
        ("tune part.npz --recipe r.toml -o r.toml --force", "never overwritten"),
        ("compare part.npz --truth absent.txt", "absent.txt"),
        ("evaluate absent", "not a folder"),
    ],
)
def test_a_bad_request_gets_one_line(cli, part, line, cause):
    np.save("bare.npy", read(part).points)
    Recipe().save("r.toml")
    assert cause in cli(line).refusal
