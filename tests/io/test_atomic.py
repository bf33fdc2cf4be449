"""A failure, a full disk or a cancel leaves an earlier file whole."""

import os
import stat
import subprocess
import sys

import numpy as np
import pytest

from rakelight.core import RakelightError, Scan, write
from rakelight.core.io import WRITE_FORMATS
from rakelight.core.io.atomic import atomic_write
from rakelight.core.progress import Cancelled

SCAN = Scan(np.random.default_rng(0).normal(size=(4900, 3)), grid=(70, 70))


@pytest.fixture(params=[extension for group in WRITE_FORMATS.values() for extension in group])
def earlier(request, tmp_path):
    """A file that must be as it was, and alone in its folder, after the test."""
    path = tmp_path / f"out{request.param}"
    path.write_text("earlier")
    yield path
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_a_cancel_at_the_last_moment(earlier, judged):
    def cancel(stage, done):
        if done == 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        write(earlier, SCAN, judged(SCAN), progress=cancel)


@pytest.mark.parametrize("share", [0.02, 0.5, 0.999])
def test_a_full_disk(earlier, judged, share):
    resource = pytest.importorskip("resource")
    whole = earlier.with_stem("whole")
    write(whole, SCAN, judged(SCAN))
    room = int(share * whole.stat().st_size)
    whole.unlink()
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        with pytest.raises(RakelightError, match=f"Cannot write {earlier.name}: file too large"):
            write(earlier, SCAN, judged(SCAN))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_result_of_another_scan(earlier, judged):
    with pytest.raises(RakelightError, match="another scan"):
        write(earlier, SCAN, judged(Scan(SCAN.points[:5])))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone/a.ply", "does not exist"), ("folder.ply", "it is a folder"), ("a.stl", "must end in one of")],
)
def test_a_bad_target(tmp_path, judged, name, cause):
    (tmp_path / "folder.ply").mkdir()
    with pytest.raises(RakelightError, match=cause):
        write(tmp_path / name, SCAN, judged(SCAN))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and modes")
def test_a_link_and_a_private_mode_are_kept(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_write(link) as temporary:
        temporary.write_text("new")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o600)


KILLED = """
import os, sys
from rakelight.core.io.atomic import atomic_write
with atomic_write(sys.argv[1]):
    os._exit(9)
"""


def test_what_a_killed_save_left_goes_with_the_next_and_nothing_else_does(tmp_path):
    old, recent = (tmp_path / f".rakelight-{digit * 12}.ply" for digit in "01")
    for path in (old, recent, own := tmp_path / ".rakelight-notes.txt"):
        path.touch()
    with atomic_write(tmp_path / "slow.txt") as running:
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a.txt"])
        [left] = set(tmp_path.iterdir()) - {old, recent, own, running}
        for path in (old, own, *[left] * (sys.platform == "win32")):
            os.utime(path, (0, 0))
        with atomic_write(tmp_path / "b.txt"):
            pass
        assert set(tmp_path.iterdir()) == {recent, own, running, tmp_path / "b.txt"}
