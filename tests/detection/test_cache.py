import numpy as np

from rakelight.core import Inspector
from rakelight.core.support.cache import Cache
from rakelight.core.support.kernels import cache_folder
from tests.detection import shapes


def test_old_entries_go_beyond_the_budget_but_each_stage_keeps_its_newest():
    cache, made = Cache(budget=2500), []

    def get(stage, key):
        return cache.get(stage, key, lambda: made.append((stage, key)) or [(np.zeros(1000, np.uint8),)])

    get("surface", 0)
    for key in range(20):
        get("fit", key)
    assert cache.size == 3000
    made.clear()
    get("surface", 0), get("fit", 19), get("fit", 18), get("fit", 0)
    assert made == [("fit", 0)]


def test_a_slider_redoes_only_what_it_must():
    inspector = Inspector(shapes.scanned(shapes.saddle, count=5000)[0])

    def stages(**changes):
        seen = set()
        inspector.run(progress=lambda stage, done: seen.add(stage.split(" (")[0]), **changes)
        return seen

    assert "Finding neighbours" in stages()
    assert stages(lam=3) == set()
    assert stages(k=500) == stages(smoothness=3) == set()
    assert stages() == set()


def test_a_new_version_of_a_module_removes_the_kernels_of_its_old_ones_and_nothing_else(tmp_path):
    old, new = "0123456789abcdef", "fedcba9876543210"
    for name in (f"a.b-{old}", f"a.bc-{old}", old, "notes"):
        (tmp_path / name / "inner").mkdir(parents=True)
    assert cache_folder(tmp_path, "a.b", new) == tmp_path / f"a.b-{new}"
    assert sorted(each.name for each in tmp_path.iterdir()) == [old, f"a.bc-{old}", "notes"]
