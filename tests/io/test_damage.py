"""Every reader, given sound, cut and altered copies of generated files."""

import numpy as np
import pytest

from rakelight.core import RakelightError, read
from rakelight.core.progress import Cancelled

WITHOUT_COUNT = ("points.xyz", "points.csv", "heights.txt", "mesh.obj")
"""These may be cut at the end of a line without a trace."""


def trials(path):
    """Fewer for the files that each start a process."""
    return {".vtk": 2, ".vtp": 2, ".laz": 4}.get(path.suffix, 40)


def options_for(path, surface):
    return surface.options if path.stem == "heights" else {}


def read_or_refusal(path, **options):
    try:
        return read(path, **options)
    except RakelightError as error:
        message = str(error)
    assert path.name in message
    assert message.endswith(".")
    assert "\n" not in message
    return None


def test_a_sound_file_gives_its_surface(any_file, surface):
    scan = read(any_file, **options_for(any_file, surface))
    if any_file.suffix != ".stl":
        np.testing.assert_allclose(scan.points, surface.points, rtol=0, atol=1e-12)
    assert len(scan) == len(surface.points)
    assert (scan.skipped, scan.notices, scan.path) == (0, (), any_file)
    if any_file.suffix in (".ply", ".stl", ".obj", ".off", ".glb", ".3mf", ".vtp", ".vtk"):
        np.testing.assert_array_equal(scan.points[scan.faces], surface.points[surface.faces])


def test_a_cut_file_is_refused_or_invents_nothing(any_file, surface):
    whole, data = read(any_file, **options_for(any_file, surface)), any_file.read_bytes()
    for end in np.random.default_rng(2).integers(1, len(data) - 10, trials(any_file)):
        any_file.write_bytes(data[:end])
        if (scan := read_or_refusal(any_file, **options_for(any_file, surface))) is None:
            continue
        if any_file.name not in WITHOUT_COUNT:
            np.testing.assert_array_equal(scan.points, whole.points)
        elif len(scan) > 50:
            np.testing.assert_array_equal(scan.points[:-1, ::2], whole.points[: len(scan) - 1, ::2])


def test_an_altered_file_is_refused_or_gives_a_consistent_scan(any_file, capfd):
    data, random = np.frombuffer(any_file.read_bytes(), np.uint8), np.random.default_rng(3)
    for trial in range(trials(any_file)):
        altered = data.copy()
        # Headers come first or last, and hold most of what can go wrong.
        places = random.integers(-150, 400, 2) if trial % 2 else random.integers(len(data), size=4)
        altered[places] = random.choice([0, 255, ord("9"), ord("-"), random.integers(256)], len(places))
        any_file.write_bytes(altered.tobytes())
        if scan := read_or_refusal(any_file):
            assert np.isfinite(scan.points).all()
            assert all(len(values) == len(scan) for values in scan.fields.values())
            assert scan.faces is None or 0 <= scan.faces.min() <= scan.faces.max() < len(scan)
            assert scan.viewpoint is None or np.isfinite(scan.viewpoint).all()
    assert capfd.readouterr().err == ""


def test_reading_reports_progress_and_can_be_cancelled(any_file):
    shares = []
    read(any_file, progress=lambda stage, done: shares.append(done))
    assert (shares[0], shares[-1]) == (0, 1)
    assert all(0 <= share <= 1 for share in shares)

    calls = iter([False, True])

    def cancel_after_start(stage, done):
        if next(calls):
            raise Cancelled

    with pytest.raises(Cancelled):
        read(any_file, progress=cancel_after_start)
