"""Machine code is reused while it is right, and no state of the cache stops a kernel."""

import importlib
import os
import subprocess
import sys

import pytest

from rakelight.core.support import kernels

ANY_PROCESSOR = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
MODULES = {
    "__init__": "",
    "numbers": "import numpy as np\nGAIN = 2\nTABLE = np.array([10, 20])\nOFFSET = 100\n",
    "records": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    a: int\n    b: int\n",
    "helper": "from rakelight.core.support.kernels import inner\nfrom made.numbers import GAIN\n"
    "@inner\ndef scaled(x):\n    return GAIN * x\n",
    "top": "import numpy as np\nfrom rakelight.core.support.kernels import kernel\nfrom made import numbers\n"
    "from made.helper import scaled\nfrom made.numbers import TABLE\n"
    "@kernel\ndef total(pair):\n    return scaled(pair.a) + TABLE[0] + numbers.OFFSET + np.ones(1).sum()\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the kernel afresh, and gives its answer and whether that came from the cache."""
    (tmp_path / "made").mkdir()
    for name, text in MODULES.items():
        (tmp_path / f"made/{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(kernels, "_CACHE", tmp_path / "cache")

    def afresh():
        try:
            total = importlib.import_module("made.top").total
            return total(importlib.import_module("made.records").Pair(1, 5)), bool(total.stats.cache_hits)
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == "made"]:
                del sys.modules[name]

    return afresh


@pytest.mark.parametrize(
    ("module", "old", "new", "expected"),
    [
        ("numbers", "GAIN = 2", "GAIN = 3", (114, False)),
        ("numbers", "[10,", "[30,", (133, False)),
        ("numbers", "= 100", "= 200", (213, False)),
        ("helper", "GAIN * x", "GAIN - x", (112, False)),
        ("records", "a: int\n    b", "b: int\n    a", (121, False)),
        ("top", "@kernel", "# A comment changes nothing.\n@kernel", (113, True)),
    ],
    ids=["a callee's constant", "an array", "a module's attribute", "a callee", "a record", "a comment"],
)
def test_a_kernel_follows_a_change_in_any_module(run, tmp_path, module, old, new, expected):
    assert run() == (113, False)
    (tmp_path / f"made/{module}.py").write_text(MODULES[module].replace(old, new))
    assert run() == expected


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-9], lambda b: b[:999] + bytes(9) + b[1008:]])
def test_a_damaged_file_is_compiled_again_and_replaced(run, tmp_path, damage):
    run()
    [file] = tmp_path.glob("cache/*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [(113, False), (113, True)]


def test_a_kernel_runs_where_no_cache_can_be_written(run, tmp_path):
    (tmp_path / "cache").write_text("no folder")
    assert [run(), run()] == [(113, False)] * 2


def test_code_that_came_with_the_package_serves_until_the_kernel_changes(run, tmp_path, monkeypatch):
    script = "from made import top, records; top.total(records.Pair(1, 5))"
    settings = ANY_PROCESSOR | {"NUMBA_CACHE_DIR": str(tmp_path / "shipped")}
    subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, env=os.environ | settings, check=True)
    monkeypatch.setattr(kernels, "_SHIPPED", tmp_path / "shipped")
    assert run() == (113, True)
    assert not (tmp_path / "cache").exists()
    (tmp_path / "made/numbers.py").write_text(MODULES["numbers"].replace("GAIN = 2", "GAIN = 3"))
    assert run() == (114, False)
