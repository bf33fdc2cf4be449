import csv
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from rakelight.core.batch import summary
from rakelight.core.batch.lot import Lot
from rakelight.core.cli import batch_job
from rakelight.core.cli.outputs import Outputs
from rakelight.core.cli.workers import run_jobs
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.io import read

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
        notices = write(self, scan, *rest)
        if scan.path.name == "good.npz":
            raise KeyboardInterrupt
        return notices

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


def test_a_second_batch_keeps_the_rows_of_the_first_and_what_a_person_added(cli, scans, make_scan):
    cli(BATCH)
    path = Path("results/summary.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        head, *rows = csv.reader(file)
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([[*head, "Prüfer"], *([*row, "Jörg"] for row in rows)])
    make_scan("later/third.npz", "flawless")
    assert cli(BATCH.replace("scans", "later")).code == 0
    cli(BATCH)
    assert verdicts() == {"'=dented.npz": "fail", "good.npz": "pass", "third.npz": "pass"}
    assert [row["Prüfer"] for row in summary.read_rows(Path("results"))] == ["Jörg", "Jörg", ""]


def test_a_correction_reaches_the_summary_and_outlasts_another_run(cli, scans):
    cli(f"{BATCH} --export npz")
    results = Path("results").absolute()
    path = results / summary.read_rows(results)[0]["inspection"]
    saved = SavedInspection.load(path)
    scan = saved.scan.reopen()
    flagged = inspect(scan, saved.settings, saved.tolerances).result.labels
    findings = inspect(scan, saved.settings, saved.tolerances, saved.edits.erase(flagged))
    SavedInspection.of(saved.scan, findings).save(path)
    row = Lot.open(results).keep(saved.scan.path.name, scan, saved, findings)
    assert (row["defects"], row["verdict"]) == (0, findings.verdict.outcome)
    corrected = path.read_bytes()

    cli(f"{BATCH} --export ply")
    assert verdicts() == {"'=dented.npz": findings.verdict.outcome, "good.npz": "pass"}
    assert path.read_bytes() == corrected
    for suffix in ("npz", "ply"):
        assert not read(results / f"=dented.npz.labelled.{suffix}").fields["anomaly_label"].any()


@pytest.mark.skipif(sys.platform == "win32", reason="The whole path would be too long.")
def test_the_longest_names_get_results_of_their_own(cli, make_scan):
    for ending in "ab":
        make_scan(f"scans/{'ü' * 125}{ending}.npz", "flawless")
    assert cli(BATCH).code == 0
    assert len(list(Path("results").glob("ü*.html"))) == 2


def test_a_locked_summary_stops_no_inspection(cli, scans, opened, monkeypatch):
    def locked(*_):
        raise RakelightError("Cannot write summary.csv: access is denied.")

    with monkeypatch.context() as patch:
        patch.setattr(summary, "write_csv", locked)
        run = cli(BATCH)
    assert (run.code, len(opened)) == (2, 2)
    assert "close the program that has summary.csv open" in run.err
    assert (cli(BATCH).code, len(opened)) == (1, 2)
    assert verdicts() == {"'=dented.npz": "fail", "good.npz": "pass"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name.")
def test_control_characters_in_a_name_do_not_reach_the_terminal(cli, make_scan):
    good, bad = make_scan("scans/a\x1b[2J.npz", "flawless"), Path("scans/b\x1b[2J\r.ply")
    bad.write_text("damaged")
    for run in (cli(BATCH), cli("detect", str(good), "-o", "c\x1b[2J.ply"), cli("detect", str(bad))):
        assert "?[2J" in run.out + run.err
        assert not {"\x1b", "\r"} & set(run.out + run.err)


def test_a_process_that_dies_takes_only_its_own_scan():
    def job(name):
        run = partial(os._exit, 1) if name == "huge" else partial(dict, scan=name, verdict="pass")
        return SimpleNamespace(name=name, run=run)

    rows = list(run_jobs([job("a"), job("huge"), job("b")], workers=2))
    assert {row["scan"]: row["verdict"] for row in rows} == {"a": "pass", "b": "pass", "huge": "error"}
    assert len(rows) == 3


ENDLESS_BATCH = """
from functools import partial
from types import SimpleNamespace
from rakelight.core.cli.workers import run_jobs
work = partial(exec, "import time; print('working', flush=True); time.sleep(90)")
list(run_jobs([SimpleNamespace(name="a", run=work)], workers=2))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="A worker does not inherit the pipe there.")
def test_workers_end_with_a_batch_that_is_killed():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", ENDLESS_BATCH], **pipes) as batch:
        assert batch.stdout.readline().strip() == b"working"
        batch.kill()
        # The pipe ends only when the worker, which shares it, has gone too.
        assert batch.communicate(timeout=45)[0] == b""


def test_the_results_of_the_first_release_open_as_a_lot(cli, make_scan):
    make_scan("scans/a.npz")
    cli(BATCH)
    lot = Lot.open(Path("results"))
    part = lot.part("a.npz")
    record = {key: value for key, value in part.recorded().items() if key not in ("suspects", "gaps")}
    part.record.write_text(json.dumps(record))
    part.inspection.unlink()
    row = lot.row("a.npz", Recipe())
    assert (row["verdict"], row["suspects"], row["gaps"]) == ("fail", None, None)
    assert lot.load("a.npz", Recipe())[1].tolerances.max_depth_mm == 0.5
