"""The numbers on screen are the part's."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from rakelight.core.inspection.numbers import measured
from rakelight.gui.panels.item_model import COLUMNS
from rakelight.gui.widgets.plot import SIDES


@pytest.fixture
def in_metres(user, part, tmp_path):
    np.save(tmp_path / "metres.npy", part.scan.points / 1000)
    user.window.open(tmp_path / "metres.npy")
    user.keys("Ctrl+D")
    user.wait()
    return user


def test_the_axes_of_the_plots_show_small_lengths_unscaled(in_metres):
    user = in_metres
    for plot in (user.docks.plots.section, user.docks.plots.histogram):
        user.docks.plots.setCurrentWidget(plot)
        for defect in user.document.defects:
            user.select(defect)
            user.document.tune(flip=not user.document.state.settings.flip)
            user.wait()
            plot.grab()
            assert [plot.plot.getAxis(side).autoSIPrefixScale for side in SIDES] == [1, 1]


def test_a_scan_in_metres_is_measured_in_millimetres_like_its_tolerances_and_report(in_metres):
    user, rows = in_metres, in_metres.docks.table.rows
    user.choose("unit", "m")
    user.wait()
    defect = user.document.defects[0]
    user.select(defect)
    shown = {
        column.name: (rows.data(rows.index(0, place)), rows.headerData(place, Qt.Orientation.Horizontal))
        for place, column in enumerate(COLUMNS)
    }
    assert shown["depth"][0] == measured(1e3 * defect.depth, 1e3 * defect.uncertainty)
    assert float(shown["area"][0]) == pytest.approx(1e6 * defect.area, rel=0.01)
    assert [shown[name][1].split()[-1] for name in ("depth", "area", "position")] == ["mm", "mm²", "m"]
    section = user.docks.plots.section
    assert np.abs(section.scan.yData - section.reference.yData).max() == pytest.approx(
        1e3 * defect.depth, rel=0.3
    )
    *_, depth, unit = user.docks.summary.coverage.text().split()
    assert (float(depth), unit) == (pytest.approx(1e3 * user.document.analysis.findings.scope.depth), "mm")


def test_an_excluded_defect_is_no_miss(inspecting, part):
    user, truth = inspecting, part.scan.fields["true_label"]
    user.keys("B")
    user.wait()
    user.drag(user.view, QPoint(2, 2), QPoint(user.view.width() // 2, user.view.height() - 2))
    user.docks.labels.show()
    user.choose("true_labels", "true_label")
    user.wait()
    excluded = user.document.scene.excluded
    assert (truth[excluded] == 1).any()
    missed = 1 - user.result.labels[(truth == 1) & ~excluded].mean()
    assert user.docks.truth.metrics["Miss rate"].text() == f"{missed:.4f}"
