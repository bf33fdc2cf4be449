"""The `test` command."""

from pathlib import Path

import numpy as np


def test_the_report_of_a_tested_scan_has_the_plot_and_no_virtual_defect(cli):
    rng = np.random.default_rng(0)
    np.save("plate.npy", np.c_[rng.uniform(-40, 40, (5000, 2)), rng.normal(0, 0.02, 5000)])
    run = cli("test plate.npy --unit mm --max-depth-mm 0.5 --width 10 --report tested.html --json")
    dents, scratches = run.json["curves"]
    assert (run.code, dents["width"], scratches["kinds"]) == (0, 10, ["scratch"])
    assert {trial["shown"] for trial in dents["trials"]} >= {"defect", "sound"}
    assert dents["depth_90"] <= dents["bound"] < 0.5
    page = Path("tested.html").read_text("utf-8")
    assert 'class="sensitivity"' in page
    assert "<strong>PASS" in page
    assert "exists already" in cli("test plate.npy --report tested.html").refusal
