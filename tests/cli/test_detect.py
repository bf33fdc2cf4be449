import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rakelight.core import Settings, detect, read
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.numbers import percent, with_unit
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.tolerances import Tolerances


def test_it_exports_and_sums_up_what_the_library_finds(cli, part):
    run, result = cli("detect part.npz --unit mm -o out.ply"), detect(read(part))
    assert (run.code, run.err) == (0, "")
    assert np.array_equal(read("out.ply").fields["anomaly_label"], result.labels)
    assert f"Assessed {percent(result.assessed[~result.strays].mean())}" in run.out
    assert f"a depth limit of {with_unit(inspect(read(part)).scope.depth, 'mm')} or more" in run.out
    assert f"{len(result.defects)} defects" in run.out


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--lam 7 --k 300 --smoothness 2 --flip", {"lam": 7, "k": 300, "smoothness": 2, "flip": True}),
        ("--solver pointsgrade", {"solver": "pointsgrade"}),
        ("--framework latent", {"framework": "latent"}),
        (
            "--framework local --descriptor tensor --outlier-model forest",
            {"framework": "local", "descriptor": "tensor", "outlier_model": "forest"},
        ),
    ],
)
def test_every_setting_reaches_the_detector(cli, make_scan, options, settings):
    result = detect(read(make_scan("small.npz", points=2_000)), **settings)
    printed = cli(f"detect small.npz --json {options}").json
    assert printed["settings"] == result.settings.model_dump()
    assert [each["depth"] for each in printed["defects"]] == [each.depth for each in result.defects]


@pytest.mark.parametrize(
    ("options", "code", "verdict"),
    [
        ("--unit mm --max-depth-mm 5", 0, "PASS"),
        ("--unit mm --max-depth-mm 0.5", 1, "FAIL"),
        ("--max-depth-mm 5", 3, "INCONCLUSIVE. The scan's unit is unknown"),
    ],
)
def test_the_exit_code_is_the_verdict(cli, part, options, code, verdict):
    run = cli(f"detect part.npz {options}")
    assert run.code == code
    assert f"Verdict: {verdict}" in run.out


def test_options_override_a_recipe(cli, part):
    Recipe(settings=Settings(lam=9, k=400, flip=True), tolerances=Tolerances(max_count=0)).save("r.toml")
    printed = cli("detect part.npz --recipe r.toml --k auto --no-flip --max-count 999 --json").json
    assert printed["settings"] == detect(read(part), lam=9).settings.model_dump()
    assert printed["tolerances"]["max_count"] == 999


@pytest.mark.parametrize("output", ["-o a.ply", "--report a.html", "--table a.csv", "--save a.rakelight"])
def test_only_force_overwrites(cli, part, output):
    (path := Path(output.split()[1])).write_text("precious")
    assert "--force" in cli(f"detect part.npz {output}").refusal
    assert path.read_text() == "precious"
    assert cli(f"detect part.npz {output} --force").code == 0
    assert path.stat().st_size > 100


