"""The examples and links of the README and the manual."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rakelight.core import detect, samples, write
from rakelight.core.cli import main
from rakelight.core.frameworks import pointsgrade
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.report import pictures

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
POINTS = 12_000


def text_of(page):
    return page.read_text(encoding="utf-8")


def scan_file(path, **options):
    scan = samples.sample(**options)
    write(path, scan, detect(scan))


def table_file(path):
    np.savetxt(path, np.c_[np.linspace(0, 1, POINTS), samples.sample().points], delimiter=",")


def image_file(path):
    y, x = np.mgrid[-50:50, -50:50]
    values = 5000 - 60 * np.exp(-(x**2 + y**2) / 30) + np.random.default_rng(0).normal(0, 2, x.shape)
    Image.fromarray(values.astype(np.uint16)).save(path)


READERS_OWN = {
    "part.ply": scan_file,
    "good1.ply": lambda path: scan_file(path, seed=1, defects=False),
    "good2.ply": lambda path: scan_file(path, seed=2, defects=False),
    "scan.csv": table_file,
    "heights.png": image_file,
    "depth.png": image_file,
}
"""The files that examples take the reader to have."""


@pytest.fixture
def small(tmp_path, monkeypatch):
    """An empty folder, with samples and pictures small enough to be quick."""
    monkeypatch.chdir(tmp_path)
    generate = samples.generate
    monkeypatch.setattr(
        samples, "generate", lambda name, _, *rest, **options: generate(name, POINTS, *rest, **options)
    )
    monkeypatch.setattr(pointsgrade, "MOST_POINTS", 500)
    monkeypatch.setattr(pictures, "OVERVIEW", (320, 240))
    monkeypatch.setattr(pictures, "CLOSE_UP", 60)


def run_line(line):
    match shlex.split(line, comments=True):
        case ["rakelight-cli", *words] | ["./run", "cli", *words]:
            with pytest.raises(SystemExit) as stop:
                main(words)
            has_limits = any(word.startswith(("--max", "--recipe")) for word in words) or "reopen" in words
            assert stop.value.code in ((0, 1, 3) if has_limits else (0,)), line
        case ["mkdir", folder]:
            Path(folder).mkdir()
        case ["python", "-c", code]:
            exec(code, {})
        case ["./run", *_]:
            pass  # It would install packages, open the window or run these tests.
        case _:
            pytest.fail(f"This test cannot run: {line}")


def load_recipe(text):
    """It may be only a section of one."""
    head = "" if text.startswith("format") else 'format = "rakelight-recipe"\nversion = 2\n'
    for path in map(Path, re.findall(r'^path = "(.*?)"', text, re.MULTILINE)):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    Path("example.toml").write_text(head + text, encoding="utf-8")
    assert Recipe.load("example.toml") != Recipe()


@pytest.mark.usefixtures("small")
@pytest.mark.parametrize(
    "page", [each for each in PAGES if "```" in text_of(each)], ids=lambda each: each.name
)
def test_the_examples_run_in_order(page):
    names = {}
    for language, code in BLOCK.findall(text_of(page)):
        for name, make in READERS_OWN.items():
            if name in code and not Path(name).exists():
                make(name)
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "toml":
            load_recipe(code)
        else:
            for line in code.splitlines():
                run_line(line)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda each: each.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text_of(page))):
        target = page.parent / path if path else page
        assert target.is_file(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
