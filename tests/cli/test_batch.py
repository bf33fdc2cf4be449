import csv
import json
import os
from pathlib import Path

import pytest

from rakelight.core.cli import batch_job
from rakelight.core.cli.batch import _run
from rakelight.core.cli.outputs import Outputs

BATCH = "batch scans -o results --unit mm --max-depth-mm 0.5 --jobs 1"


@pytest.fixture
def scans(make_scan):
    return make_scan("scans/=dented.npz"), make_scan("scans/good.npz", "flawless")


@pytest.fixture
def opened(monkeypatch):
    """The names of the scans that get inspected."""
    names, open_file = [], batch_job.open_file
    monkeypatch.setattr(
        batch_job, "open_file", lambda path, *rest: names.append(path.name) or open_file(path, *rest)
    )
    return names


def verdicts():
    with Path("results/summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["scan"]: row["verdict"] for row in csv.DictReader(file)}


def test_parallel_numbers_equal_a_single_inspection_and_a_bad_file_stops_nothing(cli, scans):
    Path("scans/cut.ply").write_text("ply\nformat ascii 1.0\n")
    Path("scans/photo.jpg").touch()
    assert cli(f"{BATCH} --jobs 2 --export ply").code == 2
    assert verdicts() == {"'=dented.npz": "fail", "cut.ply": "error", "good.npz": "pass"}
    record = json.loads(Path("results/=dented.npz.json").read_text())
    del record["batch"]
    assert record == cli("detect scans/=dented.npz --unit mm --max-depth-mm 0.5 -o a.ply --json").json
    assert Path("results/=dented.npz.labelled.ply").read_bytes() == Path("a.ply").read_bytes()


@pytest.mark.parametrize(
    ("options", "code"),
    [("--unit mm --max-depth-mm 5", 0), ("--max-count 0", 1), ("--max-depth-mm 5", 3), ("", 3)],
)
def test_the_exit_code_is_the_worst_verdict(cli, scans, options, code):
    assert cli(f"batch scans -o results --jobs 1 {options}").code == code


def test_an_interrupted_run_continues(cli, scans, opened, monkeypatch):
    write = Outputs.write

    def interrupted(self, scan, *rest):
        write(self, scan, *rest)
        if scan.path.name == "good.npz":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Outputs, "write", interrupted)
        assert cli(BATCH).code == 130
    assert verdicts() == {"'=dented.npz": "fail", "good.npz": "error"}
    opened.clear()
    assert cli(BATCH).code == 1
    assert opened == ["good.npz"]
    assert verdicts() == {"'=dented.npz": "fail", "good.npz": "pass"}


def test_results_of_another_recipe_are_neither_reused_nor_overwritten(cli, scans):
    cli(BATCH)
    assert "--force" in cli(f"{BATCH} --max-depth-mm 5").refusal
    assert verdicts()["'=dented.npz"] == "fail"
    assert cli(f"{BATCH} --max-depth-mm 5 --force").code == 0


def test_an_old_pass_does_not_outlive_its_scan(cli, scans):
    cli(BATCH)
    scans[1].write_text("damaged")
    assert "good.npz" in cli(BATCH).refusal
    assert cli(f"{BATCH} --force").code == 2
    assert verdicts()["good.npz"] == "error"
    assert not list(Path("results").glob("good*"))


@pytest.mark.parametrize("name", ["summary.csv", "good.npz.html", "good.npz.json"])
def test_a_users_file_in_the_way_is_kept(cli, scans, name):
    Path("results").mkdir()
    Path("results", name).write_text("precious")
    assert "--force" in cli(BATCH).refusal
    assert [path.read_text() for path in Path("results").iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("batch absent -o results", "Cannot read the folder"),
        ("batch . -o results", "holds no scans"),
        ("batch scans -o scans --force", "a folder of their own"),
        ("batch scans -o scans/good.npz --force", "Cannot use the folder"),
        ("batch scans -o results --export doc", "--export takes"),
    ],
)
def test_a_bad_batch_is_refused(cli, scans, line, cause):
    assert cause in cli(line).refusal


def test_a_process_that_dies_takes_only_its_own_scan():
    class Job:
        def __init__(self, name):
            self.scan = Path(name)

        def run(self):
            return os._exit(1) if self.scan.name == "huge" else {"scan": self.scan.name, "verdict": "pass"}

        def error_row(self, reason):
            return {"scan": self.scan.name, "verdict": "error"}

    rows = list(_run([Job("a"), Job("huge"), Job("b")], workers=2))
    assert sorted(tuple(row.values()) for row in rows) == [("a", "pass"), ("b", "pass"), ("huge", "error")]
