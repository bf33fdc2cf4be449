import pytest

from rakelight.core import detect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.source import open_sample
from rakelight.core.inspection.tolerances import Tolerances


@pytest.fixture(scope="session")
def panel():
    """A scan, its source and a detection whose labels are the true ones."""
    scan, source = open_sample("panel", 20_000)
    return scan, source, detect(scan).relabelled(scan.fields["true_label"] == 1)


@pytest.fixture
def judged(panel):
    """The arguments that a report or a table takes."""
    scan, source, result = panel

    def judge(edits=None, unit="mm", **limits):
        return scan, source, conclude(result, scan.points, unit, Tolerances(**limits), edits or Edits())

    return judge