@pytest.mark.parametrize("name", ["part.npz", "folder/../part.npz", "link.npz"])
def test_nothing_overwrites_the_input(cli, part, name):
    Path("folder").mkdir()
    Path("link.npz").hardlink_to(part)
    before = part.read_bytes()
    assert "never overwritten" in cli(f"detect part.npz -o {name} --force").refusal
    assert part.read_bytes() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("detect", "Missing argument"),
        ("inspect part.npz", "No such command"),
        ("detect part.npz --lambda 3", "No such option"),
        ("detect absent.ply", "absent.ply"),
        ("detect .", "folder"),
        ("detect part.npz --columns a,b", "--columns cannot be 'a,b': name three columns"),
        ("detect part.npz --columns 1,2,3,4", "name three columns"),
        ("detect part.npz --lam 0", "--lam cannot be '0'"),
        ("detect part.npz --max-depth-mm nan", "--max-depth-mm cannot be"),
        ("detect part.npz --framework best", "'decomposition', 'latent' or 'local'"),
        ("detect part.npz --descriptor pfh", "needs --framework local"),
        ("detect part.npz --recipe absent.toml", "absent.toml"),
        ("detect part.npz -o out.doc", "must end in"),
        ("detect part.npz -o absent/out.ply", "does not exist"),
        ("detect part.npz -o mask.png", "gridded"),
        ("detect part.npz -o a.csv --table ./a.csv", "Two outputs"),
        ("detect part.npz -o a.ply --report a.docx", ".html, .htm, .pdf"),
        ("sample teapot", "choose from panel"),
        ("reopen part.npz", "not a readable inspection"),
    ],
)
def test_a_bad_command_gets_one_line_and_writes_nothing(cli, part, line, cause):
    assert cause in cli(line).refusal
    assert list(Path().iterdir()) == [part]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "0 0 1\n1 0 1\n0 1 1\n",
        "1 2 3\n" * 500,
        "nan nan inf\n" * 500,
        "".join(f"{i / 7} {i / 7} 1\n" for i in range(500)),
    ],
    ids=["empty", "too few", "all equal", "not finite", "on a line"],
)
def test_a_scan_that_cannot_be_inspected_gets_one_line(cli, text):
    Path("bad.xyz").write_text(text)
    assert cli("detect bad.xyz -o out.ply").refusal.endswith(".")
    assert not Path("out.ply").exists()


def test_a_height_map_takes_its_scale_from_options_and_gives_a_mask(cli):
    y, x = np.mgrid[:90, :120]
    dent = 600 * np.exp(-((x - 80) ** 2 + (y - 30) ** 2) / 50)
    Image.fromarray(np.random.default_rng(0).normal(9000 - dent, 5).astype(np.uint16)).save("map.png")
    printed = cli("detect map.png --pitch 0.5 --height-scale 0.001 --unit mm -o mask.png --json").json
    assert printed["defects"][0]["depth"] == pytest.approx(0.6, rel=0.15)
    assert printed["defects"][0]["x"] == pytest.approx(40, abs=1)
    mask = np.asarray(Image.open("mask.png"))
    assert mask[30, 80] > mask[60, 30]


def test_a_saved_inspection_gives_the_same_findings(cli):
    first = cli("sample --points 12000 --lam 7 --max-depth-mm 0.5 --save a.rakelight --json")
    again = cli("reopen a.rakelight --json")
    assert (again.code, again.json) == (1, first.json)
    assert SavedInspection.load("a.rakelight").settings == Settings(lam=7)


def test_reopening_keeps_edits_and_notes_and_follows_the_scan(cli, part, make_scan):
    cli("detect part.npz --save a.rakelight --notes", "Lot 7")
    saved = SavedInspection.load("a.rakelight")
    saved.model_copy(update={"edits": Edits().paint(np.arange(5))}).save("a.rakelight")
    part.rename("moved.npz")
    assert "--scan" in cli("reopen a.rakelight").refusal
    assert "never overwritten" in cli("reopen a.rakelight --scan moved.npz -o moved.npz --force").refusal
    assert cli("reopen a.rakelight --scan moved.npz -o out.ply --report a.html").code == 0
    assert np.flatnonzero(read("out.ply").fields["manual"]).tolist() == [0, 1, 2, 3, 4]
    assert "Lot 7" in Path("a.html").read_text(encoding="utf-8")
    make_scan("part.npz", seed=1)
    assert "has changed" in cli("reopen a.rakelight").refusal


def test_help_lists_the_commands(cli):
    run = cli("")
    assert run.code == 0
    assert all(name in run.out for name in ("detect", "batch", "tune", "compare", "evaluate"))
    assert cli("--version").out.startswith("Rakelight 0.")


def test_it_runs_as_a_program_with_no_display_and_a_narrow_encoding(part, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "rakelight.core.cli", "detect", "part.npz", "--report", "a.html"]
    run = subprocess.run([*command, "--max-count", "0"], capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (1, "")
    assert "Wrote a.html" in run.stdout
