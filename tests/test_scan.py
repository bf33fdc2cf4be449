from pathlib import Path

import numpy as np
import pytest

from rakelight.core import RakelightError, Scan
from rakelight.core.scan import as_scan

POINTS = np.zeros((4, 3))


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"unit": "inch"}, "unit cannot be 'inch'"), ({"fields": {"heat": np.zeros(5)}}, "'heat' must hold")],
)
def test_a_scan_that_could_not_be_judged_or_exported_is_refused(values, cause):
    with pytest.raises(RakelightError, match=cause):
        Scan(POINTS, **values)


@pytest.mark.parametrize("path", ["part.ply", Path("part.ply")])
def test_a_path_in_place_of_a_scan_points_to_read(path):
    with pytest.raises(RakelightError, match="`read` opens a file"):
        as_scan(path)
