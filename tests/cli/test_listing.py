"""What qualifies a result reaches the terminal, the JSON and a batch's summary."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rakelight.core import Inspector
from rakelight.core.batch.summary import read_rows
from rakelight.core.defects.defect import Gap, Suspect


@pytest.fixture(autouse=True)
def doubts(monkeypatch):
    """Whatever is detected has lower bounds for measures, a suspect and two gaps."""
    run, place, points = Inspector.run, np.array([1.0, 2, 3]), np.arange(5)

    def doubtful(*arguments, **options):
        result = run(*arguments, **options)
        return replace(
            result,
            measure=lambda labels: tuple(replace(each, at_least=True) for each in result.measure(labels)),
            find_suspects=lambda _: (Suspect(0.75, place, points, "It has straight edges."),),
            find_gaps=lambda: (Gap(points, 8.5, place), Gap(points, 2.5, place)),
        )

    monkeypatch.setattr(Inspector, "run", doubtful)


def test_the_terminal_lists_them(cli, part):
    out = cli("detect part.npz --unit mm").out
    assert "0.750  1.000  2.000  3.000  It has straight edges." in out
    assert "2 gaps in the scan" in out
    assert next(line for line in out.splitlines() if line.lstrip().startswith("1  ")).count("at least") == 4


def test_the_record_and_the_summary_list_them(cli, part):
    record = cli("detect part.npz --json").json
    assert [(each["depth"], each["z"], each["points"]) for each in record["suspects"]] == [(0.75, 3, 5)]
    assert [each["width"] for each in record["gaps"]] == [8.5, 2.5]
    assert record["defects"][0]["at_least"] is True
    cli("batch . -o results --jobs 1")
    [row] = read_rows(Path("results"))
    assert (row["suspects"], row["gaps"], row["max_depth_at_least"]) == ("1", "2", "1")
